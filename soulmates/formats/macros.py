"""The macros of card text. They never apply to a player's message."""

import random
from collections.abc import Mapping

import regex

MAX_CHARS = 100_000

# Braces may hold one more level of macros, as in {{random:{{char}},nobody}}.
_MACRO = regex.compile(r"\{\{((?:[^{}]++|\{\{[^{}]*+\}\})*+)\}\}|<(bot|char|user|start)>", regex.I)
_CALL = regex.compile(r"(//|[a-z_]++(?=[\s:]))\s*+(:{0,2})(.*)", regex.I | regex.S)
_DICE = regex.compile(r"(?:([0-9]{1,2})?d)?([1-9][0-9]{0,8})([+-][0-9]{1,9})?", regex.I)
_COMMA = regex.compile(r"(?<!\\),")
_SILENT = ("//", "comment", "hidden_key")


def expand(text: str, *, char: str, user: str, original: str = "", seed: str = "") -> str:
    """At most MAX_CHARS of `text` with its macros filled in; `<START>` becomes a line break.

    What is filled in is never expanded again, and the same text and seed always give the same result.
    """
    names = {"char": char, "bot": char, "user": user, "original": original}
    return _expand(text[: 2 * MAX_CHARS], names, random.Random(f"{seed}\n{text[:MAX_CHARS]}"))


def _expand(text: str, names: Mapping[str, str], dice: random.Random) -> str:
    room = MAX_CHARS

    def replace(match: regex.Match[str]) -> str:
        nonlocal room
        value = _value(match, names, dice)[:room] if room else ""
        room -= len(value)
        return value

    return _MACRO.sub(replace, text)[:MAX_CHARS]


def _value(match: regex.Match[str], names: Mapping[str, str], dice: random.Random) -> str:
    if tag := match[2]:
        return names.get(tag.lower(), "\n")
    body = match[1].strip()
    if body.lower() in names:
        return names[body.lower()]
    call = _CALL.fullmatch(body)
    if not call:
        return match[0]
    name, colons, argument = call[1].lower(), call[2], call[3].strip()
    if name in _SILENT:
        return ""
    if name in ("random", "pick"):
        options = argument.split("::") if colons == "::" and "::" in argument else _COMMA.split(argument)
        return _expand(dice.choice(options).strip().replace("\\,", ","), names, dice)
    if name == "reverse":
        return _expand(argument, names, dice)[::-1]
    if name == "roll" and (throw := _DICE.fullmatch(argument.replace(" ", ""))):
        return str(sum(dice.choices(range(1, int(throw[2]) + 1), k=int(throw[1] or 1))) + int(throw[3] or 0))
    return match[0]
