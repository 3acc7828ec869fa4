"""A player who keeps what the server acknowledged, and the one check that follows every fault."""

import contextlib
import copy
import functools
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from chatmemory.masking import mask
from tests.fakes.model_server import Reply
from tests.players import ApiPlayer, data, until
from tests.production.cluster import client


class Witness(ApiPlayer):
    """Each text is sent with itself as its Idempotency-Key, so say nothing twice."""

    def __init__(self, url):
        super().__init__(url)
        self.acknowledged = {}
        self.http.close()
        self.http = client(url, Authorization=f"Bearer {self.token}")

    def via(self, web):
        """The same player, on one server of the cluster."""
        twin = copy.copy(self)
        twin.http = client(web.url, Authorization=f"Bearer {self.token}")
        return twin

    def tell(self, text):
        """Returns the response, or None if the connection broke."""
        with contextlib.suppress(httpx.TransportError):
            response = self.send(text, key=text)
            assert response.status_code != 500, response.text
            if response.status_code == 200:
                turn = data(response)
                assert self.acknowledged.setdefault(text, turn)["id"] == turn["id"]
            return response
        return None

    def insist(self, text):
        until(lambda: self.tell(text) and text in self.acknowledged, 90)

    def erase(self):
        return data(self.http.delete("/api/players/me"), 202)["receiptId"]

    def is_erased(self, receipt):
        response = self.http.get(f"/api/erasures/{receipt}", headers={"Authorization": ""})
        return data(response)["status"] == "done"

    def check(self, *receipts):
        """Service has resumed, each acknowledged turn is stored once, all stores agree, and erasures finish."""
        self.insist(f"still there after {len(self.acknowledged)} turns?")
        turns = sorted(self.acknowledged.values(), key=lambda turn: turn["id"])
        said = [text for turn in turns for text in (turn["userMessage"], turn["aiMessage"])]
        assert self.log() == said
        # A real model may lower the score to its floor, give a reply that is not remembered, or make up a number.
        kept = [text for turn in turns if turn["outcome"] == "ok" for text in (turn["userMessage"], turn["aiMessage"])]
        assert self.window() == list(map(mask, kept[-20:]))
        score = functools.reduce(lambda score, turn: max(0, score + turn["affectionDelta"]), turns, 0)
        assert self.soulmate()["affectionScore"] == score
        assert self.soulmate()["badges"] == [badge for turn in turns for badge in turn["newBadges"]]
        until(lambda: all(map(self.is_erased, receipts)), 90)


@contextlib.contextmanager
def in_mid_reply(model, send):
    """Runs the block while the model is stalled in its reply to `send()`. Yields the future of what that returns."""
    gate, calls = threading.Event(), len(model.calls)
    model.script = [Reply("A reply that is long enough to be under way. " * 4 + "!", hold=gate, hold_at=0.5)]
    pool = ThreadPoolExecutor(1)
    result = pool.submit(send)
    try:
        until(lambda: len(model.calls) > calls or result.done(), 90)
        assert not result.done(), result.result()
        yield result
    finally:
        gate.set()
        pool.shutdown(wait=False)
