import re
from datetime import datetime

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from aifriends.players.models import Player
from chatlog.models import Conversation

register = template.Library()


@register.filter
def highlight(text: str, term: str) -> SafeString:
    """Splits before it escapes, so that a term can't match inside an entity."""
    parts = re.split(f"({re.escape(term)})", text, flags=re.IGNORECASE) if term else [text]
    return SafeString(
        "".join(f"<mark>{escape(part)}</mark>" if n % 2 else escape(part) for n, part in enumerate(parts))
    )


@register.filter
def moment(when: datetime | None) -> str:
    if not when:
        return "–"
    local = timezone.localtime(when)
    return format_html('<time datetime="{}">{}</time>', local.isoformat(timespec="seconds"), f"{local:%Y-%m-%d %H:%M}")


@register.filter
def seconds(milliseconds: int | None) -> str:
    return "–" if milliseconds is None else f"{milliseconds / 1000:.2f} s"


@register.filter
def partner(conversation: Conversation) -> str:
    soulmate = getattr(conversation, "soulmate", None)
    return soulmate.name if soulmate else _("Quick chat")


@register.filter
def player_name(player: Player) -> str:
    return _("Guest %(id)s") % {"id": player.pk.hex[:8]} if player.is_guest else player.username


@register.filter
def player_link(player: Player) -> SafeString:
    return format_html('<a href="{}"><bdi>{}</bdi></a>', reverse("admin:player", args=[player.pk]), player_name(player))
