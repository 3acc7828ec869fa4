import hashlib
import secrets
import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone, translation

from aifriends.players.models import Player, Token
from aifriends.players.usernames import GUEST_PREFIX

RENEW_EVERY = timedelta(hours=1)  # rather than a write on every request


def create_guest(*, nickname: str = "", language: str = "", time_zone: str = "") -> Player:
    """The caller has confirmed that the player is an adult."""
    id = uuid.uuid4()
    player = Player(id=id, username=GUEST_PREFIX + id.hex, is_guest=True, nickname=nickname, time_zone=time_zone)
    player.language = language or translation.get_language() or ""
    player.set_unusable_password()
    player.save(force_insert=True)
    return player


def digest(secret: str) -> str:
    """A fast hash is enough for a random secret of 256 bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def expiry() -> datetime:
    return timezone.now() + timedelta(days=settings.CREDENTIAL_DAYS) + RENEW_EVERY


def issue_token(player: Player, name: str = "") -> str:
    secret = "aif_" + secrets.token_urlsafe(32)
    Token.objects.create(player=player, digest=digest(secret), name=name, expires_at=expiry())
    return secret


def live_tokens(player: Player) -> QuerySet[Token]:
    return player.tokens.filter(expires_at__gt=timezone.now())


def record_visit(player: Player) -> None:
    """Also serves the rest of the request in the player's language and time zone."""
    if player.language:
        translation.activate(player.language)
    timezone.activate(player.zone)
    if timezone.now() - player.last_seen_at > RENEW_EVERY:
        _update_if_possible(Player.objects.filter(pk=player.pk), last_seen_at=timezone.now())


def renew(token: Token) -> None:
    if expiry() - token.expires_at > RENEW_EVERY:
        _update_if_possible(Token.objects.filter(pk=token.pk), expires_at=expiry())


def _update_if_possible(rows: QuerySet[Any], **values: datetime) -> None:
    """Reading goes on while the database takes no writes, and the next request tries again."""
    with suppress(OperationalError):
        rows.update(**values)
