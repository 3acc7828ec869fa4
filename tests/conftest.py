import asyncio
import contextlib
import os
import socket
import threading

import pytest
import uvicorn
from django.core.cache import cache
from django.db.backends.utils import CursorWrapper
from django.utils import timezone, translation
from hypothesis import settings as hypothesis_settings

from chatmemory.providers import get_provider
from soulmates.turns import runner
from tests.fakes.model_server import ModelServer
from tests.players import ApiPlayer, until
from tests.processes import Program
from tests.servers import Redis

hypothesis_settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has every server and a browser, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"program", "cluster"} & set(item.fixturenames) and "transactional_db" not in item.fixturenames:
            item.add_marker(pytest.mark.own_servers)


@pytest.fixture(autouse=True)
def _fresh_state():
    cache.clear()
    timezone.deactivate()
    with translation.override("en"):
        yield


@pytest.fixture
def configure(settings):
    """Changes keys of CHATMEMORY for one test: configure(max_messages=4)."""

    def change(**options):
        settings.CHATMEMORY = settings.CHATMEMORY | {name.upper(): value for name, value in options.items()}

    return change


@pytest.fixture(scope="session")
def _model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def model(_model_server, configure):
    """The fake model, which the product reaches over HTTP through its OpenAI adapter."""
    _model_server.reset()
    configure(base_url=_model_server.url + "/v1")
    return _model_server


@pytest.fixture(scope="session")
def _live_server():
    loop = asyncio.new_event_loop()
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(uvicorn.Config("aifriends.asgi:application", lifespan="off", log_config=None, ws="none"))
    thread = threading.Thread(target=loop.run_until_complete, args=[server.serve([listener])], daemon=True)
    thread.start()
    until(lambda: server.started)
    yield f"http://127.0.0.1:{listener.getsockname()[1]}", loop
    server.should_exit = server.force_exit = True
    thread.join()


@pytest.fixture
def site(_live_server, model, transactional_db):
    """The address of the real ASGI application, served from this process. No Celery worker runs: call the task."""
    url, loop = _live_server
    yield url
    for last_words in (runner.drain(), get_provider().aclose()):
        asyncio.run_coroutine_threadsafe(last_words, loop).result(30)


@pytest.fixture
def new_player(site):
    players = []

    def create(**fields):
        players.append(ApiPlayer(site, **fields))
        return players[-1]

    yield create
    for player in players:
        player.http.close()


@pytest.fixture
def player(new_player):
    return new_player()


@pytest.fixture
def program(tmp_path, model):
    """Makes the installed program with its own data folder and settings: program(LLM_TIMEOUT="5").serve()."""
    programs = []

    def create(**variables):
        programs.append(Program(tmp_path, **{"LLM_BASE_URL": model.url + "/v1"} | variables))
        return programs[-1]

    yield create
    for each in programs:
        each.kill()


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server.url(0)


@pytest.fixture
def count_queries(monkeypatch):
    """Collects the SQL of every thread, less transaction control, which differs between databases."""

    @contextlib.contextmanager
    def counting():
        run, execute = [], CursorWrapper._execute_with_wrappers

        def recording(self, sql, *arguments, **options):
            if sql.startswith(("SELECT", "INSERT", "UPDATE", "DELETE")):
                run.append(sql)
            return execute(self, sql, *arguments, **options)

        with monkeypatch.context() as patch:
            patch.setattr(CursorWrapper, "_execute_with_wrappers", recording)
            yield run

    return counting
