import math
from datetime import timedelta
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatmemory.chat import ChatRequest
from chatmemory.embeddings.base import unit
from chatmemory.models import StoredMessage
from chatmemory.recall import signals
from chatmemory.recall.entries import entry
from chatmemory.recall.meanings import SHORTLIST, Meanings, pack
from chatmemory.recall.query import understand
from chatmemory.recall.snapshot import Snapshot
from tests.chatmemory.recall.talks import START

TERMS = ("ferret", "kayak")


def query(text):
    return understand(text, ChatRequest(conversation_id="c", text=text, user_name="Mina", assistant_name="Haru"))


@pytest.mark.parametrize(
    ("asked", "speaker", "rephrased"),
    [
        ("What did Haru cook for Mina?", -1, "What did I cook for you?"),
        ("What did Mina say of Haru's soup?", 1, "What did I say of your soup?"),
        ("Where did Haru and Mina meet?", 0, "Where did I and you meet?"),
        ("What did I cook for Haru?", 1, "What did I cook for Haru?"),
        ("Haru, what did Mina cook?", 1, "Haru, what did I cook?"),
    ],
)
def test_of_two_names_the_first_is_asked_about_unless_they_are_joined(asked, speaker, rephrased):
    assert (query(asked).speaker, query(asked).text) == (speaker, rephrased)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "", "", "", *TERMS, " ".join(TERMS)]), st.integers(0, 9)), min_size=20))
def test_a_term_counts_once_for_a_message_by_its_strongest_use_in_the_sitting(talk):
    texts, days = [text for text, _ in talk], list(accumulate(roll == 9 for _, roll in talk))
    messages = [
        StoredMessage(pk=at + 1, sequence=at + 1, role="user", content=text, said_at=START + timedelta(day))
        for at, (text, day) in enumerate(zip(texts, days, strict=True))
    ]
    expected, squares = np.zeros(len(talk)), 0
    for term in TERMS:
        if uses := [at for at, text in enumerate(texts) if term in text]:
            rarity = math.log((len(talk) + 1) / (len(uses) + 0.5))
            squares += rarity**2
            for at in range(len(talk)):
                offsets = [at - use for use in uses if -3 <= at - use <= 6 and days[use] == days[at]]
                expected[at] += rarity * max((0.8**k if k >= 0 else 0.6**-k for k in offsets), default=0)
    found = signals.by_words(Snapshot().extended([entry(message) for message in messages]), query("ferret kayak?"))
    assert found.get("words nearby", 0 * expected) == pytest.approx(expected / max(math.sqrt(squares), 5), abs=1e-5)


def test_estimated_cosines_are_on_the_scale_of_exact_ones():
    dice = np.random.default_rng(1)
    vectors = unit((dice.normal(size=(3 * SHORTLIST, 30)) @ dice.normal(size=(30, 384))).astype(np.float32))
    meanings = Meanings.of(pack(vectors))
    centred = unit(vectors - meanings.centre)
    exact = centred @ centred[0]
    far = exact < 0
    assert meanings.similarity(vectors[0])[far].mean() == pytest.approx(exact[far].mean(), rel=0.1)
