import pytest

from soulmates.formats.lorebook import DEFAULT_SCAN_DEPTH, DEFAULT_TOKEN_BUDGET, MAX_TOKEN_BUDGET, fired
from soulmates.formats.schema import Lorebook


def lore(entries, *texts, **options):
    return fired(Lorebook(entries=entries, **options), texts)


def fires(key, text, **options):
    return lore([{"keys": [key], "content": "lore", **options}], text) == ["lore"]


def constant(content, **options):
    return {"content": content, "constant": True, **options}


@pytest.mark.parametrize("use_regex", [False, True])
@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("서울", "서울에서 만나", True),
        ("서울", "나지금서울이야", True),
        ("말", "정말 그래", False),
        ("말", "정말 말을 탔어", True),
        ("AI", "Maine", False),
        ("AI", "Maine has an ai.", True),
        ("AI", "그 AI가 말했어", True),
        ("caf", "café", False),
        ("7", "room 170", False),
        ("東京", "明日東京へ", True),
        ("Dr. Kim (vet)", "ask dr. kim (vet)!", True),
        (" ", "a b", False),
    ],
)
def test_a_key_fires_as_a_word_with_or_without_particles(key, text, expected, use_regex):
    assert fires(key, text, use_regex=use_regex) is expected


def test_letter_case_counts_only_when_asked():
    assert fires("Rose", "Rose", case_sensitive=True)
    assert not fires("Rose", "rose", case_sensitive=True)


def test_constant_entries_always_fire_and_disabled_ones_never():
    assert lore([constant("on"), constant("off", enabled=False), constant(" ")]) == ["on"]
    assert not fires("a", "a", enabled=False)
    assert fired(None, ["a"]) == []


@pytest.mark.parametrize(
    ("logic", "expected"),
    [(None, [False, True, True]), (1, [True, True, False]), (2, [True, False, False]), (3, [False, False, True])],
)
def test_a_selective_entry_also_looks_at_its_secondary_keys(logic, expected):
    options = {"selective": True, "secondary_keys": ["b", "c"], "extensions": {"selectiveLogic": logic}}
    assert [fires("a", text, **options) for text in ("a", "a b", "a b c")] == expected
    assert not fires("a", "b c", **options)


def test_secondary_keys_count_only_when_selective_and_present():
    assert fires("a", "a", secondary_keys=["b"])
    assert fires("a", "a", selective=True, secondary_keys=[])


@pytest.mark.parametrize(("depth", "count"), [(0, 0), (1, 1), (2, 2), (99, 9), (None, DEFAULT_SCAN_DEPTH)])
def test_only_the_last_messages_are_scanned(depth, count):
    texts = list("abcdefghi")
    assert lore([{"keys": [text], "content": text} for text in texts], *texts, scan_depth=depth) == texts[9 - count :]


def test_lower_insertion_order_comes_first_and_lowest_priority_is_dropped_first():
    ranks = {"late": (3, 9), "weak": (1, 1), "soon": (2, 5)}
    entries = [constant(name, insertion_order=order, priority=priority) for name, (order, priority) in ranks.items()]
    assert [lore(entries, token_budget=tokens) for tokens in (3, 2, 1)] == [
        ["weak", "soon", "late"],
        ["soon", "late"],
        ["late"],
    ]


def test_an_entry_larger_than_the_budget_displaces_nothing():
    assert lore([constant("가" * 11, priority=9), constant("나")], token_budget=10) == ["나"]


@pytest.mark.parametrize(("asked", "given"), [(None, DEFAULT_TOKEN_BUDGET), (10**9, MAX_TOKEN_BUDGET)])
def test_the_budget_has_a_default_and_a_ceiling(asked, given):
    assert len("".join(lore([constant("가" * 100)] * 100, token_budget=asked))) == given


def test_decorators_stay_out_of_the_prompt():
    assert lore([constant("@@depth 4\n@@@role system\nlore")]) == ["lore"]


@pytest.mark.parametrize(
    ("key", "expected"),
    [("drag(on|oon)s?", True), ("/DRAGON/i", True), ("/DRAGON/", False), (r"\d{2} d", True), ("(", False)],
)
def test_patterns_fire_only_with_use_regex(key, expected):
    assert fires(key, "12 dragons", use_regex=True) is expected
    assert not fires(key, "12 dragons")


@pytest.mark.parametrize("key", ["(a|aa)+$", "((a{999}){999}){999}", "(?x)a{9 999 999 999}", "((?R))", "(" * 900])
def test_costly_patterns_give_up_and_leave_plain_keys_working(key):
    entries = [{"keys": [key], "content": "slow", "use_regex": True}] * 300 + [{"keys": ["end"], "content": "plain"}]
    assert lore(entries, "a" * 3000 + "! end") == ["plain"]


def test_keys_that_nearly_match_everywhere_give_up_too():
    assert lore([{"keys": ["a"] * 50_000, "content": "slow"}, constant("always")], "a" * 20_000) == ["always"]
