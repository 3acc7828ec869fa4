"""A llama.cpp server in a child process, so that a crash in native code costs one call and no more."""

import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from chatmemory.errors import Unavailable

MAX_THREADS = 8

# Fields of xllamacpp.CommonParams, whose defaults open the server to any web page.
PARAMS = {
    "hostnames": ["127.0.0.1"],
    "port": 0,
    "cors_origins": "https://none.invalid",
    "cors_origins_explicit": True,
    "cors_credentials": False,
    "ui": False,
    "endpoint_slots": False,
    "offline": True,
    "verbosity": 1,  # errors only
    "warmup": False,
    "n_parallel": 1,
    "n_threads_http": 4,
    "cache_ram_mib": 256,
    # It notices that a call was abandoned only between batches.
    "n_batch": 64,
    "n_ubatch": 64,
}


@dataclass(frozen=True)
class Address:
    url: str  # of the OpenAI-compatible API, ending in /v1
    key: str = field(repr=False)


class LlamaServer:
    """Serves one GGUF file on loopback."""

    def __init__(self, model: Path, context_tokens: int) -> None:
        self._model = model
        self._settings = PARAMS | {"model": str(model), "n_ctx": context_tokens, "threads": _spare_cores()}
        self._lock = threading.Lock()
        self._child: tuple[subprocess.Popen[bytes], Address] | None = None
        self._end_child: Callable[[], object] = lambda: None

    @property
    def address(self) -> Address | None:
        """Where it listens, or None if it is not running. Never blocks."""
        child = self._child
        return child[1] if child and child[0].poll() is None else None

    @property
    def pid(self) -> int | None:
        return self._child[0].pid if self._child else None

    def start(self) -> Address:
        """Blocks until the model is served, starting the child if it has never run or has died."""
        with self._lock:
            return self.address or self._launch()

    def stop(self) -> None:
        with self._lock:
            self._end_child()

    def _launch(self) -> Address:
        self._end_child()  # one that died still has its pipe
        key = secrets.token_urlsafe()
        try:
            process = _spawn()
        except OSError as error:
            raise Unavailable(f"llama.cpp could not be started: {error.strerror}.") from None
        self._end_child = weakref.finalize(self, _end, process)
        assert process.stdin
        assert process.stdout
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(json.dumps(self._settings | {"api_keys": [key]}).encode() + b"\n")
            process.stdin.flush()
        with process.stdout:
            output = process.stdout.read().decode(errors="replace")
        listening = re.search(r"^listening (\S+)", output, re.M)
        if not listening:
            self._end_child()
            cause = output.strip().partition("\n")[0].strip() or "it crashed"
            raise Unavailable(f"llama.cpp could not load {self._model}: {cause}")
        address = Address(f"{listening[1]}/v1", key)
        self._child = process, address
        return address


def _spawn() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # Threads that spin while they wait starve each other on a busy machine.
        env=os.environ | {"OMP_WAIT_POLICY": "PASSIVE"},
        # Out of reach of the terminal's Ctrl-C, on POSIX and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        with contextlib.suppress(OSError):
            process.stdin.close()


def _spare_cores() -> int:
    """All but one, which is left to the web server."""
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, min(cores - 1, MAX_THREADS))
