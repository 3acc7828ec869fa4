import io
import json
import unicodedata
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulmates.formats import history
from soulmates.formats.errors import BadFile, FileTooLarge
from soulmates.formats.history import MAX_BYTES, Line, read_history, write_history

SEOUL = ZoneInfo("Asia/Seoul")
HEADER = {"user_name": "You", "character_name": "소라", "create_date": "2024-7-12@01h31m37s", "chat_metadata": {}}


def row(text="hi", **fields):
    return {"name": "You", "is_user": True, "mes": text, "send_date": "2024-06-19T05:20:00Z"} | fields


def jsonl(*rows):
    return b"".join(json.dumps(row).encode() + b"\n" for row in rows)


def read(content):
    return read_history(io.BytesIO(content), SEOUL)


def test_messages_come_in_file_order_without_header_system_lines_or_other_swipes():
    lines = read(
        jsonl(
            HEADER,
            row("chosen", is_user=False, swipes=["other", "chosen"], extra={"api": "x"}),
            row("again", is_user=False, is_system=False),
            row("note", is_system=True),
            row(" \n"),
            row("earlier date", send_date="2020-01-01T00:00:00Z"),
        )
    )
    assert [(line.is_user, line.text) for line in lines] == [
        (False, "chosen"),
        (False, "again"),
        (True, "earlier date"),
    ]


@pytest.mark.parametrize(
    ("date", "in_seoul"),
    [
        ("2024-06-19T05:20:00.000Z", "2024-06-19T14:20"),
        ("2024-06-19T01:20:00-04:00", "2024-06-19T14:20"),
        ("2024-06-19T14:20:00", "2024-06-19T14:20"),
        (1718774400123, "2024-06-19T14:20:00.123"),
        ("1718774400000", "2024-06-19T14:20"),
        (1718774400, "2024-06-19T14:20"),
        ("June 19, 2023 2:20pm", "2023-06-19T14:20"),
        ("June 19, 2023 12:05am", "2023-06-19T00:05"),
        ("Sep 1, 2023, 12:05\u202fPM", "2023-09-01T12:05"),
        ("2024-07-12@01h31m37s123ms", "2024-07-12T01:31:37.123"),
        ("2024-7-12@01h31m37s", "2024-07-12T01:31:37"),
        ("2024-6-5 @14h 56m 50s 682ms", "2024-06-05T14:56:50.682"),
        ("2024-6-5 @14h 56m 0s 5ms", "2024-06-05T14:56:00.005"),
    ],
)
def test_each_way_of_writing_a_date(date, in_seoul):
    assert read(jsonl(row(send_date=date)))[0].said_at == datetime.fromisoformat(in_seoul).replace(tzinfo=SEOUL)


def test_an_undated_message_takes_its_neighbours_date():
    dates = [None, "2024-01-01T00:00Z", "", "2024-02-01T00:00Z", None]
    lines = read(jsonl(*(row(send_date=date) for date in dates)))
    assert [line.said_at.month for line in lines] == [1, 1, 1, 2, 2]
    assert read(b'{"is_user": true, "mes": "hi"}') == [Line(True, "hi", None)]


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b"\n\n \n"])
def test_a_bom_line_endings_and_blank_lines_change_nothing(ending):
    clean = jsonl(HEADER, row("one"), row("two"))
    assert read(b"\xef\xbb\xbf" + clean.replace(b"\n", ending)) == read(clean)
    assert read(clean.rstrip()) == read(clean)


def test_files_joined_end_to_end_are_one_history():
    assert len(read((b"\xef\xbb\xbf" + jsonl(HEADER, row())) * 2)) == 2


def test_text_is_composed_and_unicode_line_breaks_stay_inside_it():
    text = "안녕\u2028하세요\x85💩"
    content = json.dumps(row(unicodedata.normalize("NFD", text)), ensure_ascii=False).encode()
    assert [line.text for line in read(content)] == [text]


BROKEN = {
    "syntax": (b'{"mes": "secret', "broken"),
    "list": (b"[1]", "object"),
    "encoding": ('{"mes": "secret 안녕"}'.encode("cp949"), "UTF-8"),
    "nesting": (b"[" * 100_000, "nested"),
    "digits": (b'{"mes": ' + b"9" * 5000 + b"}", "broken"),
    "no text": (b'{"is_user": true}', "mes"),
    "number for text": (jsonl(row(7)), "mes"),
    "no speaker": (b'{"mes": "secret"}', "is_user"),
    "nul": (jsonl(row("secret\0")), "NUL"),
    "surrogate": (jsonl(row("secret\ud83d")), "half of a character"),
    "marks": (jsonl(row("secret" + "\u0301\u0316" * 101)), "combining marks"),
    **{
        f"date {date}": (jsonl(row(send_date=date)), "send_date")
        for date in ("secret", "01/02/2024", "2024-13-1@1h1m1s", "0001-01-01", "9999-12-31", 10**19, float("nan"), [1])
    },
}


@pytest.mark.parametrize(("line", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_line_is_named_with_its_cause_and_is_not_quoted(line, cause):
    with pytest.raises(BadFile, match=f"^Line 3: .*{cause}") as refusal:
        read(jsonl(row()) + b"\r\n" + line)
    assert "secret" not in str(refusal.value)


def test_an_empty_file_is_refused_but_an_empty_chat_is_not():
    assert read(jsonl(HEADER)) == []
    with pytest.raises(BadFile, match="empty"):
        read(b"\xef\xbb\xbf\r\n")


def test_too_many_bytes_or_lines_are_refused(monkeypatch):
    with pytest.raises(FileTooLarge, match="50 MB"):
        read(bytes(MAX_BYTES + 1))
    monkeypatch.setattr(history, "MAX_LINES", 2)
    assert len(read(jsonl(row(), row()))) == 2
    with pytest.raises(FileTooLarge, match="2 lines"):
        read(jsonl(row(), row(), row()))


texts = st.text(st.characters(codec="utf-8", min_codepoint=1)).map(lambda text: unicodedata.normalize("NFC", text))
moments = st.datetimes(timezones=st.just(UTC)).map(lambda moment: moment.replace(year=2024))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.builds(Line, st.booleans(), texts.map(str.strip).filter(bool), moments)))
def test_what_is_written_reads_back_the_same(lines):
    assert read(b"".join(write_history(lines, user_name='"나"\n', character_name="소라"))) == lines
