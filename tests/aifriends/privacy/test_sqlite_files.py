"""What is left in the database file and its WAL, byte by byte."""

import random
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from aifriends.players.models import Player
from aifriends.privacy import cleanup, sqlite, tasks
from aifriends.privacy.erasure import erase_player
from aifriends.privacy.models import Erasure
from chatlog.models import ChatLog, Conversation, Turn
from tests.aifriends.privacy.data import erase, in_files, sweep
from tests.players import until


def fragmented_log(seed):
    """Interleaves players' messages and deletes some, which makes SQLite move the rest between pages."""
    chance = random.Random(seed)
    players = [Player.objects.create(username=f"p{n}") for n in range(6)]
    turns = [Turn.objects.create(conversation=Conversation.objects.create(player=each)) for each in players]
    with transaction.atomic():
        for _ in range(4):
            ChatLog.objects.bulk_create(
                ChatLog(conversation_id=turns[n].conversation_id, turn=turns[n], message=f"<{n}zebra>" * length)
                for n, length in ((chance.randrange(6), chance.choice([2, 9, 40, 90, 900])) for _ in range(600))
            )
            ids = list(ChatLog.objects.values_list("pk", flat=True))
            ChatLog.objects.filter(pk__in=chance.sample(ids, len(ids) // 3)).delete()
    return players, turns


@pytest.mark.django_db(transaction=True, reset_sequences=True)  # the length of the ids decides where rows land
def test_deleting_alone_leaves_stale_copies_in_live_pages(monkeypatch):
    """The reason for the rewrite."""
    monkeypatch.setattr(sqlite, "rewrite", lambda: None)
    players, _ = fragmented_log(1)
    for each in players[:5]:
        erase(each.pk)
    files = in_files()
    assert any(f"<{n}zebra>".encode() in files for n in range(5))


def test_no_byte_stays_in_a_busy_fragmented_database(transactional_db):
    players, turns = fragmented_log(1)
    stop = threading.Event()

    def keep_playing():
        with closing(connection):
            while not stop.wait(0.005):
                ChatLog.objects.create(conversation_id=turns[5].conversation_id, turn=turns[5], message="<5zebra>")
                ChatLog.objects.count()

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(keep_playing)
        try:
            for n, each in enumerate(players[:5]):
                marks = [f"<{n}zebra>".encode(), each.pk.hex.encode()]
                assert all(mark in in_files() for mark in marks)
                erase_player(each)
                until(lambda: sweep() or not Erasure.objects.filter(finished_at=None).exists())
                assert not any(mark in in_files() for mark in marks)
        finally:
            stop.set()
        playing.result()
    assert b"<5zebra>" in in_files()


def test_it_is_not_done_while_a_reader_keeps_the_old_pages(player):
    player.say("zebra")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM chatlog_chatlog")
        erase_player(Player.objects.get(pk=player.id))
        sweep()
        assert (Erasure.objects.get().status, b"zebra" in in_files()) == ("pending", True)
    sweep()
    assert (Erasure.objects.get().status, b"zebra" in in_files()) == ("done", False)


def test_a_large_database_is_rewritten_at_night(player, monkeypatch):
    monkeypatch.setattr(sqlite, "DAYTIME_BYTES", 1000)
    erase_player(Player.objects.get(pk=player.id))
    sweep()
    assert (Erasure.objects.get().status, Player.objects.count()) == ("pending", 0)
    tasks.clean_up_if_due()
    assert Erasure.objects.get().status == "done"


def test_what_the_cleanup_removed_leaves_the_files(player, settings):
    settings.CHAT_LOG_RETENTION_DAYS = 7
    player.say("zebra")
    Turn.objects.update(created_at=timezone.now() - timedelta(days=8))
    assert b"zebra" in in_files()
    cleanup.run()
    assert b"zebra" not in in_files()


@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_a_rewrite_that_the_cleanup_failed_to_make_is_made_by_the_next_run(settings, monkeypatch):
    def full_disk():
        raise OperationalError

    settings.CHAT_LOG_RETENTION_DAYS = 7
    _, turns = fragmented_log(2)
    Turn.objects.filter(pk=turns[0].pk).update(outcome="ok", created_at=timezone.now() - timedelta(days=8))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "rewrite", full_disk)
        with pytest.raises(OperationalError):
            cleanup.run()
    sqlite.empty_journal_patiently()
    assert b"<0zebra>" in in_files()
    assert cleanup.run()["log turns"] == 0
    assert b"<0zebra>" not in in_files()
