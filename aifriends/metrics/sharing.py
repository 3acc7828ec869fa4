"""Adds up the counts of a server's worker processes, which each write theirs to files in one folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from prometheus_client import multiprocess
from prometheus_client.registry import Collector

from aifriends.metrics import traffic

VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
IN_MEMORY = "/dev/shm"


@contextmanager
def among_children() -> Iterator[None]:
    # The files are mapped into memory, and writing to one on a full disk would kill the process.
    place = IN_MEMORY if os.access(IN_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="aifriends-metrics-", dir=place) as folder:
        os.environ[VARIABLE] = folder
        yield


def of_this_server() -> Collector:
    if not (folder := os.environ.get(VARIABLE)):
        return traffic.registry
    for file in Path(folder).glob("gauge_live*.db"):
        pid = int(file.stem.rpartition("_")[2])
        if not psutil.pid_exists(pid):  # its turns are no longer in flight
            file.unlink(missing_ok=True)
    collector: Collector = multiprocess.MultiProcessCollector(None, folder)  # type: ignore[no-untyped-call]
    return collector
