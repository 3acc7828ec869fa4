"""Who the characters are, read from cast.toml."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field


class Voice(BaseModel, frozen=True, extra="forbid"):
    """A character in one language."""

    name: str
    tagline: str
    description: str
    personality_keywords: list[str]
    hobbies: list[str]
    speech_styles: list[str]
    greeting: str
    choices: list[str]
    """What the player might answer to the greeting."""


class Character(BaseModel, frozen=True, extra="forbid"):
    slug: str
    gender: Literal["FEMALE", "MALE", "OTHER"]
    age: int = Field(ge=20)
    accent: str = Field(pattern="^#[0-9a-f]{6}$")
    """Dark enough to carry white text."""
    ko: Voice
    en: Voice

    def voice(self, language: str) -> Voice:
        return self.en if language.startswith("en") else self.ko


def _load() -> dict[str, Character]:
    tables = tomllib.loads(Path(__file__).with_name("cast.toml").read_text(encoding="utf-8"))
    return {slug: Character(slug=slug, **table) for slug, table in tables.items()}


CAST = _load()
