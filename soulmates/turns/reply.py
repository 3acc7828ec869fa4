from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from chatmemory.masking import NEVER_STORED, mask
from soulmates.relationship import MAX_DELTA

MAX_CHOICES = 4
Emotion = Literal["neutral", "happy", "shy", "sad", "surprised", "angry"]


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds NUL")
    return text


def _tidy(choices: list[str]) -> list[str]:
    usable = dict.fromkeys(mask(_storable(choice).strip(), NEVER_STORED) for choice in choices if choice.strip())
    return list(usable)[:MAX_CHOICES]


class SoulmateReply(BaseModel):
    # The limits in the schema steer models that can be constrained. Others' replies are tidied, not refused.
    aiMessage: Annotated[str, AfterValidator(_storable), Field(json_schema_extra={"minLength": 1, "maxLength": 600})]
    choices: Annotated[
        list[str],
        AfterValidator(_tidy),
        Field(json_schema_extra={"maxItems": 3, "items": {"type": "string", "maxLength": 60}}),
    ]
    affectionDelta: Annotated[
        int,
        AfterValidator(lambda delta: max(-MAX_DELTA, min(MAX_DELTA, delta))),
        Field(json_schema_extra={"minimum": -MAX_DELTA, "maximum": MAX_DELTA}),
    ]
    emotion: Annotated[Emotion, BeforeValidator(lambda word: word if word in get_args(Emotion) else "neutral")] = (
        "neutral"
    )
    selfHarmRisk: Annotated[bool, BeforeValidator(lambda flag: flag is True)] = False
