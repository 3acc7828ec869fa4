import base64
import contextlib
import json
import unicodedata
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from soulmates.formats.cards import MAX_BYTES, Card, card_charx, card_json, card_png, read_card
from soulmates.formats.errors import MB, BadFile, FileTooLarge

from .samples import FIELDS, archive, chunk, document, image, opened, png, png_claiming, text_chunk

ENCODED = base64.b64encode(document())
CONTAINERS = {
    "v1": json.dumps(FIELDS).encode(),
    "v2": document(2),
    "v3 relabelled": document(3),
    "bom and crlf": b"\xef\xbb\xbf\r\n" + document().replace(b", ", b",\r\n").replace(b",\r\n{{", b", {{"),
    "padded name": document(name=" 소라\n"),
    "decomposed": document(name=unicodedata.normalize("NFD", FIELDS["name"])),
    "png before pixels": png(before=text_chunk(b"chara", document())),
    "png after pixels": png(after=text_chunk(b"ccv3", document(3))),
    "png in capitals": png(after=text_chunk(b"Chara", document())),
    "png compressed": png(after=chunk(b"zTXt", b"chara\0\0" + zlib.compress(ENCODED))),
    "png international": png(after=chunk(b"iTXt", b"chara\0\0\0en\0\0" + ENCODED.rstrip(b"="))),
    "charx": archive({"card.json": document(3)}),
    "charx in a folder": archive({"sora/card.json": document(3)}),
    "charx behind a cover": image("JPEG") + archive({"card.json": document(3)}),
}
RICH = document(
    3,
    nickname="솔",
    creator_notes="notes",
    alternate_greetings=["또 왔네"],
    extensions={"x": {"y": [1, None, 2.5]}},
    creation_date=1718774400,
    unheard_of={"a": 1},
    character_book={"name": "Town", "entries": [{"keys": ["시계"], "content": "탑", "id": 7, "extensions": {"z": 1}}]},
)


def icon(uri, name="main"):
    return {"type": "icon", "uri": uri, "name": name, "ext": "png"}


@pytest.mark.parametrize("content", CONTAINERS.values(), ids=CONTAINERS)
def test_every_version_and_container_gives_the_same_card(content):
    assert read_card(content)[0] == Card(**FIELDS)


@pytest.mark.parametrize("order", [1, -1])
def test_ccv3_wins_wherever_it_stands(order):
    chunks = [text_chunk(b"chara", document(name="old")), text_chunk(b"CCv3", document(3, name="new"))]
    assert read_card(png(*chunks[::order]))[0].name == "new"


def test_nulls_and_loose_types_are_taken_as_meant():
    book = {"scan_depth": "", "entries": {"0": {"keys": "a, b", "enabled": None, "insertion_order": "3"}, "1": None}}
    loose = {"description": None, "tags": "x, y", "character_version": 2, "extensions": [], "character_book": book}
    card, _ = read_card(document(alternate_greetings=["hi", None], **loose))
    assert (card.description, card.tags, card.character_version) == ("", ["x", "y"], "2")
    assert (card.extensions, card.alternate_greetings) == ({}, ["hi"])
    [entry] = card.character_book.entries
    assert (entry.keys, entry.enabled, entry.insertion_order) == (["a", "b"], True, 3)


def test_the_image_of_a_png_becomes_the_portrait_without_the_card():
    _, portrait = read_card(CONTAINERS["png before pixels"])
    assert (opened(portrait).format, opened(portrait).size) == ("WEBP", (40, 60))
    assert b"chara" not in portrait


def test_the_main_icon_of_a_charx_becomes_the_portrait():
    assets = [icon("embeded://b.png", "other"), icon("embeded://a.png")]
    card, portrait = read_card(archive({"card.json": document(3, assets=assets), "a.png": image(size=(7, 9))}))
    assert opened(portrait).size == (7, 9)
    assert "assets" not in card_json(card)["data"]


def test_an_inline_icon_is_used_and_a_linked_one_only_kept():
    inline = icon("data:image/png;base64," + base64.b64encode(image()).decode())
    assert opened(read_card(document(3, assets=[inline]))[1]).size == (40, 60)
    links = [icon("https://example.invalid/a.png")]
    card, portrait = read_card(document(3, assets=links))
    assert (portrait, card_json(card)["data"]["assets"]) == (None, links)


