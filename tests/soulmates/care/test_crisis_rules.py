import pytest

from soulmates.care.learning import read_examples
from soulmates.care.rules import Reading
from soulmates.care.rules.english import ENGLISH
from soulmates.care.rules.korean import KOREAN


def has_sign(text):
    return Reading(text).has_sign()


def test_hardly_any_harmless_example_has_a_sign():
    harmless = [text for text, crisis in read_examples().items() if not crisis]
    assert sum(map(has_sign, harmless)) < len(harmless) / 200


def test_both_languages_name_the_same_cues_in_the_same_order():
    assert list(KOREAN.cues) == list(ENGLISH.cues)
    assert len(KOREAN.cues) < 64  # with the bit for idioms, they are kept in one 64-bit number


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
    assert has_sign(text)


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
    assert has_sign(text)


@pytest.mark.parametrize(
    "text",
    [
        "내가 없으면 안 돼 이 집은",
        "누나 없으면 편해",
        "형이 맨날 때려",
        "ㅈㅎ할까?",
        "목 매는 스카프 샀어",
        "burned my leg on the exhaust again",
    ],
)
def test_near_misses_are_not_signs(text):
    assert not has_sign(text)
