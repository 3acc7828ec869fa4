"""A V3 card's assets. Only the main icon is used, and a URL is never fetched."""

import base64
from typing import Any

from django.utils.translation import gettext as _

from .charx import Charx
from .errors import BadFile

ICON_PATH = "assets/icon/images/main.png"

_EMBEDDED = ("embeded://", "embedded://")  # The first is the specification's spelling.
_IN_THE_FILE = (*_EMBEDDED, "data:", "__asset:", "ccdefault:")


def take_icon(data: dict[str, Any], archive: Charx | None) -> bytes | None:
    """The main icon. Assets that live in the uploaded file leave `data`, since the file is not kept."""
    listed = data.pop("assets", None)
    assets = [asset for asset in listed if isinstance(asset, dict)] if isinstance(listed, list) else []
    if links := [asset for asset in assets if not _uri(asset).startswith(_IN_THE_FILE)]:
        data["assets"] = links
    icons = [asset for asset in assets if asset.get("type") == "icon"]
    main = min(icons, key=lambda icon: icon.get("name") != "main", default=None)
    return _read(_uri(main), archive) if main else None


def with_icon(assets: list[dict[str, Any]], uri: str) -> list[dict[str, Any]]:
    """The assets with `uri` as their one main icon."""
    others = [asset for asset in assets if (asset.get("type"), asset.get("name")) != ("icon", "main")]
    return [{"type": "icon", "uri": uri, "name": "main", "ext": "png"}, *others]


def _uri(asset: dict[str, Any]) -> str:
    return str(asset.get("uri"))


def _read(uri: str, archive: Charx | None) -> bytes | None:
    if archive and uri.startswith(_EMBEDDED):
        return archive.read(uri.partition("://")[2])
    if not uri.startswith("data:"):
        return None
    try:
        return base64.b64decode(uri.partition(",")[2] + "==")
    except ValueError:
        raise BadFile(_("The icon in the field assets is damaged.")) from None
