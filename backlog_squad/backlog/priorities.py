"""The priorities that a spec gives its own requirements, on our scale of 1 to 4.

A priority stands apart from the sentences: it is a field, a ticked box, a tag at either end of a line, or a
heading. "Must", "(optional)" and "priority 1 incidents" inside a sentence are about the product.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement
from backlog_squad.core.text import fold

_PLAIN_WORDS = (
    r"must(?:[ -]haves?)?|essentials?|essencia(?:l|is)|esencial(?:es)?|imprescindi(?:vel|veis|bles?)",
    r"should(?:[ -]haves?)?|important(?:es?)?",
    r"could(?:[ -]haves?)?|nice[ -]to[ -]haves?|desirable|desejave(?:l|is)|deseables?",
    r"won.?t(?:[ -]haves?)?",
)
"""By level, the words that are used for little else."""
_DOUBTFUL_WORDS = (
    r"(?:very )?high|highest|critical|mandatory|urgente?"
    r"|(?:muito |muy )?alt[oa]|critic[oa]s?|ob[lr]igatori[oa]s?",
    r"medium|normal|medi[oa]",
    r"low|optional|opciona(?:l|is|les)|baix[oa]|baj[oa]",
    r"very low|lowest|muito baix[oa]|muy baj[oa]",
)
"""A form's field is "optional", and "Alta" and "Baja" are Spanish for signing up and leaving."""
_LETTERS = "mscw"
_PLAIN = "|".join(["p[0-4]", *_PLAIN_WORDS])
_WORD = "|".join([_PLAIN, *_DOUBTFUL_WORDS])
_LABEL = r"(?:priority|prioridade?|prio?\.?|moscow|importance|importancia)"
_VAGUE_LABEL = r"(?:class?ifica\w+|categor\w+|type|tipo|level|nivel|relevanc\w+|neces\w+)"
_NOUN = r"(?:(?:non-)?functional )?(?:requirements|features|stories|requisitos(?: funciona(?:is|les))?)"

_VALUE = rf"(?P<value>{_WORD}|[0-4{_LETTERS}])"
_PRIORITY = [
    re.compile(pattern)
    for pattern in (
        rf"(?:- )?{_LABEL}(?: ?\(moscow\))? ?[:=] ?{_VALUE}(?: ?\([^()]+\))?",
        rf"{_LABEL} {_VALUE}",
        rf"(?P<value>{_WORD}) {_LABEL}",
        rf"(?:(?:- )?{_VAGUE_LABEL}: )?(?P<value>{_PLAIN})",
        rf"(?P<value>{_PLAIN}): [x☒✓✔]",
    )
]
_PERHAPS = re.compile(rf"(?P<value>{_WORD})")
_OF_REQUIREMENTS = re.compile(rf"{_NOUN} (?P<after>{_WORD})|(?P<before>{_WORD}) {_NOUN}")

_EMPHASIS = re.compile(r"[*_`]")
_FIRST_TAG = re.compile(r"(?:\S*\d )?[(\[]([^()\[\]]{1,40})[)\]]|(p[0-4]) ?[:–—-] ", re.IGNORECASE)
_LAST_TAG = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]][ .]*$")
_BREAK = re.compile(r"(?<![Pp]ri)(?<![Pp]rio)[.;] | [–—-] ")
_LABELLED_CELL = re.compile(rf"\| ?({_LABEL})[ :|]+([^|]+)", re.IGNORECASE)
_TICKED, _EMPTY = re.compile(r"[☒☑■✓✔]|[(\[] ?x ?[)\]]"), re.compile(r"[☐□]|[(\[] ?[)\]]")
_BOX_THEN_WORD = re.compile(rf"☒[ |]*({_WORD})[ |.]*(?:☐|$)")
_WORD_THEN_BOX = re.compile(rf"\b({_WORD})[ |]*☒")
_LONGEST = 60


@dataclass(frozen=True)
class _Mark:
    value: str
    sure: bool = True

    @property
    def numbered(self) -> bool:
        return self.value[-1].isdigit()

    @property
    def level(self) -> int:
        if self.numbered:
            return int(self.value[-1])
        scale = enumerate(zip(_LETTERS, _PLAIN_WORDS, _DOUBTFUL_WORDS, strict=True), 1)
        return next(level for level, words in scale if re.fullmatch("|".join(words), self.value))


def stated_priorities(requirements: Sequence[Requirement]) -> dict[str, int]:
    """By id, for those that have one. Where a spec starts at P0, P0 is our 1."""
    marks = {each.id: list(_marks(each)) for each in requirements}
    # Doubtful words are priorities once they make a scale: High, Medium and Low.
    scale = len({mark.level for found in marks.values() for mark in found if not mark.sure}) > 2
    chosen = {
        id_: mark
        for id_, found in marks.items()
        if (mark := next((each for each in found if each.sure or scale), None))
    }
    from_zero = any(mark.level == 0 for mark in chosen.values())
    return {id_: min(mark.level + (mark.numbered and from_zero), 4) for id_, mark in chosen.items()}


def without_priority(line: str) -> str:
    """A line of a requirement, less what only ranks it: that is no fact for a Story to keep."""
    for part in _parts(line):
        if _read(part):
            line = "".join(line.rsplit(part, 1))
    return line


def _marks(requirement: Requirement) -> Iterator[_Mark]:
    """The requirement's own first, then its headings' from the nearest."""
    lines = [_EMPHASIS.sub("", line).strip() for line in requirement.text.splitlines()]
    own = [mark for line in lines for mark in (*_ticked(line), *map(_read, _parts(line))) if mark]
    # One that names several levels is about them, as a table of response times is.
    if len({mark.level for mark in own}) == 1:
        yield from own
    if lines and (tag := _FIRST_TAG.match(lines[0])) and _PERHAPS.fullmatch(word := fold(tag[1] or "")):
        yield _Mark(word, sure=False)
    for heading in reversed(requirement.section.split(SECTION_SEPARATOR)):
        bare = re.sub(r"^[\W\d]+", "", heading)
        opening = re.split(r" [–—-] |[:(]", bare)[0]
        yield from filter(None, map(_read, [*_parts(bare), opening]))
        if kind := _OF_REQUIREMENTS.fullmatch(fold(opening)):
            yield _Mark(kind["after"] or kind["before"])
        elif _PERHAPS.fullmatch(fold(opening)):
            yield _Mark(fold(opening), sure=False)


def _parts(line: str) -> list[str]:
    """The tags at the line's two ends, its labelled cells, and whatever stands between its sentences."""
    first, last = _FIRST_TAG.match(line), _LAST_TAG.search(line)
    tags = [first and (first[1] or first[2]), last and last[1]]
    cells = (f"{label}: {value}" for label, value in _LABELLED_CELL.findall(line))
    return [*filter(None, tags), *cells, *_BREAK.split(line)]


def _read(part: str) -> _Mark | None:
    """Only where the whole part is a priority."""
    text = fold(part).strip(" .") if len(part) <= _LONGEST else ""
    return next((_Mark(found["value"]) for form in _PRIORITY if (found := form.fullmatch(text))), None)


def _ticked(line: str) -> Iterator[_Mark]:
    """A form puts its boxes all before their words, or all after them."""
    boxes = _EMPTY.sub("☐", _TICKED.sub("☒", fold(line)))
    style = _WORD_THEN_BOX if boxes.rstrip(" |.").endswith(("☐", "☒")) else _BOX_THEN_WORD
    if found := style.search(boxes):
        named = re.search(_LABEL, boxes) or re.fullmatch(_PLAIN, found[1])
        yield _Mark(found[1], sure=bool(named))
