"""Throwaway Redis, MySQL and nginx servers on loopback, which a test may stop, kill and start again.

Each is a context manager. Where its program is not on PATH, making one skips the test.
"""

import contextlib
import getpass
import itertools
import shutil
import signal
import socket
import subprocess

import pytest
import redis

from tests.players import until
from tests.processes import free_port


class Server:
    program: str

    def __init__(self, folder):
        self.path = shutil.which(self.program) or pytest.skip(f"needs {self.program} on PATH")
        self.folder, self.port, self.process = folder, free_port(), None

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    @property
    def output(self):
        return (self.folder / f"{self.program}.log").read_text("utf-8", "replace")

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        """Returns once it answers, always on the same port."""
        if not self.is_running:
            self.process = self._spawn(*self.arguments())
        until(self._is_up, 120)
        return self

    def stop(self, how=signal.SIGTERM):
        if self.is_running:
            self.process.send_signal(how)
            self.process.wait(120)

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    @contextlib.contextmanager
    def down(self):
        self.kill()
        try:
            yield
        finally:
            self.start()

    def arguments(self):
        raise NotImplementedError

    def ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()

    def _spawn(self, *arguments):
        with (self.folder / f"{self.program}.log").open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.Popen([self.path, *arguments], cwd=self.folder, **streams)

    def _is_up(self):
        assert self.is_running, self.output
        with contextlib.suppress(OSError):
            self.ping()
            return True
        return False


class Redis(Server):
    """Keeps nothing on disk, as in production."""

    program = "redis-server"

    def url(self, database=0):
        return f"redis://127.0.0.1:{self.port}/{database}"

    def client(self, database=0):
        return redis.from_url(self.url(database))

    def arguments(self):
        return ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--appendonly", "no"]


class MySQL(Server):
    """Making one takes seconds, so share it and give each user a `new_database`."""

    program = "mysqld"
    # A commit that has reached the operating system survives the server being killed, so nothing waits for the disk.
    SMALL = (
        "--innodb-buffer-pool-size=32M",
        "--innodb-redo-log-capacity=16M",
        "--innodb-flush-log-at-trx-commit=2",
        "--innodb-doublewrite=OFF",
        "--innodb-use-native-aio=OFF",
        "--performance-schema=OFF",
        "--skip-log-bin",
    )

    def __init__(self, folder):
        super().__init__(folder)
        self.driver = pytest.importorskip("MySQLdb", reason="needs mysqlclient: uv sync --extra mysql")
        self._numbers = itertools.count(1)
        self._common = ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder / 'mysql'}", *self.SMALL]
        assert self._spawn(*self._common, "--initialize-insecure").wait(300) == 0, self.output

    def __exit__(self, *exception):
        self.kill()
        shutil.rmtree(self.folder / "mysql")

    def new_database(self):
        """Returns its DATABASE_URL."""
        name = f"aifriends_{next(self._numbers)}"
        self.query(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        return f"mysql://root@127.0.0.1:{self.port}/{name}"

    def query(self, sql, *values, database=""):
        connection = self.driver.connect("127.0.0.1", "root", port=self.port, database=database, autocommit=True)
        with connection, connection.cursor() as cursor:
            cursor.execute(sql, values or None)
            return list(cursor.fetchall())

    def drop_connections(self):
        """As `wait_timeout` or a firewall would. Returns how many there were."""
        ids = self.query("SELECT id FROM information_schema.processlist WHERE db IS NOT NULL AND user = 'root'")
        for (number,) in ids:
            with contextlib.suppress(self.driver.OperationalError):  # it has ended by itself
                self.query(f"KILL {number}")
        return len(ids)

    def arguments(self):
        # The socket's path is relative to the data folder, since a whole one may be longer than Unix allows.
        network = ["--bind-address=127.0.0.1", f"--port={self.port}", "--socket=mysql.sock", "--mysqlx=OFF"]
        return [*self._common, *network]

    def ping(self):
        try:
            self.query("SELECT 1")
        except self.driver.OperationalError as error:
            raise ConnectionError from error


class Nginx(Server):
    """Set `site`, the content of its `http` block, before it starts."""

    program = "nginx"
    site = ""

    def arguments(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
        main = "daemon off;\nmaster_process off;\npid nginx.pid;\nevents {}\n"
        (self.folder / "nginx.conf").write_text(f"{main}http {{\naccess_log off;\n{temporary}{self.site}\n}}\n")
        return ["-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]
