"""Runs blocking work for async code on a bounded pool, which also bounds the database connections."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import close_old_connections

from chatmemory.conf import options

P = ParamSpec("P")
T = TypeVar("T")

_pool = ThreadPoolExecutor(options().database_threads, thread_name_prefix="database")


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    def run() -> T:
        close_old_connections()
        return work(*args, **kwargs)

    return await asyncio.get_running_loop().run_in_executor(_pool, contextvars.copy_context().run, run)
