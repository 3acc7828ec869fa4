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
    if points_back and own <= FOLLOW_UP_WORDS and named is None:  # beside a name, "her" needs no earlier turn
        text = "\n".join([*_last_said(request), text])
        split = words.split(text)
    content = words.content(split)
    if not content or not share:
        return None
    return Query(
        text=text,
        terms=words.terms(content),
        syllabic=2 * sum(bool(words.is_syllabic(word)) for word in content) >= len(content),
        speaker=_speaker(said) if named is None else named,
        asks=asks,
        asks_when=not said.isdisjoint(grammar.ASKING_WHEN) or "how long" in text.casefold(),
        share=share,
    )


def stands_alone(text: str) -> bool:
    """Whether it says enough to be its own query."""
    return len(words.content(words.split(text))) > FOLLOW_UP_WORDS


def _without_names(text: str, request: ChatRequest) -> tuple[str, int | None]:
    """People speak of themselves as "I", so a question about one by name is put that way too.

    Also returns the speaker that it names. Of two, that is the first, unless they are asked about together.
    """
    names = ((1, request.user_name), (-1, request.assistant_name))
    named = [(found, speaker) for speaker, name in names if (found := _mention(name, text))]
    if not named or grammar.FIRST_PERSON.intersection(words.split(text)):
        return text, None
    named.sort(key=lambda each: each[0].start())
    (first, speaker), (last, _) = named[0], named[-1]
    together = text[first.end() : last.start()].strip() in grammar.JOINING
    text = first.re.sub(lambda found: "my" if found[1] else "I", text)
    text = last.re.sub(lambda found: "your" if found[1] else "you", text)
    return text, 0 if together else speaker


def _mention(name: str, text: str) -> re.Match[str] | None:
    """Korean names are often plain words too. A name set off by a comma only calls its owner."""
    if not name or name not in text or words.is_syllabic(name):
        return None
    pattern = rf"(?<!\w){re.escape(name)}(['’]s)?(?!\w)"
    return None if re.search(rf"^(?:\w+ )?{pattern}[,!]|, {pattern}\W*$", text) else re.search(pattern, text)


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
