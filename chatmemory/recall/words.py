"""Splits text into search terms: stems of English words, and pairs of syllables of Korean ones."""

import re
import threading
import unicodedata
import zlib

import Stemmer

# Scripts that are matched by characters: Hangul syllables, kana and Han. Bare jamo (ㅋㅋ, ㅠㅠ) are no words.
_SYLLABLE = "가-힣\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_SYLLABLE}]+|[^\W_{_SYLLABLE}\u1100-\u11ff]+")
_IS_SYLLABIC = re.compile(rf"[{_SYLLABLE}]").match
_LONGEST_WORD = 40

# Closed classes of the two grammars, and the interjections of chat.
_FUNCTION_WORDS = """
    a an the this that these those some any each every all both either other another such no not nor
    i me my mine myself you your yours yourself he him his himself she her hers herself it its itself
    we us our ours they them their theirs what which who whom whose when where why how there here
    am is are was were be been being do does did done doing have has had having
    will would shall should can could may might must s t d m ll re ve don didn doesn isn wasn
    of in on at to for from by with about as into onto over up out off than and or but if so because then
    too very just also really
    oh ah wow hey hi hello bye ok okay yes yeah yep nope hmm lol haha hehe thanks thank please
    나 난 날 내 내가 나는 나도 나를 나랑 나한테 저 제 제가 저는 저도 너 넌 널 네 네가 니가 너는 너도 너를 너랑 너한테
    이 그 이거 그거 저거 이게 그게 이건 그건 그걸 여기 거기 걔 그때 것 거 게 수 좀 또 더 다 잘 안 못
    뭐 뭘 뭐가 뭐야 무슨 어느 어떤 어디 언제 누구 누가 왜 몇 어떻게 어때 그리고
    그래서 근데 그런데 그럼 그냥 진짜 정말 너무
    했어 했지 됐어 됐지 있어 응 응응 어 아 오 와 음 헐
    그래 그렇구나 맞아 아니 넵 예 안녕 안녕하세요 고마워 알겠어 하하 헤헤
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_local = threading.local()


def split(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def terms(words: list[str]) -> list[int]:
    """The distinct terms, as hashes, so that the index holds no text."""
    return list(dict.fromkeys(term for word in words for term in word_terms(word)))


def word_terms(word: str) -> tuple[int, ...]:
    if word in FUNCTION_WORDS:
        return ()
    if _IS_SYLLABIC(word):
        # Particles and endings come last, so the first syllable is the one that every form shares.
        pieces = [word[0], *(word[at : at + 2] for at in range(len(word) - 1))]
    else:
        pieces = [_stem(word[:_LONGEST_WORD])]
    return tuple([zlib.crc32(piece.encode()) for piece in pieces])


def _stem(word: str) -> str:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)  # not thread-safe; its cache would keep words
    stem: str = _local.stemmer.stemWord(word)
    return stem
