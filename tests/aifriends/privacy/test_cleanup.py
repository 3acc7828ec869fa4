import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from aifriends.players.models import Player, Session, Token
from aifriends.privacy import cleanup, locks, retention, tasks
from aifriends.privacy.models import CleanupRun, Erasure
from aifriends.support.models import Report
from chatlog.models import Turn
from chatmemory import models as memory
from tests.aifriends.privacy.data import all_rows
from tests.players import data, history


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def command(*arguments):
    call_command("cleanup", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def test_idle_memory_goes_and_the_log_and_memory_book_stay(new_player):
    idle, active = new_player(), new_player()
    idle.say("hello")
    data(idle.http.post(idle.path + "/memory/facts", json={"text": "Likes tea"}), 201)
    memory.Conversation.objects.update(last_active_at=days_ago(31))
    active.say("hello")
    before = all_rows()
    assert "memory messages: 2" in command("--dry-run")
    assert all_rows() == before
    assert "idle conversations: 1" in command()
    assert (idle.window(), len(idle.log()), len(idle.memory()["facts"]), len(active.window())) == ([], 2, 1, 2)
    assert CleanupRun.objects.exclude(finished_at=None).get().removed["memory messages"] == 2


def test_as_of_moves_the_clock_for_memory_only(player, settings):
    settings.CHAT_LOG_RETENTION_DAYS = 1
    player.say("hello")
    command("--as-of", str(timezone.localdate() + timedelta(days=29)))
    assert len(player.window()) == 2
    command("--as-of", str(timezone.localdate() + timedelta(days=900)))
    assert (player.window(), len(player.log())) == ([], 2)
    assert cleanup.is_due(timezone.now())


@pytest.mark.parametrize("text", ["tomorrow", "2030-02-30", "0001-01-01"])
def test_a_bad_date_is_named(text):
    with pytest.raises(CommandError, match="--as-of: give a date"):
        command("--as-of", text)


def old_and_new_turn(player):
    old = player.say("zebra crossing")["id"]
    Turn.objects.update(created_at=days_ago(8))
    Report.objects.create(turn_id=old, reason="wrong")
    conversation = memory.Conversation.objects.get()
    conversation.facts.create(text="Likes stripes", quote="zebra", turn_id=str(old))
    conversation.summaries.create(text="They spoke of a zebra.", through=2)
    data(player.upload(history("imported", date="2001-01-01T00:00:00Z")), 201)


def test_the_log_is_kept_by_default(player):
    old_and_new_turn(player)
    Turn.objects.update(created_at=days_ago(9000))
    assert "log" not in command()
    assert len(player.log()) == 3


def test_old_turns_go_with_all_their_copies_counted_from_when_they_were_stored(player, settings):
    settings.CHAT_LOG_RETENTION_DAYS = 7
    old_and_new_turn(player)
    assert "log turns: 1" in command("--dry-run")
    assert "zebra" in repr(all_rows())
    assert "log turns: 1" in command()
    assert "zebra" not in repr(all_rows())
    assert (player.log(), [fact["text"] for fact in player.memory()["facts"]]) == (["imported"], ["Likes stripes"])
    assert player.say("still here")["affectionScore"] == 2


def test_only_guests_without_any_live_credential_are_erased(new_player):
    lost, with_token, with_session, member, just_arrived = players = [new_player() for _ in range(5)]
    lost.say("zebra")
    for each in (lost, with_session):
        Client().force_login(Player.objects.get(pk=each.id))
    Session.objects.filter(player=lost.id).update(expire_date=days_ago(1))
    Token.objects.exclude(player=with_token.id).update(expires_at=days_ago(1))
    Player.objects.exclude(pk=just_arrived.id).update(last_seen_at=days_ago(401))
    Player.objects.filter(pk=member.id).update(is_guest=False)
    assert cleanup.preview()["guests"] == 1
    assert cleanup.run()["guests"] == 1
    assert {str(each.pk) for each in Player.objects.all()} == {each.id for each in players[1:]}
    assert (Erasure.objects.get().status, Token.objects.count(), Session.objects.count()) == ("done", 1, 1)
    assert "zebra" not in repr(all_rows())


@pytest.mark.parametrize(
    ("zone", "ran", "now", "due"),
    [
        ("Asia/Seoul", "03-01 04:00", "03-02 03:59", False),
        ("Asia/Seoul", "03-01 04:00", "03-02 04:00", True),
        ("Asia/Seoul", "03-02 03:59", "03-02 04:00", True),
        ("Asia/Seoul", "03-02 04:00", "03-02 18:00", False),  # a restart
        ("Asia/Seoul", "02-20 04:00", "03-02 01:00", True),  # after downtime
        ("America/New_York", "03-09 04:00", "03-10 03:59", False),  # the clocks went forward
        ("America/New_York", "03-09 04:00", "03-10 04:00", True),
    ],
)
def test_it_is_due_once_after_each_four_o_clock(db, settings, zone, ran, now, due):
    settings.TIME_ZONE = zone
    ran, now = (datetime.fromisoformat(f"2030-{each}").replace(tzinfo=ZoneInfo(zone)) for each in (ran, now))
    CleanupRun.objects.create(started_at=ran, finished_at=ran)
    timezone.activate("Europe/London")
    assert cleanup.is_due(now) == due


def test_a_failed_run_is_recorded_and_tried_again_after_a_pause(transactional_db, monkeypatch):
    monkeypatch.setattr(retention, "lost_guests", lambda dry_run: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tasks.clean_up_if_due()
    run = CleanupRun.objects.get()
    assert (run.error, run.finished_at) == ("ZeroDivisionError", None)
    assert [cleanup.is_due(run.started_at + timedelta(minutes=minutes)) for minutes in (0, 16)] == [False, True]


def test_one_run_at_a_time(transactional_db):
    with locks.exclusive("cleanup"), ThreadPoolExecutor() as pool:
        pool.submit(lambda: (tasks.clean_up_if_due(), connection.close())).result()
    assert CleanupRun.objects.count() == 0
    tasks.clean_up_if_due()
    tasks.clean_up_if_due()
    assert CleanupRun.objects.count() == 1
