"""Splits text into search terms: stems of English words, and pairs of syllables of Korean ones."""

import re
import threading
import unicodedata
import zlib

import Stemmer

from chatmemory.recall.grammar import BASE_FORMS, FUNCTION_WORDS

# Scripts that are matched by characters: Hangul syllables, kana and Han. Bare jamo (ㅋㅋ, ㅠㅠ) are no words.
_SYLLABLE = "가-힣\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_SYLLABLE}]+|[^\W_{_SYLLABLE}\u1100-\u11ff]+")
_LONGEST_WORD = 40

is_syllabic = re.compile(rf"[{_SYLLABLE}]").match

_local = threading.local()


def split(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def content(words: list[str]) -> list[str]:
    return [word for word in words if word not in FUNCTION_WORDS]


def terms(words: list[str]) -> list[int]:
    """The distinct terms, as hashes, so that the index holds no text."""
    pieces = []
    for word in content(words):
        if is_syllabic(word):
            # Particles and endings come last, so the first syllable is the one that every form shares.
            pieces.append(word[0])
            pieces += [word[at : at + 2] for at in range(len(word) - 1)]
        else:
            pieces.append(_stem(BASE_FORMS.get(word) or word[:_LONGEST_WORD]))
    return list(dict.fromkeys(map(zlib.crc32, map(str.encode, pieces))))


def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)  # not thread-safe; its cache would keep words
    stem: str = _local.stemmer.stemWord(word)
    return stem
