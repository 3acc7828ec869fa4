import uuid
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, PermissionsMixin, UserManager
from django.contrib.sessions.base_session import AbstractBaseSession
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from aifriends.players import usernames


class PlayerManager(UserManager["Player"]):
    def get_by_natural_key(self, username: str | None) -> "Player":
        if not usernames.is_valid(username or ""):  # MySQL might find a name that only resembles it
            raise Player.DoesNotExist
        return self.get(username=usernames.normalize(username or ""))


class Player(AbstractBaseUser, PermissionsMixin):
    """A guest, a player with an account, or a member of staff. The id is also the support id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    username = models.CharField(_("username"), max_length=150, unique=True, validators=[usernames.validate])
    email = models.EmailField(_("email address"), blank=True)
    nickname = models.CharField(_("nickname"), max_length=40, blank=True)
    language = models.CharField(_("language"), max_length=2, choices=settings.LANGUAGES, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    is_guest = models.BooleanField(_("guest"), default=False)
    is_staff = models.BooleanField(_("staff status"), default=False, db_index=True)
    is_active = models.BooleanField(_("active"), default=True)  # off while suspended, or being erased
    wants_openers = models.BooleanField(default=True)  # soulmates speak first after time away
    disclosed_at = models.DateTimeField(null=True, blank=True)  # the last AI notice
    date_joined = models.DateTimeField(_("date joined"), default=timezone.now)  # when they confirmed being an adult
    last_seen_at = models.DateTimeField(_("last visit"), default=timezone.now, db_index=True)

    objects = PlayerManager()

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        verbose_name = _("player")
        verbose_name_plural = _("players")

    @classmethod
    def normalize_username(cls, username: str) -> str:
        return usernames.normalize(username)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def spoken_language(self) -> str:
        return self.language or settings.LANGUAGE_CODE


class Token(models.Model):
    """An API credential. Only its hash is kept."""

    player = models.ForeignKey(Player, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=60, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)


class Session(AbstractBaseSession):
    """Unlike Django's own, it names its player, so that erasure can find it."""

    player = models.ForeignKey(Player, models.CASCADE, null=True, related_name="sessions", db_constraint=False)
