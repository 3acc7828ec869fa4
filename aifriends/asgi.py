"""The ASGI application: static files, then Django, with the start-up and the drain at shutdown around them."""

import asyncio
import os
from typing import Any

import django
from django.conf import settings
from django.contrib.staticfiles import finders
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "aifriends.settings")
django.setup()

from aifriends.serving import health  # noqa: E402
from aifriends.serving.handler import PooledHandler, Send  # noqa: E402
from aifriends.serving.sizes import Receive  # noqa: E402
from chatmemory.providers import get_provider  # noqa: E402
from soulmates.turns import runner  # noqa: E402

_http = ServeStaticASGI(PooledHandler(), max_age=0, allow_all_origins=False, autorefresh=settings.DEBUG)
for _finder in reversed(list(finders.get_finders())):
    for _storage in reversed(_finder.storages.values()):  # type: ignore[attr-defined]
        _http.add_files(_storage.location, settings.STATIC_URL)


async def application(scope: Any, receive: Receive, send: Send) -> None:
    if scope["type"] != "lifespan":
        await _http(scope, receive, send)
        return
    await receive()
    await asyncio.to_thread(health.warm_up)
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await runner.drain()
    await get_provider().aclose()
    await send({"type": "lifespan.shutdown.complete"})
