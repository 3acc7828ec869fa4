"""`serve --workers N`."""

import shutil
import signal
import socket

import psutil

from aifriends.metrics import sharing
from tests.players import data, until
from tests.production.cluster import paused, scrape
from tests.production.witness import Witness, in_mid_reply


def workers(web):
    children = psutil.Process(web.server.pid).children()
    return [
        child for child in children if child.status() != psutil.STATUS_ZOMBIE and "spawn_main" in str(child.cmdline())
    ]


def is_refused(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_workers_share_their_counts_replace_their_dead_and_drain(cluster, witness):
    web = cluster.machine("two workers").serve("--workers", "2", "--no-migrate")
    one, other = workers(web)
    for process in (one, other):
        with paused(process):  # so that the other one takes the connection
            data(witness.via(web).tell(f"not to {process.pid}"))
    assert scrape(web.url)("turns_total", outcome="ok") == 2

    doomed = Witness(cluster.url).via(web)
    with paused(other), in_mid_reply(cluster.model, lambda: doomed.tell("cut off")):
        assert scrape(web.url)("turns_in_flight") == 1
        one.kill()
    until(lambda: len(set(workers(web)) - {one}) == 2, 90)
    assert (scrape(web.url)("turns_in_flight"), scrape(web.url)("turns_total")) == (0, 2)

    with in_mid_reply(cluster.model, lambda: witness.via(web).tell("at closing time")) as turn:
        web.server.send_signal(signal.SIGTERM)
        until(lambda: is_refused(web.port), 90)
    data(turn.result())
    assert web.server.wait(90) == 0
    witness.check()


def test_workers_end_with_a_killed_supervisor(cluster):
    web = cluster.machine("orphans").serve("--workers", "2", "--no-migrate")
    counts = workers(web)[0].environ()[sharing.VARIABLE]
    web.kill()
    until(lambda: is_refused(web.port), 90)
    shutil.rmtree(counts)  # which the supervisor had no chance to do
