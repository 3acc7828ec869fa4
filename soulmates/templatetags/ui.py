import tomllib
from pathlib import Path
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from soulmates import relationship
from soulmates.cast import CAST
from soulmates.models import Soulmate
from soulmates.pages.particles import with_name

ICONS = tomllib.loads(Path(__file__).with_name("icons.toml").read_text(encoding="utf-8"))

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{}</svg>', mark_safe(ICONS[name]))


@register.filter
def named(sentence: str, name: str) -> str:
    """Gives a plain string, which the template then escapes, name and all."""
    return with_name(str(sentence), name)


@register.filter
def tone(soulmate: Soulmate) -> str:
    """The class for its colour: that of its portrait, or else one of the cast's by turns."""
    slug = soulmate.character_image_id
    return f"tone-{slug if slug in CAST else list(CAST)[soulmate.pk % len(CAST)]}"


@register.simple_tag
def portrait(soulmate: Soulmate) -> str:
    if soulmate.portrait_version:
        url = reverse("portrait", args=[soulmate.pk], query={"v": soulmate.portrait_version})
        return format_html('<img class="photo" src="{}" alt="">', url)
    if soulmate.character_image_id in CAST:
        return drawing(soulmate.character_image_id)
    return format_html('<span class="initial" aria-hidden="true">{}</span>', soulmate.name[:1])


@register.simple_tag
def drawing(slug: str, emotion: str = "neutral") -> str:
    url = reverse("cast-portrait", args=[slug, emotion])
    return format_html('<img class="drawing" src="{}" alt="" width="400" height="480">', url)


@register.inclusion_tag("parts/meter.html")
def meter(soulmate: Soulmate) -> dict[str, Any]:
    points = relationship.POINTS_A_LEVEL
    return {"soulmate": soulmate, "points": points, "gained": soulmate.affection_score - (soulmate.level - 1) * points}
