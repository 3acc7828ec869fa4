"""The file: gzip around lines of JSON. A header, then pages of rows, then a line that marks the end."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal
from uuid import UUID, uuid4

from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.utils import timezone
from django.utils.crypto import salted_hmac
from pydantic import BaseModel

MAX_HEADER_BYTES = 1 << 20
END = b'{"end": true}\n'


class Refused(Exception):
    """Its text names the cause and the way out."""


class Header(BaseModel):
    format: Literal["aifriends-backup"]
    release: str
    id: UUID
    made_at: datetime
    key: str  # tells secret keys apart without revealing them
    migrations: list[str]
    columns: dict[str, list[str]]

    @classmethod
    def now(cls) -> "Header":
        return cls(
            format="aifriends-backup",
            release=version("aifriends"),
            id=uuid4(),
            made_at=timezone.now(),
            key=salted_hmac("aifriends-backup", "", algorithm="sha256").hexdigest(),
            migrations=sorted(map(".".join, MigrationLoader(None).graph.nodes)),
            columns={
                name: [field.attname for field in model._meta.concrete_fields] for name, model in tables().items()
            },
        )


def tables() -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def read_header(path: Path) -> Header:
    with _opened(path) as file:
        return Header.model_validate_json(file.readline(MAX_HEADER_BYTES))


def verify(path: Path) -> Header:
    """Reads the file to its end, where gzip keeps its checksum."""
    header, ours = read_header(path), Header.now()
    if (header.migrations, header.columns) != (ours.migrations, ours.columns):
        if set(header.migrations) < set(ours.migrations):
            raise Refused(f"{path} is from an older release: restore it with {header.release}, and upgrade afterwards.")
        raise Refused(f"{path} is from a newer release or other tables ({header.release}): upgrade first.")
    with _opened(path) as file:
        tail = b""
        while block := file.read(1 << 20):
            tail = (tail + block)[-len(END) :]
        if tail != END:
            raise EOFError
    return header


def read_pages(path: Path) -> Iterator[tuple[str, list[list[Any]]]]:
    with _opened(path) as file:
        file.readline()
        for line in iter(file.readline, END):
            table, rows = json.loads(line)
            yield table, rows


@contextmanager
def _opened(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path) as file:
            yield file
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError):
        raise Refused(f"{path} is damaged, cut off, or not an AI Friends backup.") from None
    except OSError as error:
        raise Refused(f"{path} can't be read: {error.strerror}.") from None
