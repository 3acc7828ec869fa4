from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatmemory.recall.dates import periods

TODAY, YEARS = date(2026, 3, 10), range(2025, 2027)


@pytest.mark.parametrize(
    ("text", "first", "days"),
    [
        ("on 7 May, 2024", ["2024-05-07"], 1),
        ("on March 3rd 2025", ["2025-03-03"], 1),
        ("the 3rd of March", ["2025-03-03", "2026-03-03"], 1),
        ("in May 2024", ["2024-05-01"], 31),
        ("back in May", ["2025-05-01", "2026-05-01"], 31),
        ("2024년 5월 7일에", ["2024-05-07"], 1),
        ("12월에", ["2025-12-01", "2026-12-01"], 31),
        ("2024-05-07", ["2024-05-07"], 1),
        ("in 2024", ["2024-01-01"], 365),
        ("어제 뭐 했지", ["2026-03-09"], 1),
        ("3일 전에", ["2026-03-07"], 1),
        ("two weeks ago", ["2026-02-21"], 7),
        ("지난주에", ["2026-02-25"], 12),
    ],
)
def test_a_named_date_becomes_its_days(text, first, days):
    found = periods(text, TODAY, YEARS)
    assert [(str(each.first), (each.last - each.first).days + 1) for each in found] == [(day, days) for day in first]


@pytest.mark.parametrize("text", ["may I ask?", "February 30", "13월 40일", "room 120245", "marching on"])
def test_other_words_and_impossible_dates_name_none(text):
    assert periods(text, TODAY, YEARS) == []


@given(
    st.lists(st.sampled_from(["0", "9", "31", "2099", "월", "일", "년", " ", "-", "may", " ago", "전", "year", "٣"]))
)
def test_no_text_breaks_it(pieces):
    assert all(each.first <= each.last for each in periods("".join(pieces), TODAY, YEARS))
