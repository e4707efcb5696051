"""Looks words up in vocabulary.toml, which holds all that intake knows of any language."""

import re
import tomllib
from collections.abc import Callable, Iterable
from enum import StrEnum, auto
from functools import cache, lru_cache
from pathlib import Path

from backlog_squad.core.messages import in_language
from backlog_squad.core.text import fold, words

_LANGUAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_PREFIXES = _LANGUAGES.pop("prefixes")
_DECORATION = re.compile(
    r"\([^()]*\)|(?<=\s)\[[^\[\]]*\]|^\W*(?:\d[\d.]*|[a-z](?:\.\d+)+|(?:[ivx]+|[a-z])[.)] )"
)
_NAME_LIMIT = 100


class Part(StrEnum):
    """What a piece of a spec is. All but the first are reasons to set it aside."""

    REQUIREMENTS = auto()
    OUT_OF_SCOPE = auto()
    FUTURE = auto()
    GLOSSARY = auto()
    HISTORY = auto()
    CONTENTS = auto()
    REFERENCES = auto()
    TRACEABILITY = auto()
    BACKGROUND = auto()
    PEOPLE = auto()
    QUESTIONS = auto()
    RISKS = auto()
    SCHEDULE = auto()
    PROCESS = auto()
    TEMPLATE = auto()
    TITLE_BLOCK = auto()
    LAYOUT = auto()
    COMMENT = auto()
    HIDDEN = auto()
    IMAGE = auto()
    STRUCK = auto()
    REPEAT = auto()
    CONTEXT = auto()
    IGNORE = auto()


REASONS = {
    Part.OUT_OF_SCOPE: "Out of scope",
    Part.FUTURE: "Left for later",
    Part.GLOSSARY: "Glossary",
    Part.HISTORY: "Document history",
    Part.CONTENTS: "Table of contents",
    Part.REFERENCES: "References",
    Part.TRACEABILITY: "Traceability",
    Part.BACKGROUND: "Background",
    Part.PEOPLE: "Audience and stakeholders",
    Part.QUESTIONS: "Open question",
    Part.RISKS: "Risks",
    Part.SCHEDULE: "Schedule",
    Part.PROCESS: "Notes on the project",
    Part.TEMPLATE: "Unfilled template",
    Part.TITLE_BLOCK: "Title block",
    Part.LAYOUT: "Lead-in, caption or layout",
    Part.COMMENT: "Comment or page margin",
    Part.HIDDEN: "Hidden text",
    Part.IMAGE: "Image, not read",
    Part.STRUCK: "Struck out",
    Part.REPEAT: "Repeats or cites a requirement",
    Part.CONTEXT: "Given as context",
    Part.IGNORE: "Ignored on request",
}
BUILT = {None, Part.REQUIREMENTS}
EXCLUDED = {Part.OUT_OF_SCOPE, Part.FUTURE}
"""Not to be built, even where it has an id and says "shall"."""
LISTINGS = {Part.GLOSSARY, Part.HISTORY, Part.CONTENTS, Part.REFERENCES, Part.TRACEABILITY}
"""Where an id is a mention."""


def _split(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",") if phrase.strip()]


USUAL_PREFIXES, DOUBTFUL_PREFIXES = set(_split(_PREFIXES["usual"])), set(_split(_PREFIXES["doubtful"]))


def _phrases(table: str, key: str) -> list[str]:
    return [phrase for known in _LANGUAGES.values() for phrase in _split(fold(known[table].get(key, "")))]


def _either(phrases: Iterable[str]) -> str:
    """A pattern for text in which each word is followed by one space."""

    def word(written: str) -> str:
        choices = written.strip("()").replace("/", "|").replace("*", r"\w*").replace("#", r"\d+")
        return f"(?:(?:{choices}) )?" if written[0] == "(" else f"(?:{choices}) "

    longest_first = sorted(phrases, key=len, reverse=True)
    return f"(?:{'|'.join(''.join(map(word, phrase.rstrip('?').split())) for phrase in longest_first)})"


def _cues(names: str) -> str:
    return _either(phrase for name in names.split("|") for phrase in _phrases("cues", name))


@cache
def _pattern(template: str) -> re.Pattern[str]:
    """Each <cue> or <cue|cue> of the template stands for its phrases."""
    return re.compile(re.sub(r"<([a-z_|]+)>", lambda found: _cues(found[1]), template))


@lru_cache(maxsize=64)
def _spaced(text: str) -> str:
    return "".join(f"{word} " for word in words(text.replace("_", " ")))


def has(cue: str, text: str) -> bool:
    """Not before a number, which makes "may" a month."""
    return bool(_pattern(rf"\b<{cue}>(?!\d)").search(_spaced(text)))


def opens(template: str, text: str) -> bool:
    return bool(_pattern(template).match(_spaced(text[:_NAME_LIMIT])))


def reads(template: str, text: str) -> bool:
    """Whether a short text is this and nothing more."""
    return len(text) <= _NAME_LIMIT and bool(_pattern(template).fullmatch(_spaced(text)))


def bare(heading: str) -> str:
    """Its words, without its number, its emoji and what it says in brackets."""
    return _spaced(_DECORATION.sub("", fold(heading))).strip()


@cache
def _section_names(surely: bool) -> re.Pattern[str]:
    def names(part: Part) -> list[str]:
        return [name for name in _phrases("sections", part) if not (surely and name.endswith("?"))]

    groups = "|".join(f"(?P<{part}>{_either(names(part))})" for part in Part if names(part))
    return re.compile(
        rf"(?:{_cues('appendix')}(?:\w{{1,3}} )?)?{_cues('before')}??(?:{groups}){_cues('after')}?"
    )


@lru_cache(maxsize=256)
def part_named(heading: str, *, surely: bool = False) -> Part | None:
    """The whole heading must say so: "Order history" and "Scope and exclusions" are not set aside.

    With `surely`, a name that a feature may also have, such as "History", does not count.
    """
    if len(heading) > _NAME_LIMIT:
        return None
    match: Callable[[str], re.Match[str] | None] = _section_names(surely).fullmatch
    pieces = re.split(r"[,/&:]| [-–—] ", _DECORATION.sub("", fold(heading)))
    names = [name for piece in pieces for name in _pattern(r"\b<and>").split(_spaced(piece)) if name]
    found = [match(name) for name in names]
    if whole := match(f"{bare(heading)} ") or (all(found) and next(iter(found), None)):
        return Part(whole.lastgroup or "")
    return Part.REQUIREMENTS if has("requirements", bare(heading)) else None


def is_field(name: str) -> bool:
    """Whether it names a slot in a requirement's or a use case's form, as "Preconditions" does."""
    return len(name) <= _NAME_LIMIT and reads("<field|flow|name|criteria|scenario><field_kind>?", bare(name))


def obliges(text: str, *, firmly: bool = False) -> bool:
    """Whether it says what must or may happen. Many requirements do not, so its absence proves little."""
    return has("must" if firmly else "must|may", text)


def follows(first: str, then: str, text: str) -> bool:
    """Whether one cue comes soon after another."""
    return bool(_pattern(rf"\b<{first}>(?:\w+ ){{0,20}}?<{then}>").search(_spaced(text)))


def reason(part: Part, section: str, language: str) -> str:
    phrase = in_language(language, "set aside", REASONS[part])
    return phrase if section in ("", phrase) else f"{phrase}: {section}"
