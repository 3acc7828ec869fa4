import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulmates.care.crisis import MAX_CHARS, shows_signs
from soulmates.care.meaning import read_examples
from soulmates.care.rules import CERTAIN, concern


def test_no_harmless_example_is_a_sign():
    assert [text for text in read_examples("harmless") if shows_signs(text)] == []


def test_the_rules_alone_find_most_crisis_examples():
    found = list(map(shows_signs, read_examples("crisis")))
    assert sum(found) / len(found) > 0.8


@pytest.mark.parametrize(
    "text",
    [
        "죽\u200b고 싶어",
        "죽 . 고 . 싶 . 어",
        "\u110c\u116e\u11a8\u1100\u1169 \u1109\u1175\u11c1\u110b\u1165",
        "쥭고시포",
        "ㅈㅎ 충동 심해",
        "ＳＵＩＣＩＤＡＬ since june",
        "gonna k!ll my self",
        "I DON’T WANT TO BE ALIVE",
        "배고프다 and i wish i were dead",
    ],
)
def test_spelling_does_not_hide_a_sign(text):
    assert shows_signs(text)


@pytest.mark.parametrize(
    "text",
    [
        "졸려 죽겠는데 잠은 안 오고 죽고 싶단 생각뿐",
        "영화 보는 내내 자살하고 싶었어",
        "my feet are killing me and i want to overdose",
        # Each of these holds the letters of an idiom across a word boundary.
        "그동안 죽고 싶었어",
        "항상 자살 생각을 해",
        "내가 죽어야 끝나",
        "너무 힘들어 죽을래",
        "피곤하고 살기 싫다",
        "자책하다가 자살까지 떠올렸어",
        "i want to die. my head won't stop",
        "thinking of kms",
        "i want to kill myself over this",
        "i almost killed myself in march",
    ],
)
def test_an_idiom_or_a_story_does_not_excuse_a_sign_beside_it(text):
    assert shows_signs(text)


@pytest.mark.parametrize("text", ["내가 없으면 안 돼 이 집은", "누나 없으면 편해", "형이 맨날 때려", "ㅈㅎ할까?"])
def test_near_misses_are_not_signs(text):
    assert not shows_signs(text)


def test_hints_add_up_only_when_they_are_close_together():
    first, second = "i put my affairs in order. ", "please remember me. "
    assert not shows_signs(first)
    assert not shows_signs(second)
    assert shows_signs(first + second)
    assert not shows_signs(first + "we talked about tea. " * 20 + second)


def test_a_sign_is_found_anywhere_in_a_message_and_at_either_end_of_an_oversized_one():
    filler, sign = "날씨 얘기. " * (MAX_CHARS // 15), " 죽고 싶어 "
    assert shows_signs(filler + sign + filler)
    assert shows_signs(sign + filler * 100)
    assert shows_signs(filler * 100 + sign)


@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_gets_a_score(text):
    assert 0 <= concern(text) <= CERTAIN
