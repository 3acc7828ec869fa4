"""The `data` object of a V3 character card, as leniently as real cards need."""

import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _listed(value: object) -> object:
    """Editors leave nulls in lists, number the items in an object, or write a lone item bare."""
    if isinstance(value, dict):
        value = list(value.values())
    return [item for item in value if item is not None] if isinstance(value, list) else [value]


def _comma_separated(value: object) -> object:
    return [word.strip() for word in value.split(",") if word.strip()] if isinstance(value, str) else _listed(value)


Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", text))]
Texts = Annotated[list[Text], Field(fail_fast=True), BeforeValidator(_listed)]
Words = Annotated[list[Text], Field(fail_fast=True), BeforeValidator(_comma_separated)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, allow_inf_nan=False, hide_input_in_errors=True)

    extensions: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_missing(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        known = cls.model_fields
        return {key: item for key, item in value.items() if item not in (None, "", []) or key not in known}


class LoreEntry(_Part):
    keys: Words = Field(default_factory=list)
    secondary_keys: Words = Field(default_factory=list)
    content: Text = ""
    enabled: bool = True
    constant: bool = False
    selective: bool = False
    use_regex: bool = False
    case_sensitive: bool = False
    insertion_order: int | float = 0
    priority: int | float | None = None


class Lorebook(_Part):
    entries: Annotated[list[LoreEntry], Field(fail_fast=True), BeforeValidator(_listed)] = Field(default_factory=list)
    scan_depth: int | None = None
    token_budget: int | None = None


class Card(_Part):
    """Fields that are not named here (`assets`, dates, other programs' additions) are kept as they came."""

    name: Annotated[Text, AfterValidator(str.strip)]
    nickname: Text = ""
    description: Text = ""
    personality: Text = ""
    scenario: Text = ""
    first_mes: Text = ""
    mes_example: Text = ""
    system_prompt: Text = ""
    post_history_instructions: Text = ""
    alternate_greetings: Texts = Field(default_factory=list)
    group_only_greetings: Texts = Field(default_factory=list)
    character_book: Lorebook | None = None
    tags: Words = Field(default_factory=list)
    creator: Text = ""
    creator_notes: Text = ""
    character_version: Text = ""
