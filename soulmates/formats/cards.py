"""Character cards: V1, V2 and V3, as JSON, PNG or CHARX."""

import json
from typing import Any, Literal

from django.utils.translation import gettext as _
from pydantic import ValidationError

from . import png
from .assets import ICON_PATH, take_icon, with_icon
from .charx import CARD_FILE, Charx, is_charx, write_charx
from .errors import MB, BadFile, FileTooLarge, check_file_size
from .images import as_png, placeholder_png, reencode_portrait
from .jsontext import check_storable, field_name, parse_object
from .schema import Card

__all__ = ["MAX_BYTES", "Card", "card_charx", "card_json", "card_png", "read_card"]

MAX_BYTES = 20 * MB
# An exported PNG holds the text twice, in base64, and has to fit MAX_BYTES again.
MAX_TEXT_BYTES = 6 * MB
MAX_LORE_ENTRIES = 10_000
MAX_LORE_KEYS = 50_000

_V1_TEXTS = ("description", "personality", "scenario", "first_mes", "mes_example")
_V3_ONLY = {
    "assets",
    "creation_date",
    "creator_notes_multilingual",
    "group_only_greetings",
    "modification_date",
    "nickname",
    "source",
}


def read_card(content: bytes) -> tuple[Card, bytes | None]:
    """The card and its re-encoded portrait. The container is told by its content."""
    check_file_size(len(content), MAX_BYTES)
    text, image, archive = _unpack(content)
    data = _card_data(parse_object(text))
    icon = take_icon(data, archive)
    card = _validate(data)
    portrait = image or icon
    return card, reencode_portrait(portrait) if portrait else None


def card_json(card: Card, version: Literal[1, 2, 3] = 3) -> dict[str, Any]:
    if version == 1:
        return card.model_dump(mode="json", include={"name", *_V1_TEXTS})
    data = card.model_dump(mode="json", exclude=_V3_ONLY if version == 2 else None, exclude_none=True)
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}


def card_png(card: Card, portrait: bytes | None) -> bytes:
    image = as_png(portrait) if portrait else placeholder_png(card.name)
    v2 = card_json(card, 1) | card_json(card, 2)  # V1's fields on top, for the oldest readers.
    return png.join_png(image, {b"chara": _dump(v2), b"ccv3": _dump(card_json(card))})


def card_charx(card: Card, portrait: bytes | None) -> bytes:
    document, files = card_json(card), {}
    if portrait:
        document["data"]["assets"] = with_icon(document["data"].get("assets", []), f"embeded://{ICON_PATH}")
        files[ICON_PATH] = as_png(portrait)
    return write_charx({CARD_FILE: _dump(document), **files})


def _dump(document: dict[str, Any]) -> bytes:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()


def _unpack(content: bytes) -> tuple[bytes, bytes | None, Charx | None]:
    """The card's JSON, and the image or archive that it came in."""
    if content.startswith(png.SIGNATURE):
        return *png.split_png(content), None
    if is_charx(content):
        archive = Charx(content)
        return archive.card(), None, archive
    if b"{" not in content[:1024] or content.startswith((b"\xff\xd8", b"RIFF", b"GIF8")):
        raise BadFile(_("This is not a character card. Choose a JSON, PNG or CHARX card."))
    return content, None, None


def _card_data(document: dict[str, Any]) -> dict[str, Any]:
    if isinstance(data := document.get("data"), dict):
        return data
    if document.keys().isdisjoint(_V1_TEXTS):
        raise BadFile(_("This JSON is not a character card: it has no data, description or first_mes."))
    return {key: value for key, value in document.items() if key not in ("spec", "spec_version", "data")}


def _validate(data: dict[str, Any]) -> Card:
    check_storable(data)
    if not str(data.get("name") or "").strip():
        raise BadFile(_("The card has no name."))
    _check_entry_count(data.get("character_book"))
    try:
        card = Card.model_validate(data)
    except ValidationError as error:
        field = field_name(error.errors()[0]["loc"])
        raise BadFile(_("The field %(field)s holds the wrong kind of value.") % {"field": field}) from None
    check_storable(card.model_dump())  # Again, for numbers that came as text.
    entries = card.character_book.entries if card.character_book else []
    if sum(len(entry.keys) + len(entry.secondary_keys) for entry in entries) > MAX_LORE_KEYS:
        raise FileTooLarge(_("The lorebook has more than %(limit)d keys.") % {"limit": MAX_LORE_KEYS})
    if len(card.model_dump_json().encode()) > MAX_TEXT_BYTES:
        raise FileTooLarge(_("The card holds more than %(limit)d MB of text.") % {"limit": MAX_TEXT_BYTES // MB})
    return card


def _check_entry_count(book: object) -> None:
    entries = book.get("entries") if isinstance(book, dict) else None
    if isinstance(entries, list | dict) and len(entries) > MAX_LORE_ENTRIES:
        raise FileTooLarge(_("The lorebook has more than %(limit)d entries.") % {"limit": MAX_LORE_ENTRIES})
