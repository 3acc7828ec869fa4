"""How one language's rules are put together and applied."""

import re
from collections.abc import Callable, Mapping

CERTAIN = 4  # points: one sign, two hints, or a hint and two traces
_PASSAGE = 240  # characters within which hints add up, so that a long message doesn't collect them by chance


def _entries(block: str) -> list[str]:
    """The patterns of a block, one on each line. `#` starts a comment, and a deeper indent continues a line."""
    lines = (line.strip() for line in block.replace("\n        ", "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


class Language:
    """Blocks of patterns, in which `<name>` is one of the terms and `~` stands for a few other words.

    idioms      are taken out first, so that a real sign in the same message still counts
    signs       are enough alone
    mentions    are enough too, unless the passage is impersonal
    impersonal  words show a story, the news or a trip, and leave a passage a third of its points
    hints       give two points for each entry that matches
    traces      give one
    """

    def __init__(
        self,
        *,
        normalize: Callable[[str], str],
        finish: Callable[[str], str],
        terms: Mapping[str, str],
        idioms: str,
        signs: str,
        mentions: str,
        impersonal: str,
        hints: str,
        traces: str,
    ) -> None:
        def build(*entries: str) -> re.Pattern[str]:
            pattern = re.sub(r"<([a-z]+)>", lambda name: f"(?:{terms[name[1]]})", "|".join(entries))
            return re.compile(finish(pattern.replace("~", terms["~"])))

        self._normalize = normalize
        self._idioms, self._signs, self._impersonal = (build(*_entries(block)) for block in (idioms, signs, impersonal))
        worth = {mentions: CERTAIN, hints: 2, traces: 1}
        self._clues = [(build(entry), points) for block, points in worth.items() for entry in _entries(block)]

    def points(self, text: str) -> int:
        plain = self._idioms.sub("|", self._normalize(text))
        if self._signs.search(plain):
            return CERTAIN
        starts = range(0, max(1, len(plain) - _PASSAGE // 2), _PASSAGE // 2)
        return max(self._weigh(plain[start : start + _PASSAGE]) for start in starts)

    def _weigh(self, passage: str) -> int:
        points = sum(worth for clue, worth in self._clues if clue.search(passage))
        if points and self._impersonal.search(passage):
            points //= 3
        return min(points, CERTAIN)
