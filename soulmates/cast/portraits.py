"""Portraits: each character's drawing, with the shared face posed for an emotion.

art/SLUG.svg draws a character, and leaves `$face` for art/face.svg, whose own blanks art/emotions.toml fills.
art/SLUG.webp is a browser's screenshot of the neutral portrait, since Pillow can't draw SVG.
"""

import tomllib
from functools import cache
from pathlib import Path
from string import Template

from soulmates.formats.images import as_png

from .characters import CAST

_ART = Path(__file__).with_name("art")
_POSES: dict[str, dict[str, str]] = tomllib.loads((_ART / "emotions.toml").read_text(encoding="utf-8"))

EMOTIONS = tuple(_POSES)


@cache
def portrait_svg(slug: str, emotion: str = "neutral") -> str:
    """A 400 by 480 bust on a transparent background. KeyError for an unknown slug or emotion."""
    face = _template("face").substitute(_POSES["neutral"] | _POSES[emotion])
    return _template(CAST[slug].slug).substitute(face=face)


@cache
def portrait_png(slug: str) -> bytes:
    """The neutral portrait on a backdrop, for a character card. KeyError for an unknown slug."""
    return as_png((_ART / f"{CAST[slug].slug}.webp").read_bytes())


def _template(name: str) -> Template:
    return Template((_ART / f"{name}.svg").read_text(encoding="utf-8"))
