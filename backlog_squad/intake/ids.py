"""A label is an id where the documents show a series of like labels, each set where a definition would be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from backlog_squad.core.text import words
from backlog_squad.intake.labels import Label, code_at, label_after, label_at, names_an_id, without_ids
from backlog_squad.intake.lists import lists_steps
from backlog_squad.intake.outline import Branch, descend, row_text
from backlog_squad.intake.shapes import field_name
from backlog_squad.intake.vocabulary import BUILT, EXCLUDED, LISTINGS, Part, bare, obliges, part_named

_NUMBERED_TOO = (Part.RISKS, Part.QUESTIONS, Part.PEOPLE, Part.SCHEDULE, Part.PROCESS)
"""R1 is a risk there, and M2 a milestone."""
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class _Candidate:
    branch: Branch
    label: Label
    inside: bool
    """Under a heading or a list item that has a label of its own."""
    opening: str
    """Its first words, even where they are in the block after the label."""


def find_ids(roots: list[Branch]) -> None:
    """Gives its label to each branch that defines an id. The evidence of all the documents is pooled."""
    found = [one for root in roots for one in _without_mentions(_candidates(root))]
    defined = {one.label.id for one in found if one.label.firm}
    families: dict[str, list[_Candidate]] = defaultdict(list)
    for one in found:
        if one.label.firm or one.label.id not in defined:
            families[one.label.family].append(one)
    # PE1, SA1 and SE1 each open a series that has no second member, but together they are a scheme.
    firsts = {one.label.family for one in found if _opens_a_series(one)}
    members = [
        one
        for series in families.values()
        if _is_series(series) or (len(firsts) > 2 and len(series) == 1 and _opens_a_series(series[0]))
        for one in series
    ]
    # Beside FR-001, "User Story 1" is the title of an illustration and "3.1" the number of a paragraph.
    coded = any(one.label.prior in ("usual", "neutral") for one in members)
    for one in members:
        prior = one.label.prior
        if not coded or (prior != "story" and (prior != "clause" or _states(one.label))):
            one.branch.label = one.label


def _opens_a_series(one: _Candidate) -> bool:
    label = one.label
    first = label.prior == "neutral" and label.marked and int(_NUMBER.findall(label.id)[-1]) == 1
    return first and not one.inside and len(one.opening.split()) > 3


def _states(clause: Label) -> bool:
    return obliges(clause.rest.split(". ")[0], firmly=True)


def _candidates(root: Branch) -> list[_Candidate]:
    blocks = list(descend([root]))
    steps = _steps([root, *blocks])
    labels = {
        block: label
        for block in blocks
        if (label := _label_of(block)) and (label.family or block not in steps)
    }
    labels |= _from_contents(blocks, labels)
    left_out = {label.id for block, label in labels.items() if block.section.part in EXCLUDED}
    # A chapter may list its own sections.
    numbers = {label.id for block, label in labels.items() if block.kind == "heading" and not label.family}
    labels = {
        block: label
        for block, label in labels.items()
        if block.kind == "heading"
        or label.id not in numbers
        or obliges(label.rest)
        or label.rest.endswith(".")
    }
    following = dict(pairwise(blocks))

    def search(branch: Branch, inside: bool) -> Iterator[_Candidate]:
        label = labels.get(branch)
        if label and _may_define(branch, label, inside, left_out):
            after = following.get(branch)
            named = len(label.rest) < 80 and label.firm and (branch.kind != "item" or branch.children)
            more = after.text if named and after and after.kind != "heading" and after not in labels else ""
            yield _Candidate(branch, label, inside, f"{label.rest} {more}")
            holds = branch.kind in ("heading", "item") and label.prior not in ("clause", "doubtful")
            inside = inside or (holds and label.firm)
        for child in branch.children:
            yield from search(child, inside)

    return list(search(root, False))


def _steps(parents: list[Branch]) -> set[Branch]:
    """The numbers of a use case's flows start again in each, and are no ids."""
    pairs = (pair for parent in parents for pair in pairwise([parent, *parent.children]))
    return set(descend(branch for above, branch in pairs if branch.children and lists_steps(branch, above)))


def _label_of(branch: Branch) -> Label | None:
    if branch.kind == "row":
        return None if branch.is_header else _row_label(branch)
    if branch.kind == "code":
        return None
    return code_at(branch.text) or label_after(branch.text) or label_at(branch.text)


def _row_label(row: Branch) -> Label | None:
    """The id is in the column named for it, after a cell that says "ID", or else among the first two."""
    named = [at for at, name in enumerate(row.columns[: len(row.cells)]) if names_an_id(name)]
    keyed = names_an_id(row.cells[0]) and len(row.cells) > 1
    for at in [*named[:1], *range(min(2, len(row.cells)))]:
        label = label_at(row.cells[at])
        second = at == 1 and at not in named and not keyed
        if not label or (second and (label.rest or len(row.cells) < 3 or len(row.cells[0].split()) > 4)):
            continue
        if label.prior in ("clause", "doubtful") and (second or not obliges(row.text)) and at not in named:
            continue
        cells = [*row.cells[:at], label.rest, *row.cells[at + 1 :]]
        text = row_text(cells[keyed:], row.columns[keyed:])
        prior = "neutral" if label.prior == "doubtful" and at in named else label.prior
        return replace(
            label,
            rest=text,
            marked=label.marked or not label.rest,
            as_field=keyed or label.as_field,
            prior=prior,
        )
    return None


