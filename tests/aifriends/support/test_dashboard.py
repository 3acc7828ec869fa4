import math
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from celery.schedules import crontab
from django.core.management import CommandError, call_command
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from aifriends.celery import app
from aifriends.players.models import Player
from aifriends.privacy.models import CleanupRun
from aifriends.support import charts, jobs, statistics, tasks
from aifriends.support.models import DailyStats, JobSuccess
from chatlog.models import ChatLog, Turn
from tests.aifriends.support.staff import hire, new_soulmate, talk

pytestmark = pytest.mark.django_db

NOON = datetime(2026, 3, 14, 3, tzinfo=UTC)  # in Seoul
TASK = "aifriends.support.tasks.roll_up"


def totals(*fields):
    return list(DailyStats.objects.order_by("day").values_list(*fields))


@pytest.mark.parametrize("batch", [1, 3, 1000])
def test_each_day_counts_its_players_once_whatever_the_batches(monkeypatch, batch):
    monkeypatch.setattr(statistics, "BATCH", batch)
    first, other = new_soulmate(), new_soulmate()
    second = new_soulmate(first.player)
    for soulmate, hours in [
        (first, 0),
        (other, 1),
        (second, 2),
        (first, 11.9),
        (first, 12),
        (other, 11),
        (second, 13),
        (other, 99),
    ]:
        talk(soulmate, "x", created_at=NOON + timedelta(hours=hours))
    statistics.roll_up()
    statistics.roll_up()
    assert totals("day", "players", "turns") == [
        (date(2026, 3, 14), 2, 5),
        (date(2026, 3, 15), 1, 2),
        (date(2026, 3, 18), 1, 1),
    ]


def test_only_messages_are_turns_played(soulmate):
    for kind in ("import", "greeting", "opener"):
        talk(new_soulmate(), "x", kind=kind, created_at=NOON, prompt_tokens=100 * (kind == "opener"))
    for outcome in ("ok", "failed", "fallback", "blocked"):
        figures = {"prompt_tokens": 10, "completion_tokens": 1, "total_ms": 1 if outcome == "ok" else 9000}
        talk(soulmate, "x", outcome=outcome, created_at=NOON, crisis=outcome == "failed", **figures)
    statistics.roll_up()
    assert totals("players", "turns", "failed", "fallbacks", "crises") == [(1, 4, 1, 1, 1)]
    assert totals("prompt_tokens", "completion_tokens", "total_ms") == [(140, 4, {"1": 1})]


def test_a_running_turn_is_waited_for_but_an_abandoned_one_is_not(soulmate):
    talk(soulmate, "x", outcome="pending", created_at=NOON)
    running = talk(soulmate, "x", outcome="pending", created_at=timezone.now() - timedelta(seconds=40))
    statistics.roll_up()
    assert totals("turns", "failed") == [(1, 1)]
    Turn.objects.filter(pk=running.pk).update(outcome="ok")
    statistics.roll_up()
    assert totals("turns", "failed") == [(1, 1), (1, 0)]


