"""Mends the slips of layout that models make in Gherkin, which are not worth a request to repair."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from gherkin.dialect import DIALECTS

_LANGUAGE_LINE = re.compile(r"#\s*language\s*:")
_TAGS = re.compile(r"(?:@[^\s@#]+\s*)+")
_TITLE_KINDS = ("scenario", "scenarioOutline", "background", "examples", "rule")
_STEP_KINDS = ("given", "when", "then", "and", "but")


def mended(text: str, dialect: str) -> str:
    """Only what belongs under a Feature line, with keywords and tags as the parser expects them.

    No word is changed, and sound Gherkin comes back as it was.
    """
    lines: list[str] = []
    for line, is_data in _unwrapped(text, dialect):
        if is_data:
            lines.append(line)
            continue
        indent, rest = line[: len(line) - len(line.lstrip())], line.strip()
        tags = _TAGS.match(rest)
        if tags and (title := _title(rest[tags.end() :], dialect)):
            lines += [indent + tags[0].strip(), indent + title]
        elif tags and tags[0] == rest:
            lines.append(line)
        elif step := _step(rest, dialect):
            # A tag between a title and its first step was meant for that title.
            if len(lines) > 1 and _TAGS.fullmatch(lines[-1].strip()) and _title(lines[-2].strip(), dialect):
                lines[-2:] = [lines[-1].strip(), lines[-2]]
            lines.append(indent + step)
        else:
            lines.append(indent + (_title(rest, dialect) or rest))
    return "\n".join(lines).strip("\n")


def _unwrapped(text: str, dialect: str) -> Iterator[tuple[str, bool]]:
    """Each line but the fences, language and Feature around them, and whether it is in a doc string."""
    feature_lines = tuple(f"{word}:" for name in (dialect, "en") for word in DIALECTS[name]["feature"])
    lines = text.splitlines()
    wrapped = begun = False
    doc_string = ""
    heading: list[str] = []
    for n, raw in enumerate(lines):
        line = raw.strip()
        is_data = bool(doc_string)
        if doc_string:
            doc_string = "" if line.startswith(doc_string) else doc_string
        elif line.startswith("```"):
            info = line.strip("` ").lower()
            holds_data = "".join(lines[n + 1 : n + 2]).lstrip().startswith(("{", "[", "<"))
            if not begun or info in ("gherkin", "cucumber", "feature"):
                wrapped = True
                continue
            if wrapped and not info and not holds_data:
                continue
            doc_string = "```"
        elif line.startswith('"""'):
            doc_string = '"""'
        elif _LANGUAGE_LINE.match(line):
            continue
        elif not begun and line.startswith(feature_lines):
            heading, begun = [], True
            continue
        elif not begun and (not line or _TAGS.fullmatch(line) or line.startswith("# ")):
            heading.append(raw)
            continue
        begun = True
        yield from ((held, False) for held in heading)
        heading = []
        yield raw, is_data


@cache
def _spellings(dialect: str, kinds: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """A pattern for these keywords, longest first, and each one's own spelling by its lower case."""
    words_of: Mapping[str, Any] = DIALECTS[dialect]
    keywords = {word.strip() for kind in kinds for word in words_of[kind]} - {"*"}
    ordered = sorted(keywords, key=lambda word: (-len(word), word))
    return "|".join(map(re.escape, ordered)), {word.lower(): word for word in ordered}


def _title(line: str, dialect: str) -> str | None:
    """From "### **Scenario 2:** Pay" and its like."""
    pattern, spelling = _spellings(dialect, _TITLE_KINDS)
    match = re.match(
        rf"(?:#{{2,6}} |[-*] |\d+[.)] )?(\*\*)?({pattern})(?: \d+)?\** ?:(.*)", line, re.IGNORECASE
    )
    if not match or match[2].lower() not in spelling:
        return None
    return f"{spelling[match[2].lower()]}:{match[3].replace('**', '', 1) if match[1] else match[3]}"


def _step(line: str, dialect: str) -> str | None:
    """From "- **GIVEN** a loan" and its like. In lower case, it may be the rest of a wrapped line."""
    pattern, spelling = _spellings(dialect, _STEP_KINDS)
    match = re.match(rf"(?:- |\* (?=\*\*))?(?:\*\*)?({pattern})[:,]?(?:\*\*)?:? (.*)", line, re.IGNORECASE)
    if not match or match[1].lower() not in spelling or match[1].islower():
        return None
    return f"{spelling[match[1].lower()]} {match[2]}"
