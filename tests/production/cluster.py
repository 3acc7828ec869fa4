"""A deployment as docs/deployment.md describes it: nginx, two servers, a worker and beat, on MySQL and Redis."""

import contextlib
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.players import until
from tests.processes import Program, free_port
from tests.servers import Nginx

DEPLOY = Path(__file__).parents[2] / "deploy"
METRICS_TOKEN = "token-for-prometheus"
PRODUCTION = {
    "SECRET_KEY": "a-key-for-tests-that-is-long-and-varied-enough-0123456789",
    "HTTPS": "on",
    "RATE_LIMITS": "on",
    "LOG_FORMAT": "json",
    "METRICS_TOKEN": METRICS_TOKEN,
}


def client(url, address="127.0.0.1", **headers):
    """Without TLS, it says what the proxy would."""
    headers = headers if url.startswith("https") else headers | {"X-Forwarded-Proto": "https"}
    transport = httpx.HTTPTransport(verify=False, local_address=address)
    return httpx.Client(base_url=url, timeout=90, trust_env=False, transport=transport, headers=headers)


def get(url, **headers):
    with client(url, **headers) as http:
        return http.get(url)


def health(web):
    response = get(web.url + "/healthz")
    return response.status_code, response.json()["status"]


def scrape(url):
    """Returns a function that adds up the samples with a name and labels."""
    response = get(url + "/metrics", Authorization=f"Bearer {METRICS_TOKEN}").raise_for_status()
    samples = [sample for family in text_string_to_metric_families(response.text) for sample in family.samples]

    def total(name, **labels):
        return sum(s.value for s in samples if s.name == f"aifriends_{name}" and labels.items() <= s.labels.items())

    return total


@contextlib.contextmanager
def paused(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def is_running(program):
    return any(process.poll() is None for process in program.processes)


class Cluster(contextlib.ExitStack):
    def __init__(self, folder, mysql, redis, model):
        super().__init__()
        self.folder, self.mysql, self.redis, self.model = folder, mysql, redis, model
        self.nginx, self.plain_port = Nginx(folder), free_port()
        self.url = f"https://127.0.0.1:{self.nginx.port}"
        places = {"DATABASE_URL": mysql.new_database(), "REDIS_URL": redis.url(), "LLM_BASE_URL": model.url + "/v1"}
        self.variables = PRODUCTION | places
        self.webs = self.first, self.second = self.machine("first"), self.machine("second")
        self.worker, self.beat = self.machine("worker"), self.machine("beat")

    def machine(self, name, **variables):
        """Each has a data folder of its own, so that nothing can be shared through a disk."""
        (self.folder / name).mkdir()
        program = Program(self.folder / name, **self.variables | variables)
        self.callback(program.kill)
        return program

    def install(self):
        migration = self.first.run("migrate", "--no-input")
        assert migration.returncode == 0, migration.stderr
        self.nginx.site = self._example_site()
        self.enter_context(self.nginx)

    def start(self):
        """Starts whatever is not running."""
        self.mysql.start()
        self.redis.start()
        for program, command in ((self.worker, "worker"), (self.beat, "beat")):
            if not is_running(program):
                program.spawn(command)
        for web in self.webs:
            if not is_running(web):
                web.server = web.spawn("serve", "--port", str(web.port), "--no-migrate")
        until(lambda: all(web.is_healthy() for web in self.webs), 200)

    def reset_rate_limits(self):
        """Also waits until both servers count in Redis, which they avoid for a few seconds after an outage."""

        def clear():
            with self.redis.client() as redis:
                return sum(map(redis.delete, redis.keys("limit:*")))

        clear()
        for web in self.webs:
            with client(web.url) as http:
                until(lambda http=http: http.post("/api/players/guest", json={}) and clear())

    def query(self, sql, *values):
        return self.mysql.query(sql, *values, database=self.database)

    @property
    def database(self):
        return urlsplit(self.variables["DATABASE_URL"]).path[1:]

    def age_leases(self):
        """In place of waiting the minutes for which a killed process holds its work."""
        past = "UTC_TIMESTAMP() - INTERVAL 1 SECOND"
        self.query(f"UPDATE chatlog_conversation SET lease_until = {past} WHERE lease_until IS NOT NULL")
        self.query(f"UPDATE chatmemory_conversation SET index_at = {past} WHERE index_at IS NOT NULL")
        self.query(f"UPDATE chatmemory_conversation SET digest_held_until = {past}")

    def _example_site(self):
        """deploy/nginx.conf, with only its addresses and paths changed."""
        openssl = shutil.which("openssl") or pytest.skip("needs openssl on PATH")
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
        subprocess.run([openssl, *request.split()], cwd=self.folder, check=True, capture_output=True)
        changes = {
            "server 127.0.0.1:8000;": "".join(f"server 127.0.0.1:{web.port};" for web in self.webs),
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.nginx.port} ",
            "/etc/ssl/aifriends": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }
        site = (DEPLOY / "nginx.conf").read_text("utf-8")
        for example, own in changes.items():
            assert example in site
            site = site.replace(example, own)
        return site
