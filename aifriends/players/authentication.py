from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from aifriends.players import services
from aifriends.players.models import Player, Token


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Player, Token]:
        token = Token.objects.select_related("player").filter(digest=services.digest(key)).first()
        if token is None or token.expires_at < timezone.now() or not token.player.is_active:
            raise AuthenticationFailed(_("The token is unknown, expired or revoked."))
        if services.expiry() - token.expires_at > services.RENEW_EVERY:
            Token.objects.filter(pk=token.pk).update(expires_at=services.expiry())
        services.record_visit(token.player)
        return token.player, token