def test_two_workers_count_a_turn_once(soulmate, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.undo()
        statistics.roll_up()
        return statistics._added(*arguments)

    talk(soulmate, "x", created_at=NOON)
    monkeypatch.setattr(statistics, "_added", overtaken)
    statistics.roll_up()
    assert totals("turns") == [(1,)]


def test_totals_outlive_their_players(soulmate):
    talk(soulmate, "x", created_at=NOON)
    statistics.roll_up()
    soulmate.player.delete()
    statistics.roll_up()
    assert totals("players", "turns") == [(1, 1)]


@given(st.lists(st.integers(100, 300_000), min_size=1), st.sampled_from([0.5, 0.95]))
def test_percentiles_are_within_six_per_cent(values, share):
    histogram = {}
    statistics._tally(histogram, values)
    exact = sorted(values)[math.ceil(share * len(values)) - 1]
    assert statistics.percentile(histogram, share) == pytest.approx(exact, rel=0.06)


def test_the_dashboard_shows_todays_figures(support):
    figures = {"players": 4, "turns": 50, "failed": 2, "fallbacks": 1, "crises": 3, "prompt_tokens": 1_234_567}
    DailyStats.objects.create(day=timezone.localdate(), first_turn_id=1, total_ms={"1000": 18, "4000": 2}, **figures)
    response = support.get("/admin/", {"days": 7})
    assert {chart.title: [text for _, text in chart.today] for chart in response.context["charts"]} == {
        "Daily players": ["4"],
        "Turns played": ["50"],
        "Turns per player": ["12.5"],
        "Failure rate": ["4%", "2%"],
        "Time to the first word": ["–", "–"],
        "Time to the whole reply": ["1 s", "4 s"],
        "Tokens": ["1.23M", "0"],
        "Crisis referrals": ["3"],
    }
    assert "style=" not in response.text


@pytest.mark.parametrize(
    ("stacked", "second"), [(True, "M48.0 107.5V10.0h246.4V107.5z"), (False, "M48.0 107.5V42.5h246.4V107.5z")]
)
def test_bars_stack_or_overlap_to_scale(stacked, second):
    chart = charts.draw("", [DailyStats(day=NOON.date())], {"a": lambda day: 1, "b": lambda day: 3}, stacked=stacked)
    assert chart.columns[0].bars == [(0, "M48.0 140.0V107.5h246.4V140.0z"), (1, second)]
    assert chart.ticks == [(140, "0"), (75, "2"), (10, "4")]


def test_the_dashboard_says_when_it_is_behind(support, soulmate):
    talk(soulmate, "x", created_at=NOON)
    assert "not counted yet" in support.get("/admin/").text
    tasks.roll_up()
    assert "not counted yet" not in support.get("/admin/").text


def test_a_jobs_success_is_written_about_once_a_minute(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(jobs, "_written_at", {})
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.now))
    written = set()
    for clock.now in range(0, 100, 10):
        tasks.roll_up.apply()
        written.add(JobSuccess.objects.get(task=TASK).succeeded_at)
    assert len(written) == 2


def test_a_job_that_fails_is_not_recorded(monkeypatch):
    monkeypatch.setattr(jobs, "_written_at", {})
    monkeypatch.setattr(statistics, "roll_up", None)
    assert tasks.roll_up.apply().failed()
    assert not JobSuccess.objects.exists()


@pytest.mark.parametrize(
    ("schedule", "minutes", "overdue"),
    [(60, 2, False), (60, 10, True), (crontab(0, 4), 3, False), (crontab(0, 4), 1500, True)],
)
def test_a_job_is_overdue_by_its_own_schedule(monkeypatch, schedule, minutes, overdue):
    monkeypatch.setitem(app.conf.beat_schedule[TASK], "schedule", schedule)
    JobSuccess.objects.create(task=TASK, succeeded_at=timezone.now() - timedelta(minutes=minutes))
    assert [job.overdue for job in jobs.scheduled() if job.task == TASK] == [overdue]


def test_the_cleanup_is_judged_by_its_runs_rather_than_by_its_polling():
    def overdue():
        return next(job.overdue for job in jobs.scheduled() if job.task == jobs.CLEANUP)

    JobSuccess.objects.create(task=jobs.CLEANUP, succeeded_at=timezone.now())
    CleanupRun.objects.create(started_at=NOON, finished_at=NOON)
    CleanupRun.objects.create(error="OperationalError")
    assert overdue()
    CleanupRun.objects.create(finished_at=timezone.now() - timedelta(hours=23))
    assert not overdue()


def test_every_scheduled_job_has_a_name():
    assert [job.task for job in jobs.scheduled() if job.name == job.task] == []


def test_generated_data_is_exact_in_size_plainly_synthetic_and_counted():
    hire("Support")
    call_command("generate_data", rows=301, days=5)
    call_command("generate_data", rows=1)
    assert ChatLog.objects.count() == ChatLog.objects.filter(message__startswith="[synthetic]").count() == 302
    assert not Player.objects.filter(is_staff=False).exclude(username__startswith="synthetic:").exists()
    assert sum(turns for (turns,) in totals("turns")) == Turn.objects.count()


def test_generated_data_joins_real_players_only_by_force(soulmate):
    with pytest.raises(CommandError, match="real players"):
        call_command("generate_data", rows=10)
    assert Player.objects.count() == 1
    call_command("generate_data", rows=10, force=True)
    assert ChatLog.objects.count() == 10
