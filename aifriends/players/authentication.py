from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from aifriends.players import services
from aifriends.players.models import Player, Token
from chatmemory import rows


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Player, Token]:
        token = rows.first(Token, digest=services.digest(key))
        player = token and rows.first(Player, pk=token.player_id, is_active=True)
        if not (token and player) or token.expires_at < timezone.now():
            raise AuthenticationFailed(_("The token is unknown, expired or revoked."))
        services.renew(token)
        services.record_visit(player)
        return player, token
