"""The priorities that a spec gives its own requirements, on our scale of 1 to 4."""

import re
from collections.abc import Sequence

from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement
from backlog_squad.core.text import fold

_LEVELS = (
    "must|essential|critical|highest|high|mandatory|essencial|obrigatori[oa]|critic[oa]|alt[oa]|esencial|obligatori[oa]",
    "should|important|medium|importante|medi[oa]",
    "could|desirable|optional|low|nice to have|desejavel|opcional|baix[oa]|deseable|baj[oa]",
    "won.?t|lowest",
)
_LEVEL = (
    "(?:p(?P<number>[0-4])|" + "|".join(f"(?P<level{n}>{words})" for n, words in enumerate(_LEVELS, 1)) + ")"
)
# "Must" in a sentence is no priority. One is a field, a tag in brackets, a ticked box or a whole heading.
_STATED = [
    re.compile(pattern)
    for pattern in (
        rf"(?:[☒☑■✓✔]|[(\[] ?x ?[)\]]) ?{_LEVEL}\b",
        rf"\b(?:priority|prioridade?|moscow|importancia)\W{{1,4}}{_LEVEL}\b(?!\W{{0,4}}[☐□(\[])",
        rf"[(\[]{_LEVEL}(?:[ -]have)?[)\]]",
    )
]
_DIGIT = re.compile(r"\b(?:priority|prioridade?)\W{1,4}([1-4])\b")
_HEADING = re.compile(rf"[\W\d]*{_LEVEL}(?:[ -]haves?| priority)?(?:$|\W*[-–—:(])")


def stated_priorities(requirements: Sequence[Requirement]) -> dict[str, int]:
    """By id, for those that have one. Where a spec starts at P0, P0 is our 1."""
    found = {each.id: level for each in requirements if (level := _stated(each))}
    from_zero = any(is_number and level == 0 for is_number, level in found.values())
    return {id_: min(level + (is_number and from_zero), 4) for id_, (is_number, level) in found.items()}


def _stated(requirement: Requirement) -> tuple[bool, int] | None:
    """Whether it is of the form P1, and its level."""
    headings = [fold(heading) for heading in reversed(requirement.section.split(SECTION_SEPARATOR))]
    for text in (fold(requirement.text), *headings):
        matches = [
            *(pattern.search(text) for pattern in _STATED),
            _HEADING.match(text) if text in headings else None,
        ]
        if match := next(filter(None, matches), None):
            if match["number"]:
                return True, int(match["number"])
            return False, next(n for n in range(1, 5) if match[f"level{n}"])
        if digit := _DIGIT.search(text):
            return False, int(digit[1])
    return None
