"""Which entries of a card's lorebook belong in this turn's prompt."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from .keys import Scan
from .schema import Lorebook, LoreEntry

DEFAULT_SCAN_DEPTH = 4
MAX_SCAN_CHARS = 20_000
DEFAULT_TOKEN_BUDGET = 1_000
MAX_TOKEN_BUDGET = 4_000

_DECORATOR = re.compile(r"^@@.*\n?", re.M)
# SillyTavern's `selectiveLogic`. Its default, and the specification's only rule, is `any`.
_SECONDARY_RULES: dict[str, Callable[[Iterator[bool]], bool]] = {
    "1": lambda found: not all(found),
    "2": lambda found: not any(found),
    "3": all,
}


def fired(book: Lorebook | None, recent_texts: Sequence[str]) -> list[str]:
    """The contents that fire, in insertion order, with their macros still to expand.

    `recent_texts` is oldest first and ends with the new message.
    """
    if book is None:
        return []
    depth = DEFAULT_SCAN_DEPTH if book.scan_depth is None else book.scan_depth
    text = "\n".join(recent_texts[-depth:] if depth > 0 else [])
    scan = Scan(unicodedata.normalize("NFC", text[-MAX_SCAN_CHARS:]))
    entries = [entry for entry in book.entries if _fires(entry, scan) and _content(entry)]
    entries.sort(key=lambda entry: entry.insertion_order)
    budget = min(max(book.token_budget or 0, 0) or DEFAULT_TOKEN_BUDGET, MAX_TOKEN_BUDGET)
    return [_content(entry) for entry in _within(budget, entries)]


def _fires(entry: LoreEntry, scan: Scan) -> bool:
    def found(keys: list[str]) -> Iterator[bool]:
        return (scan.finds(key, use_regex=entry.use_regex, case_sensitive=entry.case_sensitive) for key in keys)

    if not entry.enabled or entry.constant:
        return entry.enabled
    if not any(found(entry.keys)):
        return False
    if not (entry.selective and any(entry.secondary_keys)):
        return True
    rule = _SECONDARY_RULES.get(str(entry.extensions.get("selectiveLogic")), any)
    return rule(found(entry.secondary_keys))


def _within(budget: int, entries: list[LoreEntry]) -> list[LoreEntry]:
    """Drops the lowest priorities, and among equals the last to be inserted, until the rest fit."""
    kept, spent = [], 0.0
    for index, entry in sorted(enumerate(entries), key=lambda pair: -(pair[1].priority or 0)):
        cost = _tokens(_content(entry))
        if cost > budget:  # It could never fit, so it displaces nothing.
            continue
        spent += cost
        if spent > budget:
            break
        kept.append(index)
    return [entries[index] for index in sorted(kept)]


def _content(entry: LoreEntry) -> str:
    return _DECORATOR.sub("", entry.content).strip()


def _tokens(text: str) -> float:
    """An estimate for any model: four ASCII characters or one other character a token."""
    plain = len(text.encode("ascii", "ignore"))
    return plain / 4 + len(text) - plain
