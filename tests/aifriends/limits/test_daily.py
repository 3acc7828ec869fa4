import asyncio
from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from aifriends.limits import daily
from aifriends.limits.models import DailyCalls
from chatmemory.chat import ChatRequest
from chatmemory.errors import Busy
from tests.fakes.model_server import Reply
from tests.players import error

pytestmark = pytest.mark.django_db(transaction=True)


def granted(advisors, calls, background=False):
    """Each advisor stands for a process, and all ask at once."""

    async def ask():
        request = ChatRequest(conversation_id="c", text="", background=background)
        asking = (advisor.before(request) for advisor in advisors for _ in range(calls))
        return await asyncio.gather(*asking, return_exceptions=True)

    answers = asyncio.run(ask())
    assert {type(answer) for answer in answers} <= {ChatRequest, Busy if background else daily.DailyLimitReached}
    return sum(isinstance(answer, ChatRequest) for answer in answers)


def test_retries_count_and_the_refusal_is_clear(player, model, settings):
    settings.DAILY_MODEL_CALLS = 2
    model.script = [Reply(status=500)]
    reply = player.say("hello")["aiMessage"]
    response = player.send("I want to kill myself")
    refusal = error(response, 503)
    assert (refusal["code"], len(model.calls), player.log()) == ("DAILY_LIMIT_REACHED", 2, ["hello", reply])
    assert "come back tomorrow" in refusal["message"]
    assert "crisis" in [notice["kind"] for notice in refusal["notices"]]
    retry_at = timezone.localtime() + timedelta(seconds=int(response.headers["Retry-After"]))
    assert (retry_at.hour, retry_at.minute) == (0, 0)


def test_processes_share_the_cap_and_a_restart_does_not_reset_it(settings):
    settings.DAILY_MODEL_CALLS = 30
    assert granted([daily.DailyCapAdvisor() for _ in range(3)], 15) == 30
    assert granted([daily.DailyCapAdvisor()], 1) == 0


def test_the_next_day_starts_afresh(settings, monkeypatch):
    settings.DAILY_MODEL_CALLS, advisor = 2, daily.DailyCapAdvisor()
    assert granted([advisor], 3) == 2
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    assert granted([advisor], 3) == 2


@pytest.mark.parametrize(("played", "background"), [(0, 4), (14, 2), (16, 0)])
def test_background_work_gets_a_fifth_and_none_of_the_last_fifth(settings, played, background):
    settings.DAILY_MODEL_CALLS, advisors = 20, [daily.DailyCapAdvisor()]
    granted(advisors, played)
    assert granted(advisors, 20, background=True) == background
    assert granted(advisors, 20) == 20 - played - background


def test_a_large_cap_costs_few_queries(settings, count_queries):
    settings.DAILY_MODEL_CALLS = 100_000
    with count_queries() as queries:
        assert granted([daily.DailyCapAdvisor()], 200) == 200
    assert len(queries) <= 7
    assert DailyCalls.objects.get().total == 200


def test_a_database_that_fails_stops_only_background_work(settings, monkeypatch):
    def fail(**fields):
        raise OperationalError

    settings.DAILY_MODEL_CALLS, advisors = 20, [daily.DailyCapAdvisor()]
    monkeypatch.setattr(DailyCalls.objects, "get_or_create", fail)
    assert (granted(advisors, 1), granted(advisors, 1, background=True)) == (1, 0)