def _from_contents(blocks: list[Branch], labels: dict[Branch, Label]) -> dict[Branch, Label]:
    """A label that stands only beside a heading's entry in the contents is that heading's."""
    headings: dict[str, list[Branch]] = defaultdict(list)
    for block in blocks:
        if block.kind == "heading" and not (block in labels and labels[block].family):
            headings[bare(block.text)].append(block)
    entries = {
        block: label
        for block, label in labels.items()
        if label.family and Part.CONTENTS in (block.aside, block.section.part)
    }
    elsewhere = {label.id for block, label in labels.items() if block not in entries and label.firm}
    found = {}
    for label in entries.values():
        same = headings[bare(label.rest)] or headings[bare(label.rest.rstrip("0123456789"))]
        if same and label.id not in elsewhere:
            number = label.rest.partition(" ")[0]
            heading = next((one for one in same[:50] if one.text.startswith(f"{number} ")), same[0])
            same.remove(heading)
            title = labels[heading].rest if heading in labels else heading.text
            found[heading] = replace(label, rest=title, marked=True, trailing=False)
    return found


def _may_define(branch: Branch, label: Label, inside: bool, left_out: set[str]) -> bool:
    part = branch.section.part
    if branch.aside or branch.section.is_closed or part in EXCLUDED:
        return False
    if part in LISTINGS and (label.id in left_out or not _outlives_listing(branch, label)):
        return False
    if part in _NUMBERED_TOO and label.prior != "usual":
        return False
    if label.prior != "clause":
        return True
    return not inside and (
        obliges(label.rest) if branch.kind == "heading" else part in BUILT or _states(label)
    )


def _outlives_listing(branch: Branch, label: Label) -> bool:
    """A heading that we cannot see may have ended the glossary, and a matrix may be the only list."""
    if branch.kind == "row" and branch.section.part is Part.TRACEABILITY and label.prior == "usual":
        return any(sum(map(str.isalpha, words(without_ids(cell)))) > 3 for cell in branch.cells)
    sentence = branch.kind != "row" and label.rest.endswith(".") and branch.section.part is not Part.HISTORY
    return label.firm and (sentence or obliges(label.rest, firmly=True))


def _without_mentions(candidates: list[_Candidate]) -> Iterator[_Candidate]:
    by_id: dict[str, list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_id[candidate.label.id].append(candidate)
    for same in by_id.values():
        same = [one for one in same if one.branch.section.part in BUILT] or same
        firm = [one for one in same if one.label.firm]
        if not firm:
            yield from same if len(same) == 1 else [one for one in same if not one.label.trailing][:1]
            continue
        outside = {one for one in firm if not one.inside or one.branch.kind == "heading"}
        if any(one.branch.kind != "row" or obliges(one.opening) for one in outside):
            firm = [one for one in firm if one in outside or _restates(one.label)]
        prior = firm[0].label.prior
        if len(firm) > 1 and prior != "usual":
            # AC1 under every story and step 2.1 of every use case belong to what they are in.
            firm = [] if prior == "clause" and len(firm) > 2 else [one for one in firm if not one.inside]
        yield from firm


def _restates(label: Label) -> bool:
    """A nested bullet that reuses an id by mistake still says what must happen."""
    return (
        label.marked and not field_name(label.rest) and obliges(label.rest[:80]) and label.rest[:1].isupper()
    )


def _is_series(members: list[_Candidate]) -> bool:
    """Whether labels with these letters are requirements here, or merely S3, A4 and RS-232."""
    ids = {one.label.id for one in members}
    prior = Counter(one.label.prior for one in members).most_common(1)[0][0]
    firm = [one for one in members if one.label.firm or (one.label.trailing and len(ids) > 1)]
    obliging = sum(obliges(one.opening) for one in members)
    if prior in ("usual", "story") or any(one.label.as_field for one in members):
        return bool(firm) or len(ids) > 1 or obliging > 0
    if prior == "clause":
        return len(ids) > 1
    numbers = sorted({int(_NUMBER.findall(id_)[-1]) for id_ in ids})
    counted = numbers[0] == 1 or any(after - before in (1, 10) for before, after in pairwise(numbers))
    deliberate = all("-" in id_ or "_" in id_ or _NUMBER.findall(id_)[0][0] == "0" for id_ in ids)
    wordy = 2 * sum(len(one.opening.split()) > 3 for one in members) >= len(members)
    expected = any(one.branch.section.part is Part.REQUIREMENTS for one in members)
    if prior == "doubtful":
        # Priorities repeat, standards do not count from 1, and phases and questions demand nothing.
        rules = sum(obliges(one.label.rest, firmly=True) and "?" not in one.label.rest for one in members)
        stated = 2 * rules > len(members) or (deliberate and (expected or 2 * obliging > len(members)))
        return (
            len(ids) == len(members) > 1
            and numbers[0] == 1
            and wordy
            and stated
            and not any(one.inside for one in members)
        )
    if len(ids) == 1:
        return deliberate and counted and members[0].label.marked and obliging > 0
    if 2 * obliging >= len(members):
        return (
            (counted and bool(firm) and (deliberate or numbers[0] < 1000))
            or numbers[0] == 1
            or (deliberate and len(firm) > 2)
        )
    return counted and bool(firm) and (deliberate or numbers[0] == 1) and (wordy or expected)


def lift_ids(heading: Branch) -> None:
    """A lone "ID: RF01" near the top of a section names all of it."""
    own = list(descend(branch for branch in heading.children if branch.kind != "heading"))
    labelled = [(branch, branch.label) for branch in own if branch.label and branch.kind != "row"]
    if len(labelled) == 1 and heading.level and not heading.label and not part_named(heading.text):
        ((branch, label),) = labelled
        if label.as_field and branch in own[:3]:
            heading.label = replace(label, rest=heading.text)
            branch.kind, branch.text, branch.label = "paragraph", label.rest, None
    for branch in heading.children:
        if branch.kind == "heading":
            lift_ids(branch)
