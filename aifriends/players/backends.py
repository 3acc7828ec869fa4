from functools import partial
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from aifriends.limits import guesses
from aifriends.players import usernames
from aifriends.players.models import Player
from chatmemory import rows


class ThrottledBackend(ModelBackend):
    """Every sign-in passes through here, the admin's too."""

    @sensitive_variables()
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **others: Any
    ) -> Player | None:
        check = partial(super().authenticate, request, username, password)
        return guesses.attempt(request, usernames.normalize(username or ""), check) if request else check()

    def get_user(self, user_id: Any) -> Player | None:
        return rows.first(Player, pk=user_id, is_active=True)
