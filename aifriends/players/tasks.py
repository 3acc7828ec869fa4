import logging

from celery import shared_task
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from aifriends.players.models import Player

logger = logging.getLogger(__name__)


@shared_task
def send_reset_links(player_ids: list[str], language: str) -> None:
    """One mail to an address, however many accounts share it."""
    links: dict[str, list[tuple[str, str]]] = {}
    for player in Player.objects.filter(pk__in=player_ids, is_active=True).exclude(email="").order_by("date_joined"):
        links.setdefault(player.email.lower(), []).append((player.username, _link(player)))
    with translation.override(language):
        for address, accounts in links.items():
            body = render_to_string("account/reset_mail.txt", {"accounts": accounts})
            try:
                send_mail(_("Reset your AI Friends password"), body, None, [address])
            except OSError as error:  # its message may quote the address
                logger.error("A mail was not sent (%s). Check EMAIL_URL.", type(error).__name__)


def _link(player: Player) -> str:
    """Built on SITE_URL, since whoever asks for the mail chooses the Host header."""
    secrets = [urlsafe_base64_encode(str(player.pk).encode()), default_token_generator.make_token(player)]
    return settings.SITE_URL + reverse("new-password", args=secrets)
