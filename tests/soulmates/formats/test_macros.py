import pytest

from soulmates.formats.macros import MAX_CHARS, expand


def filled(text, **options):
    return expand(text, **{"char": "소라", "user": "지우"} | options)


def outcomes(text):
    return {filled(text, seed=str(seed)) for seed in range(100)}


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("{{char}} {{Char}} {{ CHAR }} <BOT> <bot> <char>", "소라 소라 소라 소라 소라 소라"),
        ("{{user}}와 {{USER}} <USER> <User>", "지우와 지우 지우 지우"),
        ("{{Original}} Be brief.", "Be kind. Be brief."),
        ("a<START>b<start>c", "a\nb\nc"),
        ("a{{// for {{user}}\nonly}}{{comment: x}}{{hidden_key:y}}b", "ab"),
        ("{{reverse:abc}}", "cba"),
        ("{{{user}}}", "{지우}"),
    ],
)
def test_macros_are_filled_in_any_letter_case(text, result):
    assert filled(text, original="Be kind.") == result


@pytest.mark.parametrize("text", ["{{ 7*7 }} {,} {% x %}", "{{weather}} <b>", "{{roll:0}} {{roll:999d6}}", "{{char"])
def test_what_is_no_macro_stays(text):
    assert filled(text) == text


@pytest.mark.parametrize("nickname", ["{{char}}", "<BOT>", r"\1\g<0>", "a,b", "{{roll:6}}"])
def test_a_nickname_stays_text(nickname):
    assert filled("{{user}} {{random:{{user}}}}", user=nickname) == f"{nickname} {nickname}"


@pytest.mark.parametrize(
    ("text", "possible"),
    [
        ("{{random:a, b,{{char}}}}", {"a", "b", "소라"}),
        (r"{{pick:a\,b,c}}", {"a,b", "c"}),
        ("{{Random::a,b::c}}", {"a,b", "c"}),
        ("{{roll:3}}", {"1", "2", "3"}),
        ("{{roll:D2}}", {"1", "2"}),
        ("{{roll 2d2+10}}", {"12", "13", "14"}),
    ],
)
def test_chance_covers_every_option_across_seeds(text, possible):
    assert outcomes(text) == possible


def test_one_seed_always_gives_one_result_but_each_macro_its_own():
    text = "{{roll:1000000}} {{roll:1000000}}"
    assert filled(text, seed="7") == filled(text, seed="7")
    assert len(set(filled(text, seed="7").split())) == 2


@pytest.mark.parametrize("text", ["{{original}}" * 10_000, "{{" * 200_000, "{{a" + "{{b}}" * 50_000], ids=len)
def test_the_result_is_bounded(text):
    assert len(filled(text, original="x" * 50_000)) == MAX_CHARS
