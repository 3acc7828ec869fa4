"""Readies a process for turns, and says whether it is."""

import gc
import logging
import shutil
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.urls import get_resolver
from django.views.decorators.cache import never_cache

from chatmemory.client import get_client
from chatmemory.embeddings import get_embedder
from chatmemory.errors import ModelError
from chatmemory.providers import get_provider
from soulmates.care import crisis

LEAST_FREE_BYTES = 1024 * 1024
MODEL_SECONDS = 1

logger = logging.getLogger(__name__)
_embedder_settled = threading.Event()
_preparing = ThreadPoolExecutor(1, thread_name_prefix="model")
_preparation: Future[None] | None = None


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
        # What start-up made lives for ever. Scanning it again would stall every turn for a tenth of a second.
        gc.collect()
        gc.freeze()
        gc.set_threshold(1500, 20, 20)  # each request leaves a few hundred objects in cycles; a pause takes 1 ms
        _embedder_settled.set()


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Leaves out Redis, which turns on the record do without, and a remote model, which no other server has either."""
    problem = _database_problem() or _model_problem() or ("" if _embedder_settled.is_set() else "starting")
    response = JsonResponse({"status": problem or "ok"}, status=503 if problem else 200)
    response._has_been_logged = True  # type: ignore[attr-defined]  # or each probe during start-up logs an error
    return response


def _database_problem() -> str:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT @@read_only" if connection.vendor == "mysql" else "SELECT 0")
            if cursor.fetchone()[0]:
                return "read-only database"
    except Error:
        return "no database"
    if connection.vendor == "sqlite" and shutil.disk_usage(connection.settings_dict["NAME"]).free < LEAST_FREE_BYTES:
        return "disk full"
    return ""


def _model_problem() -> str:
    """Also starts a dead embedded model again, since no turn would come to do so while the server is unhealthy."""
    global _preparation
    if _preparation is None or _preparation.done():
        _preparation = _preparing.submit(get_provider().prepare)
    try:
        _preparation.result(MODEL_SECONDS)
    except TimeoutError:
        return "starting"
    except ModelError as error:
        logger.warning("The model is not ready: %s", error)
        return "no model"
    return ""
