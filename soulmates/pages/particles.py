"""Puts a name into a sentence, with the Korean particle that agrees with it: `{name}[이/가]` gives 하루가, 민준이."""

import re
import unicodedata

_SLOT = re.compile(r"\{name\}(?:\[(\w*)/(\w*)\])?")
_LAST_WORD = re.compile(r"(?:[가-힣]|[0-9]|[A-Za-z]+)$")
# How endings are usually read in Korean: Jack is 잭 and Jane 제인, but Mark is 마크. Capitals are spelt out.
_READ_WITH_L = re.compile(r"(?:[178LR]|l|[aiouybcdgkptl]le)$")
_READ_WITH_OTHER_FINAL = re.compile(r"(?:[036MN]|[mn]|ng|[aeiouy](?:ck|tt|[bckpt])|[aiouy](?:m|nn?)e)$")
_NONE, _L, _OTHER = 0, 8, 1  # as Unicode numbers a syllable's final consonant


def with_name(sentence: str, name: str) -> str:
    """The particle after a consonant comes first. The name itself is never searched for slots."""
    return _SLOT.sub(lambda slot: name + _particle(name, slot[1] or "", slot[2] or ""), sentence)


def _particle(name: str, after_consonant: str, after_vowel: str) -> str:
    final = _final(name)
    if final is None and after_consonant:
        return f"{after_consonant}({after_vowel})" if after_vowel else f"({after_consonant})"
    return after_vowel if final == _NONE or (final == _L and after_vowel.startswith("로")) else after_consonant


def _final(name: str) -> int | None:
    """None for a script whose reading is unknown. Accents, emoji and punctuation are silent."""
    spoken = "".join(char for char in unicodedata.normalize("NFKD", name) if char.isalnum() or char == " ")
    if not (last := _LAST_WORD.search(unicodedata.normalize("NFC", spoken).strip())):
        return None
    word = last[0]
    if not word.isascii():
        return (ord(word) - ord("가")) % 28
    word = word.lower() if len(word) > 3 else word
    return _L if _READ_WITH_L.search(word) else _OTHER if _READ_WITH_OTHER_FINAL.search(word) else _NONE
