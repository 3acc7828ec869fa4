from celery import shared_task

from aifriends.privacy import erasing, locks


@shared_task
def erase_due() -> None:
    with locks.exclusive("erasure") as acquired:
        if acquired:
            erasing.sweep()
