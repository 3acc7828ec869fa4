"""The program that LlamaServer runs: settings come as one line on stdin, and it lives until stdin closes."""

import json
import os
import signal
import sys
import threading


def main() -> None:
    _ignore_stop_signals()
    settings = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings.pop("model")
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings.pop("threads")
    params.cpuparams.poll = params.cpuparams_batch.poll = 0
    for name, value in settings.items():
        setattr(params, name, value)
    server = xllamacpp.Server(params)
    _ignore_stop_signals()
    _announce(server.listening_address)
    watcher.join()


def _ignore_stop_signals() -> None:
    """A service manager signals every process at once, and the parent still has turns to finish."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _exit_with_parent() -> None:
    # The system closes the pipe however the parent ends.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _announce(address: str) -> None:
    """Writes the last output: from here on llama.cpp's errors could quote a prompt."""
    with os.fdopen(os.dup(1), "w") as parent, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
        parent.write(f"\nlistening {address}\n")


if __name__ == "__main__":
    main()
