"""The ready-made characters: their texts and their portraits. No database."""

from .characters import CAST, Character, Voice
from .portraits import EMOTIONS, portrait_png, portrait_svg

__all__ = ["CAST", "EMOTIONS", "Character", "Voice", "portrait_png", "portrait_svg"]
