import base64
import gzip
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

from aifriends.privacy import batches, ledger
from aifriends.privacy.backups import archive
from soulmates.models import ImportedCard, Portrait

PAGE_ROWS = 1000
LARGE_ROWS = (ImportedCard, Portrait)  # megabytes each
SNAPSHOT = {
    "sqlite": ["SAVEPOINT snapshot"],  # a transaction that, unlike BEGIN here, keeps no writer waiting
    "mysql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY"],
}


def save(path: Path) -> int:
    """Returns the number of rows. An earlier backup at `path` is replaced only by a whole one."""
    _require_replaceable(path)
    header = archive.Header.now()
    ledger.bury("backup", [header.id])
    ledger.copy_missing()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with draft.open("wb") as raw:
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=raw) as file:
                rows = _write(file, header)
            raw.flush()
            os.fsync(raw.fileno())
        draft.replace(path)
    return rows


def _require_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            archive.read_header(path)
        except archive.Refused:
            raise archive.Refused(f"{path} exists and is not a backup. Choose another name.") from None


def _write(file: gzip.GzipFile, header: archive.Header) -> int:
    count = 0
    file.write(header.model_dump_json().encode() + b"\n")
    with _snapshot():
        for table, model in archive.tables().items():
            rows = model._base_manager.values(*header.columns[table])
            for page in batches.pages(rows, model._meta.pk.attname, 2 if model in LARGE_ROWS else PAGE_ROWS):
                line = json.dumps([table, [list(row.values()) for row in page]], ensure_ascii=False, default=_as_text)
                file.write(line.encode(errors="backslashreplace") + b"\n")
                count += len(page)
    file.write(archive.END)
    return count


def _as_text(value: object) -> str:
    """In the forms that a field's `to_python` reads. Django's own encoder would drop microseconds."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


@contextmanager
def _snapshot() -> Iterator[None]:
    with connection.cursor() as cursor:
        for statement in SNAPSHOT[connection.vendor]:
            cursor.execute(statement)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
