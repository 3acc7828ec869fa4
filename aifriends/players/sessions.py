from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db

from aifriends.players.models import Session


class SessionStore(db.SessionStore):
    @classmethod
    def get_model_class(cls) -> type[Session]:
        return Session

    def create_model_instance(self, data: dict[str, Any]) -> Session:
        session = super().create_model_instance(data)
        assert isinstance(session, Session)
        session.player_id = data.get(SESSION_KEY)
        return session
