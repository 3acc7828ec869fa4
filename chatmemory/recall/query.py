"""What a message asks recall to look for."""

import re
from dataclasses import dataclass

from chatmemory.chat import ChatRequest
from chatmemory.messages import Role
from chatmemory.recall import grammar, words

FULL_BUDGET_WORDS = 4  # a remark with fewer words of its own gets a share of the budget
FOLLOW_UP_WORDS = 2
CONTEXT_CHARS = 200


@dataclass(frozen=True)
class Query:
    text: str  # to embed
    terms: list[int]
    syllabic: bool  # mostly Korean, or another script that is matched by syllables
    speaker: int  # whose words it is after: 1 the user's, -1 the assistant's, 0 either's
    asks: bool
    asks_when: bool
    share: float  # of the budget


def understand(text: str, request: ChatRequest, *, deliberate: bool = False) -> Query | None:
    """None for small talk. A `deliberate` search counts as a question, however short."""
    text, named = _without_names(text, request)
    split = words.split(text)
    said, own = set(split), len(words.content(split))
    has_question_word = not said.isdisjoint(grammar.QUESTION_WORDS)
    asks = deliberate or has_question_word or "?" in text
    points_back = not said.isdisjoint(grammar.POINTERS) or (has_question_word and not own)
    share = 1.0 if asks else min(1.0, own / FULL_BUDGET_WORDS)
    if points_back and own <= FOLLOW_UP_WORDS:
        text = "\n".join([*_last_said(request), text])
        split = words.split(text)
    content = words.content(split)
    if not content or not share:
        return None
    return Query(
        text=text,
        terms=words.terms(content),
        syllabic=2 * sum(bool(words.is_syllabic(word)) for word in content) >= len(content),
        speaker=sum(named) if named else _speaker(said),
        asks=asks,
        asks_when=not said.isdisjoint(grammar.ASKING_WHEN) or "how long" in text.casefold(),
        share=share,
    )


def _without_names(text: str, request: ChatRequest) -> tuple[str, list[int]]:
    """People speak of themselves as "I", so a question about one by name is put that way too."""
    named: list[int] = []
    if grammar.FIRST_PERSON.intersection(words.split(text)):
        return text, named
    for speaker, name in ((1, request.user_name), (-1, request.assistant_name)):
        # Korean names are often plain words too. A name set off by a comma only calls its owner.
        if name and name in text and not words.is_syllabic(name):
            pattern = rf"(?<!\w){re.escape(name)}(['’]s)?(?!\w)"
            if not re.search(rf"^(?:\w+ )?{pattern}[,!]|, {pattern}\W*$", text):
                text, count = re.subn(pattern, lambda found: "my" if found[1] else "I", text)
                named += [speaker] * bool(count)
    return text, named


def _speaker(said: set[str]) -> int:
    of_assistant = said & grammar.SECOND_PERSON and not said & (grammar.FIRST_PERSON | grammar.REMEMBERING)
    return -1 if of_assistant else 1


def _last_said(request: ChatRequest) -> list[str]:
    """The newest message of each side that is more than small talk."""
    last = {}
    for message in request.history[-6:]:
        if message.role in (Role.USER, Role.ASSISTANT) and words.content(words.split(message.content[:CONTEXT_CHARS])):
            last[message.role] = message.content[:CONTEXT_CHARS]
    return list(last.values())