@pytest.mark.parametrize("export", [card_png, card_charx, lambda card, _: json.dumps(card_json(card)).encode()])
def test_a_card_survives_storage_and_export_with_what_is_unknown(export):
    card, _ = read_card(RICH)
    stored = Card.model_validate(card.model_dump(mode="json"))
    again, _ = read_card(export(stored, image("WEBP")))
    assert again == card
    data = card_json(again)["data"]
    assert (data["extensions"], data["unheard_of"]) == ({"x": {"y": [1, None, 2.5]}}, {"a": 1})
    assert data["character_book"]["entries"][0].items() >= {"id": 7, "extensions": {"z": 1}}.items()


@pytest.mark.parametrize("export", [card_png, card_charx])
def test_the_portrait_survives_export(export):
    assert opened(read_card(export(Card(name="a"), image("WEBP", (30, 50))))[1]).size == (30, 50)


def test_an_exported_png_serves_readers_of_each_version():
    exported = opened(card_png(read_card(RICH)[0], None))
    old, new = (json.loads(base64.b64decode(exported.text[keyword])) for keyword in ("chara", "ccv3"))
    assert old.items() >= (FIELDS | {"spec": "chara_card_v2", "spec_version": "2.0"}).items()
    assert "nickname" not in old["data"]
    assert (new["spec"], new["spec_version"], new["data"]["nickname"]) == ("chara_card_v3", "3.0", "솔")
    assert exported.size == (400, 600)


REFUSED = {
    "empty": (b"", "not a character card"),
    "photo": (image("JPEG"), "not a character card"),
    "other json": (b'{"name": "left-pad"}', "not a character card"),
    "list": (b"[{}]", "object"),
    "syntax": (document()[:-1], "broken at character"),
    "no name": (document(name=" "), "no name"),
    "plain png": (png(), "holds no character card"),
    "cut png": (png()[:50], "cut off"),
    "bad base64": (png(chunk(b"tEXt", b"chara\0a")), "damaged"),
    "cut zip": (CONTAINERS["charx"][:60], "damaged"),
    "other zip": (archive({"a.txt": ""}), "no card.json"),
    "bzip2": (archive({"card.json": document()}, zipfile.ZIP_BZIP2), "compression"),
    "type": (document(character_book={"entries": [{"content": {"a": 1}}]}), "character_book.entries.0.content"),
    "nan": (document(extensions={"x": float("nan")}), "extensions.x"),
    "huge number": (document(character_book={"scan_depth": "9" * 400}), "scan_depth"),
    "surrogate": (document(extensions={"\ud83d": 1}), "half of a character"),
    "nul": (document(first_mes="a\0"), "first_mes"),
    "deep": (document(extensions={"x": json.loads("[" * 70 + "]" * 70)}), "nested"),
    "very deep": (b'{"a":' * 100_000, "nested"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(BadFile, match=cause) as refusal:
        read_card(content)
    assert not isinstance(refusal.value, FileTooLarge)


TOO_LARGE = {
    "larger than the limit of 20 MB": lambda: bytes(MAX_BYTES + 1),
    "unpacks to more than the limit of 20 MB": lambda: archive({"card.json": bytes(21 * MB)}),
    "100 MB": lambda: archive({"card.json": document()} | dict.fromkeys("abcdef", bytes(17 * MB))),
    "10000 files": lambda: archive(dict.fromkeys(map(str, range(10_001)), ""), zipfile.ZIP_STORED),
    "unpacks": lambda: png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(bytes(21 * MB)))),
    "chunks": lambda: png(chunk(b"tEXt", b"") * 100_000),
    "megapixels": lambda: png_claiming(8000, 8000)[:-12] + text_chunk(b"chara", document()) + png()[-12:],
    "values": lambda: document(extensions={"x": [0] * 1_000_000}),
    "6 MB of text": lambda: document(description="a" * 6 * MB),
    "entries": lambda: document(character_book={"entries": [{}] * 10_001}),
    "keys": lambda: document(character_book={"entries": [{"keys": "a," * 50_001}]}),
}


@pytest.mark.parametrize("limit", TOO_LARGE)
def test_each_limit_is_stated(limit):
    with pytest.raises(FileTooLarge, match=limit):
        read_card(TOO_LARGE[limit]())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(CONTAINERS)), st.integers(0, 5000), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_is_refused_or_gives_a_card_that_can_be_stored(container, position, noise):
    content = bytearray(CONTAINERS[container])
    position %= len(content)
    content[position : position + len(noise)] = noise
    with contextlib.suppress(BadFile):
        card, _ = read_card(bytes(content))
        assert Card.model_validate_json(card.model_dump_json()) == card
