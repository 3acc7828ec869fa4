"""Readies a process for turns, and says whether it is."""

import logging
import threading

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.urls import get_resolver

from chatmemory.client import get_client
from chatmemory.embeddings import get_embedder
from chatmemory.errors import ModelError
from soulmates.care import crisis

logger = logging.getLogger(__name__)
_embedder_settled = threading.Event()


def warm_up() -> None:
    """Blocks until a turn can be served. The embedder follows in the background, since chat works without it."""
    get_resolver().check()
    get_client().provider.prepare()
    threading.Thread(target=_load_embedder, name="embedder", daemon=True).start()


def _load_embedder() -> None:
    try:
        if embedder := get_embedder():
            embedder.prepare()
        crisis.prepare()
    except ModelError as error:
        logger.warning("No embedder, so recall goes by words alone: %s", error)
    finally:
        _embedder_settled.set()


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    ready = _embedder_settled.is_set()
    return JsonResponse({"status": "ok" if ready else "starting"}, status=200 if ready else 503)
