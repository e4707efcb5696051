"""What each section is for: as the user says, or else a guess from its name and its text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import SECTION_SEPARATOR, Role
from backlog_squad.core.text import words
from backlog_squad.intake.labels import code_at
from backlog_squad.intake.outline import Branch, Section, descend
from backlog_squad.intake.shapes import field_name, is_dated, is_metadata, narrates
from backlog_squad.intake.structure import UNNUMBERED
from backlog_squad.intake.vocabulary import (
    BUILT,
    EXCLUDED,
    LISTINGS,
    Part,
    bare,
    has,
    obliges,
    opens,
    part_named,
    reads,
)

_OF_NO_USE = LISTINGS - {Part.GLOSSARY, Part.REFERENCES} | {
    *(Part.PROCESS, Part.TEMPLATE, Part.LAYOUT, Part.COMMENT, Part.HIDDEN),
    *(Part.IMAGE, Part.STRUCK, Part.REPEAT, Part.IGNORE),
}


def role_of(part: Part | None) -> Role:
    return "requirement" if part in BUILT else "ignore" if part in _OF_NO_USE else "context"


class Roles:
    """Gives each branch its section."""

    def __init__(self, given: Mapping[str, Role]) -> None:
        # A longer path is the more exact, and wins.
        self._given = sorted(given.items(), key=lambda pair: -pair[0].count(">"))
        self._used: set[str] = set()
        self._headings: dict[str, str] = {}

    def assign(self, root: Branch, source: str, title: str) -> None:
        """The root has text only where the document's title is to be guessed from, as a heading is."""
        section = Section(source, part=_part_of(root, Section()) if root.text else None)
        self._descend(root, self._overruled(section, [title]), [title])
        first = next((branch for branch in root.children if branch.kind == "heading"), None)
        if first and not first.section.given and _is_cover(first):
            for branch in descend([first]):
                branch.section = replace(first.section, part=Part.TITLE_BLOCK)

    def check(self) -> None:
        for name in (name for name, _ in self._given if name not in self._used):
            hint = _nearest(name, self._headings)
            raise UsageError(
                tr('--role names "{name}", but no section has that heading. {hint}', name=name, hint=hint)
            )

    def _descend(self, parent: Branch, section: Section, path: list[str]) -> None:
        parent.section = section
        for branch in parent.children:
            name = branch.text if branch.kind == "heading" else _lead_in(branch)
            if not name or branch.aside:
                self._descend(branch, section, path)
                continue
            part = _part_of(branch, section) if branch.kind == "heading" else part_named(name)
            if section.given or (section.part in EXCLUDED and not has("in_scope", name)):
                part = section.part
            branch.names_section = True
            inner = replace(section.below(name), part=part or section.part)
            self._descend(branch, self._overruled(inner, [*path, name]), [*path, name])

    def _overruled(self, section: Section, path: list[str]) -> Section:
        if not self._given or not path[-1]:
            return section
        self._headings.setdefault(bare(path[-1]), section.path or path[-1])
        roles = []
        for name, role in self._given:
            if names_section(name, path):
                self._used.add(name)
                roles.append(role)
        if not roles:
            return section
        # A glossary that is given as context still defines its terms.
        part = section.part if role_of(section.part) == roles[0] == "context" else None
        return replace(
            section, given=roles[0], part=part or Part(roles[0].replace("requirement", "requirements"))
        )


def names_section(name: str, path: Sequence[str]) -> bool:
    """Whether a user's name, a heading or "Outer > Inner", is that of the last of these headings."""
    steps = name.split(SECTION_SEPARATOR)
    return _same(name, path[-1]) or (len(steps) <= len(path) and all(map(_same, steps[::-1], path[::-1])))


def nearest_heading(name: str, headings: Iterable[str]) -> str:
    return _nearest(name, {bare(heading): heading for heading in headings})


