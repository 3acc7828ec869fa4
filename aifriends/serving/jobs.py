"""Celery's worker and beat as threads of the server, for a deployment without Redis."""

import threading

from celery.beat import Service

from aifriends.celery import app


def start_in_process() -> None:
    """They end with the process. Every job is safe to cut off, and is taken up again by the next sweep."""
    app.loader.import_default_modules()
    worker = app.WorkController(without_heartbeat=True, without_mingle=True, without_gossip=True)
    beat = Service(app, scheduler_cls=app.conf.beat_scheduler)
    for name, run in (("worker", worker.start), ("beat", beat.start)):
        threading.Thread(target=run, name=name, daemon=True).start()
