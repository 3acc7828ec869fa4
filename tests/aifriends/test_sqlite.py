from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import IntegrityError
from django.db.utils import ConnectionHandler

pytestmark = pytest.mark.django_db


@pytest.fixture
def connect(tmp_path):
    """SQLite's own waiting is turned off, so only the backend's queue can make a writer wait."""
    options = {"timeout": 20, "transaction_mode": "IMMEDIATE", "init_command": "PRAGMA busy_timeout=0"}
    handler = ConnectionHandler(
        {"default": {"ENGINE": "aifriends.sqlite3", "NAME": tmp_path / "db", "OPTIONS": options}}
    )
    handler["default"].cursor().execute("CREATE TABLE t (n INTEGER UNIQUE)")
    yield lambda: handler["default"]
    handler.close_all()


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_writer_waits_its_turn_however_the_one_before_ends(connect, ending):
    connect().cursor().execute("BEGIN IMMEDIATE")
    with ThreadPoolExecutor() as pool:
        second = pool.submit(lambda: connect().cursor().execute("INSERT INTO t VALUES (1)").rowcount)
        assert not wait([second], 0.1).done
        getattr(connect(), ending)()
    assert second.result() == 1


def test_a_failed_statement_leaves_the_queue(connect):
    with pytest.raises(IntegrityError):
        connect().cursor().execute("INSERT INTO t VALUES (1), (1)")
    assert connect().cursor().execute("INSERT INTO t VALUES (2)").rowcount == 1
    with ThreadPoolExecutor() as pool:
        assert pool.submit(lambda: connect().cursor().execute("DELETE FROM t").rowcount).result() == 1
