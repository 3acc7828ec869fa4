from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.utils import timezone

from aifriends.players.models import Session
from chatmemory import rows


class SessionStore(db.SessionStore):
    @classmethod
    def get_model_class(cls) -> type[Session]:
        return Session

    def load(self) -> dict[str, Any]:
        """As Django's, but without the ORM, since every turn from a browser comes this way."""
        stored = rows.first(Session, pk=self.session_key)
        if stored and stored.expire_date > timezone.now():
            return self.decode(stored.session_data)
        self._session_key = None
        return {}

    def create_model_instance(self, data: dict[str, Any]) -> Session:
        session = super().create_model_instance(data)
        assert isinstance(session, Session)
        session.player_id = data.get(SESSION_KEY)
        return session
