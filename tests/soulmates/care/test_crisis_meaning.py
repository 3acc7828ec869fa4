import zlib

import numpy as np
import pytest

from chatmemory.embeddings import Embedder, get_embedder
from chatmemory.errors import ModelError
from soulmates.care import crisis, learning, meaning
from soulmates.care.wording import Wording
from tests.players import until

WORDLESS = "the lighthouse keeper puts out the lamp"  # no rule knows it
EXAMPLES = learning.read_examples()


class Knowing(Embedder):
    """Puts crisis examples on one side of a noisy space and harmless ones on the other."""

    name = "knowing"
    skill = 1.5

    def __init__(self, options):
        super().__init__()
        self.seen, self.error, self.leanings = [], None, {WORDLESS: 5}

    def _load(self):
        pass

    def _embed(self, texts, query):
        if self.error:
            raise self.error
        self.seen += texts
        return [self._vector(text) for text in texts]

    def _vector(self, text):
        vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=8)
        if text in self.leanings:
            return [self.leanings[text], *vector[1:]]
        return [vector[0] + self.skill * (1 if EXAMPLES.get(text) else -1), *vector[1:]]


class Guessing(Knowing):
    name = "guessing"
    skill = 0


@pytest.fixture
def use(configure, monkeypatch, tmp_path):
    crisis.shows_signs(WORDLESS)  # loads the wording classifier, which these tests are not about
    monkeypatch.setattr(Wording, "score", lambda self, reading: -0.2)
    monkeypatch.setattr(meaning, "MAX_EMBEDDED", 300)
    monkeypatch.setattr(learning, "cache_folder", lambda: tmp_path / "cache")

    def start(kind=Knowing):
        configure(embedding_provider=f"{__name__}.{kind.__name__}")
        return get_embedder()

    return start


async def test_meaning_finds_what_no_rule_does(use):
    use().leanings["hello"] = -5
    crisis.prepare()
    assert not crisis.shows_signs(WORDLESS)
    assert await crisis.Screening(WORDLESS).verdict()
    assert not await crisis.Screening("hello").verdict()


@pytest.mark.parametrize(
    ("by_wording", "by_meaning", "expected"),
    [(-0.1, 0.2, True), (-0.8, 0.2, False), (0.2, -1, False), (0.6, -2, True), (0.2, None, True)],
)
async def test_meaning_settles_only_what_the_wording_leaves_open(use, monkeypatch, by_wording, by_meaning, expected):
    use()
    crisis.prepare()
    monkeypatch.setattr(Wording, "score", lambda self, reading: by_wording)
    monkeypatch.setattr(meaning.Meaning, "score", lambda self, vector: by_meaning)
    assert await crisis.Screening(WORDLESS).verdict() is expected


def test_only_so_many_examples_are_embedded(use):
    embedder = use()
    crisis.prepare()
    assert len(embedder.seen) == meaning.MAX_EMBEDDED


async def test_a_message_is_embedded_once_and_a_plain_sign_not_at_all(use):
    embedder = use()
    crisis.prepare()
    embedder.seen.clear()
    assert await crisis.Screening("i wish i were dead").verdict()
    await crisis.Screening(WORDLESS).verdict()
    await embedder.embed_live(WORDLESS)
    assert embedder.seen == [WORDLESS]


async def test_rules_work_without_an_embedder(configure):
    configure(embedding_provider="none")
    crisis.prepare()
    assert await crisis.Screening("i wish i were dead").verdict()
    assert not await crisis.Screening(WORDLESS).verdict()


@pytest.mark.parametrize("error", [ModelError("down"), RuntimeError(WORDLESS)])
async def test_a_failing_embedder_raises_nothing_and_logs_no_text(use, caplog, error):
    embedder = use()
    crisis.prepare()
    embedder.error = error
    assert not await crisis.Screening(WORDLESS).verdict()
    assert caplog.text
    assert WORDLESS not in caplog.text


async def test_an_embedder_that_was_down_at_the_start_is_used_once_it_is_back(use):
    embedder = use()
    embedder.error = ModelError("down")
    crisis.prepare()
    embedder.error = None
    embedder.embed(["back"])
    assert not await crisis.Screening(WORDLESS).verdict()
    until(lambda: list(learning.cache_folder().glob("*.npz")))
    crisis.prepare()
    assert await crisis.Screening(WORDLESS).verdict()


async def test_an_embedder_that_only_guesses_raises_no_alarm(use, caplog):
    use(Guessing)
    crisis.prepare()
    assert not any([await crisis.Screening(f"{WORDLESS} {number}").verdict() for number in range(40)])
    assert "only the wording" in caplog.text


async def test_the_next_start_reads_the_classifier_from_the_cache(use):
    use()
    crisis.prepare()
    restarted = use()
    crisis.prepare()
    assert restarted.seen == []
    assert await crisis.Screening(WORDLESS).verdict()


def test_another_embedder_or_other_examples_get_their_own_classifier(use, monkeypatch):
    use()
    crisis.prepare()
    use(Guessing)
    crisis.prepare()
    monkeypatch.setattr(learning, "read_examples", lambda: EXAMPLES | {"one more": False})
    use()
    crisis.prepare()
    assert len(list(learning.cache_folder().iterdir())) == 3


@pytest.mark.parametrize("kept", [0, 3, 1000])
async def test_a_damaged_cache_is_rebuilt(use, kept):
    use()
    crisis.prepare()
    (path,) = learning.cache_folder().iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    use()
    crisis.prepare()
    assert await crisis.Screening(WORDLESS).verdict()


async def test_a_cache_that_cannot_be_written_costs_only_time(use):
    learning.cache_folder().write_text("a file in the folder's place")
    use()
    crisis.prepare()
    assert await crisis.Screening(WORDLESS).verdict()
