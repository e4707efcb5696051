"""A requirement's version: all that the agents are shown for it, as one text.

That is its section (a line that starts with §), its own words, the glossary's entries for the terms
that it uses, and what people have decided about it (lines that start with †). When the version changes,
its items are looked at again.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from backlog_squad.backlog.decision import Decision, decided_on
from backlog_squad.core.spec import SECTION_SEPARATOR, Requirement, SetAside
from backlog_squad.core.text import digest, stems

_SECTION, _ENTRY = "§ ", "\n† "

_RAISED = re.compile("[²³¹\u2070-\u209f]")
_QUOTES = str.maketrans("‘’“”–—−", "''\"\"---")
_TABLE_RULE = re.compile(r"^[ \t|:]*-{3}[-| \t:]*$", re.MULTILINE)
_BULLET = re.compile(r"^([ \t]*)[-+*•] +", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![^\W_])(\*{1,3}|_{1,3})(?=[^\s*_])([^*_]{1,500})(?<=\S)\1(?![^\W_])")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)|`")
_SPACING = re.compile(r"(?<!\d)\s+|\s+(?![\s\d])")

_SURELY_NUMBERED = re.compile(r"(?:\d+(?:\.\d+)*|[A-Z]|[IVX]+)[.)]\s+")
_PERHAPS_NUMBERED = re.compile(r"\d+(?:\.\d+)*\s+(?:-\s+)?")
_UNIT = re.compile(
    r"(?:second|minute|hour|day|week|month|year|percent|segundo|minuto|hora|d[ií]a|semana|m[eê]s|mese|a[nñ]o"
    r"|por ci?ento)s?\b",
    re.IGNORECASE,
)
_TERM = re.compile(r"[|\s]*(?:- |\d[\d.]*[|\s]+)?([^|:\n]{1,80}?)\s*(?:[|:]|\s[-–—=]\s)")
_TERM_IN_A_SENTENCE = re.compile(
    r"(?:- |\d[\d.]* )?(?:(?:An?|The|Uma?|Una?|[OA]s?|El|La) )?([^|:\n]{1,80}?)"
    r" (?:shall mean|means|is|are|refers|significa|é|são|es|son)\b"
)


def meaning(text: str) -> str:
    """A fingerprint that leaves out only what is surely layout. Case, signs, columns and nesting count."""
    # NFKC would turn 10⁶ into 106.
    text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text))
    # A long dash that wrapping put at the start of a line is no bullet.
    text = _with_levels(_TABLE_RULE.sub("", text)).translate(_QUOTES)
    text = _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", _ESCAPE.sub("", text)))
    return digest(" ".join(_SPACING.sub("", text).split()))


def _with_levels(text: str) -> str:
    """Which point stands under which is meaning. The bullet and the width of its indent are not."""
    indents: list[int] = []

    def level(bullet: re.Match[str]) -> str:
        indent = len(bullet[1].expandtabs(4))
        while indents and indents[-1] >= indent:
            indents.pop()
        indents.append(indent)
        return "↳" * (len(indents) - 1)

    return _BULLET.sub(level, text)


def versions_of(
    requirements: Sequence[Requirement], set_aside: Sequence[SetAside], decisions: Sequence[Decision] = ()
) -> dict[str, str]:
    """By id. The order of the spec and the numbers of its headings leave no trace."""
    glossary, sections = _Glossary(set_aside), unnumbered({found.section for found in requirements})
    decided = decided_on(decisions)
    return {
        found.id: _ENTRY.join(
            [
                f"{_SECTION}{sections[found.section]}\n{found.text}",
                *glossary.entries(found.text),
                *(f"{each.question} {each.text}".strip() for each in decided.get(found.id, ())),
            ]
        )
        for found in requirements
    }


def own_words(version: str) -> str:
    """Without the section, the glossary and the decisions."""
    return version.partition("\n")[2].partition(_ENTRY)[0] if version.startswith(_SECTION) else version


def heading_in(version: str) -> str:
    return version.partition("\n")[0].removeprefix(_SECTION)


def entries_in(version: str) -> list[str]:
    """Those of the glossary, and the decisions."""
    return version.split(_ENTRY)[1:]


def same_version(first: str, second: str) -> bool:
    """Where one is bare words, as read from a board or from an older record, only the words are compared."""
    if not (first.startswith(_SECTION) and second.startswith(_SECTION)):
        first, second = own_words(first), own_words(second)
    return first == second or meaning(first) == meaning(second)


def outdated_versions(had: Mapping[str, str], versions: Mapping[str, str]) -> dict[str, str]:
    return {id_: version for id_, version in had.items() if not same_version(version, versions[id_])}


def spec_version(requirements: Sequence[Requirement], set_aside: Sequence[SetAside]) -> str:
    versions = versions_of(requirements, set_aside)
    return digest(*sorted(id_ + meaning(version) for id_, version in versions.items()))


def without_number(heading: str, *, in_a_series: bool = True) -> str:
    """A bare number is layout only in a series, before a capital. In "30 Day Refunds" it is a fact."""
    if number := _SURELY_NUMBERED.match(heading):
        return heading[number.end() :]
    if not (number := _PERHAPS_NUMBERED.match(heading)):
        return heading
    rest = heading[number.end() :]
    layout = (in_a_series or "." in number[0]) and rest[:1].isupper() and not _UNIT.match(rest)
    return rest if layout else heading


def unnumbered(sections: set[str]) -> dict[str, str]:
    headings = {heading for section in sections for heading in section.split(SECTION_SEPARATOR)}
    series = sum(bool(_SURELY_NUMBERED.match(h) or _PERHAPS_NUMBERED.match(h)) for h in headings) > 1
    bare = {heading: without_number(heading, in_a_series=series) for heading in headings}
    return {s: SECTION_SEPARATOR.join(bare[h] for h in s.split(SECTION_SEPARATOR)) for s in sections}


class _Glossary:
    def __init__(self, set_aside: Sequence[SetAside]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for term, entry in (pair for aside in set_aside if aside.is_glossary for pair in _defined(aside)):
            # As in "Service level agreement (SLA)".
            for name in filter(None, map(stems, re.split("[(/,]", term))):
                self._by_first_word[name[0]].append((name, " ".join(entry.split())))
        self._used_by_entry = cache(self._used_by)

    def entries(self, text: str) -> list[str]:
        """For its terms, and for those in their definitions. Going further would reach most of a glossary."""
        used = self._used_by(text)
        return sorted(used.union(*map(self._used_by_entry, used)))

    def _used_by(self, text: str) -> set[str]:
        found = stems(text) if self._by_first_word else []
        return {
            entry
            for at, stem in enumerate(found)
            for name, entry in self._by_first_word.get(stem, ())
            if found[at : at + len(name)] == name
        }


def _defined(aside: SetAside) -> Iterator[tuple[str, str]]:
    """A term opens a line, a sentence or a table's row, or is the heading above its definition."""
    entries: list[tuple[str, str]] = []
    for line in _TABLE_RULE.sub("", aside.text).splitlines():
        if term := _TERM.match(line) or (None if entries else _TERM_IN_A_SENTENCE.match(line)):
            entries.append((term[1], line))
        elif entries:
            entries[-1] = entries[-1][0], f"{entries[-1][1]} {line}"
    yield from entries
    if SECTION_SEPARATOR in aside.reason:
        heading = _SURELY_NUMBERED.sub("", aside.reason.rpartition(SECTION_SEPARATOR)[2])
        yield heading, f"{heading}: {aside.text}"
