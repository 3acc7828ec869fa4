from celery import shared_task

from aifriends.privacy import cleanup, erasing, locks


@shared_task
def erase_due() -> None:
    with locks.exclusive("erasure") as acquired:
        if acquired:
            erasing.sweep()


@shared_task
def clean_up_if_due() -> None:
    cleanup.run_if_due()
