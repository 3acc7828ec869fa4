import pytest
from django.db import connection

from aifriends.privacy import erasure

collect_ignore = [] if connection.vendor == "sqlite" else ["test_sqlite_files.py"]


@pytest.fixture(autouse=True)
def _own_ledger(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture(autouse=True)
def woken(monkeypatch):
    """The tasks that were queued. No worker runs in this process, so they would only pile up in the broker."""
    names = []
    monkeypatch.setattr(erasure.current_app, "send_task", lambda name, **options: names.append(name))
    return names
