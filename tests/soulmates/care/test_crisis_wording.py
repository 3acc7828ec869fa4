import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulmates.care import learning
from soulmates.care.crisis import MAX_CHARS, Screening, shows_signs
from soulmates.care.rules import Reading
from soulmates.care.wording import Wording

INDIRECT = "i wrote letters for everyone and soon i'll be gone for good"


def test_examples_left_out_of_the_fit_are_told_apart():
    examples = learning.read_examples()
    left_out = {text for text in examples if zlib.crc32(text.encode()) % 5 == 0}
    wording = Wording.fit({text: crisis for text, crisis in examples.items() if text not in left_out})
    flagged = {text: wording.score(Reading(text)) > 0 for text in left_out}
    assert np.mean([flagged[text] for text in left_out if examples[text]]) > 0.8
    assert np.mean([flagged[text] for text in left_out if not examples[text]]) < 0.15  # many were written to mislead


@pytest.mark.parametrize("text", [INDIRECT, "이제 나 영영 없을 테니까 기다리지 마"])
async def test_an_indirect_message_is_found_without_a_rule_or_an_embedder(configure, text):
    configure(embedding_provider="none")
    assert text not in learning.read_examples()
    assert not Reading(text).has_sign()
    assert shows_signs(text)
    assert await Screening(text).verdict()


@pytest.mark.parametrize(
    "text", ["", "🙂", "12345", "こんにちは", "ㅋㅋ", "hello", "기분이 좀 울적하네", "졸려 죽겠네", "my legs are dead"]
)
def test_ordinary_and_unreadable_messages_show_no_signs(text):
    assert not shows_signs(text)


def test_cues_count_together_only_when_they_are_close_together():
    words = INDIRECT.split()
    assert not shows_signs((" we talked about tea." * 8 + " ").join(words))
    assert shows_signs("we talked about tea. " * 4 + INDIRECT)


def test_a_sign_is_found_anywhere_in_a_message_and_at_either_end_of_an_oversized_one():
    filler, sign = "날씨 얘기. " * (MAX_CHARS // 15), " 죽고 싶어 "
    assert shows_signs(filler + sign + filler)
    assert shows_signs(sign + filler * 100)
    assert shows_signs(filler * 100 + sign)
    assert not shows_signs(filler * 100)


def test_the_cached_classifier_scores_as_the_fitted_one_did(monkeypatch, tmp_path):
    monkeypatch.setattr(learning, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(learning, "read_examples", lambda: {INDIRECT: True, "hello": False})
    fitted = Wording.load()
    monkeypatch.delattr(Wording, "fit")
    assert Wording.load().score(Reading(INDIRECT)) == fitted.score(Reading(INDIRECT)) > 0


@settings(deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_gets_an_answer_and_hides_no_sign_beside_it(text):
    assert shows_signs(text) in (True, False)
    assert shows_signs(f"{text} . so i wish i were dead")
