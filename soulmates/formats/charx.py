"""CHARX: a zip of `card.json` and the card's assets. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from .errors import MB, BadFile, FileTooLarge, check_expanded_size

CARD_FILE = "card.json"
MAX_FILES = 10_000
MAX_FILE_BYTES = 20 * MB
MAX_TOTAL_BYTES = 100 * MB

_FILE_RECORD = b"PK\x01\x02"
_END_RECORD = b"PK\x05\x06"


class Charx:
    def __init__(self, content: bytes) -> None:
        # Counted first, because zipfile takes seconds to list a huge directory.
        if content.count(_FILE_RECORD) > MAX_FILES:
            raise FileTooLarge(_("The archive holds more than %(limit)d files.") % {"limit": MAX_FILES})
        with _refusing_damage():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        check_expanded_size(sum(file.file_size for file in self._archive.infolist()), MAX_TOTAL_BYTES)
        # Zipping a folder by hand puts the card one level down.
        cards = [name for name in self._archive.namelist() if PurePosixPath(name).parts[-1:] == (CARD_FILE,)]
        self._folder = min(cards, key=len, default="").removesuffix(CARD_FILE)

    def card(self) -> bytes:
        content = self.read(CARD_FILE)
        if content is None:
            raise BadFile(_("The archive has no card.json."))
        return content

    def read(self, path: str) -> bytes | None:
        try:
            member = self._archive.getinfo(self._folder + path)
        except KeyError:
            return None
        check_expanded_size(member.file_size, MAX_FILE_BYTES)
        # zipfile can't bound the output of the other methods.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadFile(_("The archive uses an unusual compression. Save it as an ordinary zip."))
        with _refusing_damage(), self._archive.open(member) as file:
            return file.read(member.file_size + 1)


def is_charx(content: bytes) -> bool:
    """A zip is known by its end too, because RisuAI puts a cover image in front of it."""
    return content.startswith(b"PK") or _END_RECORD in content[-1024:]


def write_charx(files: Mapping[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return output.getvalue()


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError):
        raise BadFile(_("The archive is damaged or needs a password.")) from None
