"""A card in the text chunks of a PNG. Pillow reads those only after decoding the image, and only up to 1 MB."""

import base64
import binascii
import struct
import zlib
from collections.abc import Iterator, Mapping

from django.utils.translation import gettext as _

from .errors import MB, BadFile, FileTooLarge, check_expanded_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
MAX_CHUNKS = 100_000
MAX_CHUNK_BYTES = 20 * MB

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_FRAME_BYTES = 12  # A chunk's length, type and checksum.


def split_png(content: bytes) -> tuple[bytes, bytes]:
    """The card's JSON, and the image without its text chunks."""
    image, texts = [SIGNATURE], {}
    for kind, chunk in _chunks(content):
        if kind in _TEXT_CHUNKS:
            keyword, _separator, body = chunk[8:-4].partition(b"\0")
            texts[keyword.lower()] = kind, body
        else:
            image.append(chunk)
    found = texts.get(b"ccv3") or texts.get(b"chara")
    if not found:
        raise BadFile(_("This image holds no character card. Messengers and editors remove it: use the original file."))
    try:
        # Some writers leave out the padding, and a surplus is ignored.
        return base64.b64decode(_text(*found) + b"==", altchars=b"-_"), b"".join(image)
    except (binascii.Error, zlib.error):
        raise BadFile(_("The character card in this image is damaged.")) from None


def join_png(image: bytes, cards: Mapping[bytes, bytes]) -> bytes:
    """The image with each card's JSON in a text chunk of that keyword."""
    *body, end = (chunk for _kind, chunk in _chunks(image))
    for keyword, card in cards.items():
        chunk = b"tEXt" + keyword + b"\0" + base64.b64encode(card)
        body.append(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))
    return b"".join([SIGNATURE, *body, end])


def _chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = len(SIGNATURE)
    for _count in range(MAX_CHUNKS):
        end = start + _FRAME_BYTES + int.from_bytes(content[start : start + 4])
        if end > len(content):
            raise BadFile(_("The PNG file is cut off."))
        kind = content[start + 4 : start + 8]
        yield kind, content[start:end]
        if kind == b"IEND":
            return
        start = end
    raise FileTooLarge(_("The PNG file has more than %(limit)d chunks.") % {"limit": MAX_CHUNKS})


def _text(kind: bytes, body: bytes) -> bytes:
    if kind == b"tEXt":
        return body
    if kind == b"zTXt":
        return _inflate(body[1:])
    text = body[2:].split(b"\0", 2)[-1]  # After iTXt's flags, language and translated keyword.
    return _inflate(text) if body.startswith(b"\1") else text


def _inflate(packed: bytes) -> bytes:
    text = zlib.decompressobj().decompress(packed, MAX_CHUNK_BYTES + 1)
    check_expanded_size(len(text), MAX_CHUNK_BYTES)
    return text
