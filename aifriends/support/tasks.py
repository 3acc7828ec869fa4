from celery import shared_task

from aifriends.support import statistics

SWEEP_SECONDS = 45  # so that a long backlog never has two sweeps running at once


@shared_task
def roll_up() -> None:
    statistics.roll_up(SWEEP_SECONDS)
