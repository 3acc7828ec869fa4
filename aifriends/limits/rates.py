"""How often a player and an address may do what. docs/accounts.md shows the table."""

import math
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from aifriends.limits.buckets import Bucket, Rate, take
from aifriends.players.models import Player
from soulmates.errors import GameError

NEW_FOR = timedelta(days=1)
SEEN_KEY = Rate(burst=1, per_hour=4)  # while it is empty, a request with that Idempotency-Key is a repeat


@dataclass(frozen=True)
class Limit:
    address: Rate
    player: Rate | None = None
    # Shared by an address's new players instead, so that a script that makes guests can't crowd its neighbours out.
    newcomers: Rate | None = None


LIMITS = {
    "turn": Limit(player=Rate(60, 720), newcomers=Rate(150, 3600), address=Rate(600, 36_000)),
    "repeat": Limit(player=Rate(100, 720), newcomers=Rate(150, 3600), address=Rate(600, 36_000)),
    "guest": Limit(address=Rate(60, 360)),
    "upload": Limit(player=Rate(60, 120), address=Rate(200, 600)),
    "rebuild": Limit(player=Rate(30, 60), address=Rate(100, 300)),
    "export": Limit(player=Rate(60, 120), address=Rate(200, 600)),
    "report": Limit(player=Rate(30, 60), address=Rate(100, 300)),
    "change": Limit(player=Rate(200, 3600), address=Rate(1000, 36_000)),
    "read": Limit(player=Rate(1000, 36_000), address=Rate(5000, 360_000)),
}


class RateLimited(GameError):
    status_code, default_code = 429, "RATE_LIMITED"

    def __init__(self, seconds: float) -> None:
        self.wait = math.ceil(seconds)
        super().__init__(_("That was a lot at once. Please try again in %(seconds)d s.") % {"seconds": self.wait})


def charge(request: HttpRequest, scope: str) -> None:
    """Counts the request, or raises RateLimited. A refused request costs nothing."""
    if not settings.RATE_LIMITS:
        return
    buckets = _buckets(request, scope)
    if scope == "turn" and (key := request.headers.get("Idempotency-Key")):
        seen, *waits = take([SEEN_KEY.of(request.user.pk, key), *buckets])
        if seen:
            waits = take(_buckets(request, "repeat"))
    else:
        waits = take(buckets)
    if any(waits):
        raise RateLimited(max(waits))


def forget(player: Player) -> None:
    """Fills the player's buckets, which deletes them. Those of an address expire by themselves within the hour."""
    own = [limit.player.of(scope, player.pk) for scope, limit in LIMITS.items() if limit.player]
    take(own, -max(bucket.size for bucket in own))


def address(request: HttpRequest) -> str:
    """The server has already resolved it through trusted proxies. An IPv6 subscriber holds a whole /64."""
    try:
        client = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return "unknown"
    if isinstance(client, IPv6Address):
        return str(client.ipv4_mapped or ip_network((int(client), 64), strict=False))
    return str(client)


def _buckets(request: HttpRequest, scope: str) -> list[Bucket]:
    limit, player = LIMITS[scope], request.user
    if not (limit.player and isinstance(player, Player)):
        return [limit.address.of(scope, address(request))]
    is_new = timezone.now() - player.date_joined < NEW_FOR
    shared = limit.newcomers if is_new and limit.newcomers else limit.address
    return [limit.player.of(scope, player.pk), shared.of(scope, address(request))]
