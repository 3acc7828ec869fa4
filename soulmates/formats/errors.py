"""Refusals of an uploaded file. Their messages are for the player and never quote a chat or a card's text."""

from django.utils.translation import gettext as _

MB = 1024 * 1024


class BadFile(ValueError):
    """The file is damaged, or is not what it should be."""


class FileTooLarge(BadFile):
    """The file, or what it expands to, is over a limit."""


def check_file_size(size: int, limit: int) -> None:
    if size > limit:
        raise FileTooLarge(_("The file is larger than the limit of %(limit)d MB.") % {"limit": limit // MB})


def check_expanded_size(size: int, limit: int) -> None:
    if size > limit:
        raise FileTooLarge(_("The file unpacks to more than the limit of %(limit)d MB.") % {"limit": limit // MB})