def _nearest(name: str, headings: Mapping[str, str]) -> str:
    nearest = get_close_matches(bare(name.rpartition(">")[2]), headings, n=1, cutoff=0)
    return (
        tr('The nearest is "{headings}".', headings=headings[nearest[0]])
        if nearest
        else tr("The spec has no headings.")
    )


def _same(name: str, heading: str) -> bool:
    """Numbering is ignored. What a heading says in brackets may be left out of the name, but not changed."""
    return bare(name) == bare(heading) and {word for word in words(name) if len(word) > 3} <= set(
        words(heading)
    )


def _lead_in(branch: Branch) -> str:
    """The name in "Out of scope: payroll", or in "Glossary:" above a list."""
    name, colon, _ = branch.text.partition(":")
    part = part_named(name, surely=True) if colon and branch.kind in ("paragraph", "item") else None
    return name if part in EXCLUDED or (part not in BUILT and branch.text == f"{name}:") else ""


def _part_of(heading: Branch, parent: Section) -> Part | None:
    """What a heading names. "History" or "Approvals" may be a feature, and then its text shows it."""
    named = part_named(heading.text)
    # In "Chat (post-MVP)" the brackets decide. A plain line like that may be only one entry of a list.
    remark = part_named(heading.text.partition("(")[2].removesuffix(")"), surely=True)
    if remark in EXCLUDED and (heading.level < UNNUMBERED or heading.bold):
        return remark
    if named in BUILT:
        asks_why = parent.part is Part.BACKGROUND and heading.text.endswith("?")
        return Part.BACKGROUND if asks_why else named
    own = [one for one in descend(b for b in heading.children if b.kind != "heading") if not one.aside]
    prose = [one.text for one in own if one.kind != "row"]
    told = sum(narrates(text) and not (named in EXCLUDED and has("denial", text)) for text in prose)
    narrated, among_requirements = 2 * told > len(own), parent.part is Part.REQUIREMENTS
    if part_named(heading.text, surely=True) not in BUILT:
        # A wiki has a "Revision history" feature, and a course a "Glossary".
        lists_nothing = named in (Part.HISTORY, Part.CONTENTS) and all(one.kind == "paragraph" for one in own)
        introduces = any(branch.kind == "heading" for branch in heading.children)
        feature = (
            narrated and (among_requirements or lists_nothing) and named not in EXCLUDED and not introduces
        )
        return None if feature else named
    if among_requirements or (narrated and named is not Part.RISKS):
        return None
    if named is Part.HISTORY:
        genuine = any(is_dated(one.text) and not obliges(one.text) and not code_at(one.text) for one in own)
    elif named is Part.PROCESS:
        genuine = (
            len(own) == 1 and (has("authors", own[0].text) or "@" in own[0].text) and not obliges(own[0].text)
        )
    elif named is Part.RISKS:
        risks = own or any(opens("ris|ries", one.text) for one in descend(heading.children))
        genuine = bool(risks) and not any(code_at(text) and obliges(text, firmly=True) for text in prose)
    elif reads("<team>", bare(heading.text)):
        genuine = 2 * sum(_has_a_name(one.text) and not obliges(one.text) for one in own) > len(own)
    elif named is Part.PEOPLE:
        genuine = not any(code_at(text) and obliges(text, firmly=True) for text in prose)
    else:
        genuine = not any(obliges(text) or (code_at(text) and text.endswith(".")) for text in prose)
    return named if genuine else None


def _has_a_name(text: str) -> bool:
    return any(first.istitle() and last.istitle() for first, last in pairwise(text.split()))


def _is_cover(heading: Branch) -> bool:
    """A first section of nothing but names and values, a date or a version among them."""
    blocks = [one for one in descend(heading.children) if not one.aside and not one.is_header]
    lines = [
        line for one in blocks for line in ([": ".join(one.cells)] if one.cells else one.text.split("\n"))
    ]
    if code_at(heading.text) or not all(
        field_name(line) and len(line) < 100 and not obliges(line) for line in lines
    ):
        return False
    known = list(filter(is_metadata, lines))
    return len(known) > 1 and any(map(is_dated, known)) and not any(map(code_at, lines))
