"""From guest to account, and the credentials of an account.

Each write names its columns: saving a whole player could bring back one who was erased during the request.
"""

from django.contrib.auth.hashers import make_password
from django.db import OperationalError, transaction
from django.db.models import QuerySet

from aifriends.players import services, usernames
from aifriends.players.models import Player
from aifriends.privacy import erasure, ledger
from soulmates.turns import offrecord

MYSQL_DEADLOCK = 1213


class Closed(Exception):
    """The player was suspended, erased or signed up elsewhere while the request ran."""


def sign_up(guest: Player | None, *, username: str, password: str, email: str = "") -> Player:
    """A guest keeps their id, and so all that they have. Raises IntegrityError if the username is taken."""
    fields = {"username": usernames.normalize(username), "password": make_password(password), "email": email}
    with transaction.atomic():
        player = guest or services.create_guest()
        if not _active(player).filter(is_guest=True).update(is_guest=False, **fields):
            raise Closed
        return Player.objects.get(pk=player.pk)


def adopt(account: Player, guest: Player) -> None:
    """Gives the account all that the guest has, and ends the guest. A running turn lands in the account."""
    # A conversation that starts during the move is locked out of order, which MySQL may end as a deadlock.
    for tries_left in reversed(range(3)):
        try:
            _move(guest, account)
            return
        except OperationalError as error:
            if not (tries_left and error.args[0] == MYSQL_DEADLOCK):
                raise


@transaction.atomic
def _move(guest: Player, account: Player) -> None:
    # Conversations before players, in the order in which a turn's commit and an erasure lock them.
    list(guest.conversations.select_for_update().order_by("pk").values_list("pk"))
    both = Player.objects.select_for_update().filter(pk__in=[account.pk, guest.pk], is_active=True).order_by("pk")
    is_guest = dict(both.values_list("pk", "is_guest"))
    if account.pk not in is_guest:
        raise Closed
    if not is_guest.get(guest.pk):  # another tab got there first, or staff closed the guest
        return
    # Tokens and sessions end with the guest: whoever holds one has not shown the account's password.
    for owned in (guest.conversations, guest.soulmates, guest.erasure_requests.exclude(conversation=None)):
        owned.update(player=account)
    ledger.bury("merged", [guest.pk])
    Player.objects.filter(pk=guest.pk).delete()
    transaction.on_commit(lambda: offrecord.erase(guest.pk), robust=True)


def abandon(guest: Player) -> None:
    """For a guest who signs out. Unless a token is left, nobody could ever reach their chats or have them erased."""
    if not services.live_tokens(guest).exists():
        erasure.erase_player(guest)


def set_password(player: Player, password: str) -> None:
    """Revokes every token, since an intruder may have made one. Other sessions end with the old hash."""
    player.set_password(password)
    with transaction.atomic():
        _active(player).update(password=player.password)
        player.tokens.all().delete()


def set_email(player: Player, email: str) -> None:
    _active(player).update(email=email)


def _active(player: Player) -> QuerySet[Player]:
    return Player.objects.filter(pk=player.pk, is_active=True)
