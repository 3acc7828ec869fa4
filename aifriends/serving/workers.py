"""Several server processes on one port, for `serve --workers N`."""

import multiprocessing
import os
import signal
import threading
from typing import Any

from uvicorn.supervisors import Multiprocess


class Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        # While the workers drain, a proxy must be refused and turn elsewhere, not wait on a port that nobody reads.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def application() -> Any:
    """Runs in each worker."""
    threading.Thread(target=_stop_with_supervisor, name="supervisor", daemon=True).start()
    from aifriends import asgi

    return asgi.application


def _stop_with_supervisor() -> None:
    """Orphans would keep the port from the server that replaces a killed one."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)
