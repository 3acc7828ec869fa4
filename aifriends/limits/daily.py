"""The daily cap on model calls, which bounds what a day can cost the operator."""

import logging
import math
import threading
from datetime import date, datetime, time, timedelta

from django.conf import settings
from django.db import Error, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from aifriends.limits.models import DailyCalls
from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest
from chatmemory.errors import Busy
from chatmemory.threads import in_thread
from soulmates.errors import GameError

BACKGROUND_SHARE = 0.2  # the most that background work may use
BACKGROUND_UNTIL = 0.8  # from here on, what is left is the players'

logger = logging.getLogger(__name__)


class DailyLimitReached(GameError):
    status_code, default_code = 503, "DAILY_LIMIT_REACHED"
    default_detail = _("This server has used up its AI replies for today. Please come back tomorrow.")

    def __init__(self) -> None:
        # Stays lazy, since an advisor doesn't know the player's language.
        self.detail = self.default_detail  # type: ignore[assignment]
        midnight = datetime.combine(_today() + timedelta(days=1), time(), timezone.get_default_timezone())
        self.wait = math.ceil((midnight - timezone.now()).total_seconds())


class DailyCapAdvisor(Advisor):
    """A process reserves players' calls in blocks, so that most of them cost no query."""

    order = 970
    in_background = True

    def __init__(self) -> None:
        self._day, self._left = date.min, 0
        self._counting, self._reserving = threading.Lock(), threading.Lock()

    async def before(self, request: ChatRequest) -> ChatRequest:
        if not settings.DAILY_MODEL_CALLS:
            return request
        if request.background:
            if not await in_thread(_reserve, _today(), 1, background=True):
                raise Busy("Background work has had its share of DAILY_MODEL_CALLS.")
        elif not (self._spend() or await in_thread(self._reserve_and_spend)):
            logger.warning("A turn was refused: DAILY_MODEL_CALLS is used up.")
            raise DailyLimitReached
        return request

    def _spend(self) -> bool:
        with self._counting:
            if self._day != _today() or not self._left:
                return False
            self._left -= 1
            return True

    def _reserve_and_spend(self) -> bool:
        with self._reserving:
            if self._spend():  # another call has just reserved a block
                return True
            # A block's rest is lost when its process ends, so it is a thousandth of the cap at most.
            day, block = _today(), min(max(settings.DAILY_MODEL_CALLS // 1000, 1), 100)
            granted = _reserve(day, block)
            with self._counting:
                self._day, self._left = day, max(granted - 1, 0)
            return granted > 0


def _today() -> date:
    return timezone.localdate(timezone=timezone.get_default_timezone())


def _reserve(day: date, wanted: int, *, background: bool = False) -> int:
    cap: int = settings.DAILY_MODEL_CALLS
    try:
        DailyCalls.objects.get_or_create(day=day)
        with transaction.atomic():
            used = DailyCalls.objects.select_for_update().get(day=day)
            room = cap - used.total
            if background:
                room = min(int(cap * BACKGROUND_UNTIL) - used.total, int(cap * BACKGROUND_SHARE) - used.background)
            if granted := max(min(wanted, room), 0):
                used.total += granted
                used.background += granted if background else 0
                used.save()
            return granted
    except Error:
        # No new turn can start without the database, so this lets only those finish that are under way.
        logger.warning("A model call goes uncounted, since the database failed.")
        return 0 if background else 1
