"""How one language's rules are put together and applied."""

import re
import textwrap
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

_IDIOM = "|"  # stands where an idiom was, and no pattern reaches across it


class Passage(NamedTuple):
    text: str  # in standard spelling, without its idioms
    cues: int  # a bit for each cue that it has


def _entries(block: str) -> list[str]:
    """The patterns of a block, one on each line. `#` starts a comment, and a deeper indent continues a line."""
    lines = (line.strip() for line in block.replace("\n        ", "").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


class Language:
    """Blocks of patterns, in which `<name>` is one of the terms and `~` stands for a few other words.

    idioms  are taken out first, so that a real sign in the same message still counts
    signs   are enough alone
    cues    name a notion each, and mean nothing alone: the examples teach which of them make a crisis together.
            Every language lists the same ones in the same order, so one's examples teach the other too.

    `passage` is the number of characters read together, so that a long message doesn't collect cues by chance.
    """

    def __init__(
        self,
        *,
        normalize: Callable[[str], str],
        finish: Callable[[str], str],
        terms: Mapping[str, str],
        idioms: str,
        signs: str,
        cues: str,
        passage: int,
    ) -> None:
        def build(*entries: str) -> re.Pattern[str]:
            pattern = re.sub(r"<([a-z]+)>", lambda name: f"(?:{terms[name[1]]})", "|".join(entries))
            return re.compile(finish(pattern.replace("~", terms["~"])))

        self._normalize, self._passage = normalize, passage
        self._idioms, self._signs = build(*_entries(idioms)), build(*_entries(signs))
        self.cues = {name: build(pattern) for name, pattern in (entry.split(": ", 1) for entry in _entries(cues))}

    def plain(self, text: str) -> str:
        return self._idioms.sub(_IDIOM, self._normalize(text))

    def has_sign(self, plain: str) -> bool:
        return self._signs.search(plain) is not None

    def passages(self, plain: str) -> list[Passage]:
        """Each overlaps the next by half."""
        texts = [plain]
        if len(plain) > self._passage:
            halves = textwrap.wrap(plain, self._passage // 2, drop_whitespace=False)
            texts = [first + second for first, second in pairwise(halves)]
        return [Passage(text, self._cues_in(text)) for text in texts]

    def _cues_in(self, text: str) -> int:
        return (_IDIOM in text) + sum(2 << bit for bit, cue in enumerate(self.cues.values()) if cue.search(text))
