"""Runs the installed program as an operator would."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx

from tests.players import until

COMMAND = os.environ.get("TEST_PROGRAM") or str(Path(sys.executable).with_name("aifriends"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Program:
    """On SQLite and without Redis, unless the variables say otherwise. A variable set to None is left unset."""

    def __init__(self, folder, **variables):
        self.folder, self.port, self.processes = folder, free_port(), []
        self.url, self.data = f"http://127.0.0.1:{self.port}", folder / "data"
        own = {"AIFRIENDS_DATA_DIR": str(self.data), "DATABASE_URL": None, "REDIS_URL": None}
        self.env = {name: value for name, value in (os.environ | own | variables).items() if value is not None}

    @property
    def output(self):
        return (self.folder / "output.log").read_text("utf-8")

    def run(self, *arguments, input=""):
        options = {"env": self.env, "cwd": self.folder, "capture_output": True, "encoding": "utf-8", "timeout": 300}
        return subprocess.run([COMMAND, *arguments], input=input, **options)

    def spawn(self, *arguments):
        with (self.folder / "output.log").open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.processes.append(subprocess.Popen([COMMAND, *arguments], env=self.env, cwd=self.folder, **streams))
        return self.processes[-1]

    def serve(self, *arguments):
        self.server = self.spawn("serve", "--port", str(self.port), *arguments)
        until(self.is_healthy, 400)
        return self

    def is_healthy(self):
        assert self.server.poll() is None, self.output
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(self.url + "/healthz", trust_env=False, verify=False).status_code == 200
        return False

    def stop(self, how=signal.SIGTERM):
        for process in self.processes:
            process.send_signal(how)
        for process in self.processes:
            process.wait(60)
        self.processes = []

    def kill(self):
        self.stop(signal.SIGKILL)
