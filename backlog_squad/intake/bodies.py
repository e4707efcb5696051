"""Makes each requirement with an id one subtree, and takes those subtrees out of the document."""

from collections.abc import Iterator
from dataclasses import replace

from backlog_squad.intake.outline import Branch, Piece, descend, render, unwrap
from backlog_squad.intake.shapes import field_name, looks_like_title, refers_back, starts_a_field
from backlog_squad.intake.vocabulary import EXCLUDED, Part, is_field, obliges


def take_asides(parent: Branch, in_bodies: bool) -> Iterator[Piece]:
    """What is set aside by its form alone. Whatever is nested in it stays.

    A link to another section is part of the requirement that it is in, so links wait for a second pass.
    """
    if parent.label and not in_bodies:
        return
    parent.had_text = parent.had_text or bool(parent.children)
    kept = []
    for branch in parent.children:
        yield from take_asides(branch, in_bodies)
        if branch.aside and branch.text and not (in_bodies and branch.link and branch.aside is Part.CONTENTS):
            yield Piece(branch, render([replace(branch, children=[])]), branch.place, branch.aside)
            kept += branch.children
        elif branch.text or branch.children:
            kept.append(branch)
    parent.children = kept


def gather(parent: Branch) -> None:
    """Moves under each labelled block the blocks after it that still belong to it."""
    _mark_groups(parent)
    alone = sum(bool(branch.label) for branch in parent.children) == 1
    kept: list[Branch] = []
    for branch in parent.children:
        gather(branch)
        if kept and _continues(kept[-1], branch, alone):
            if branch.label and kept[-1].label:
                said = set(kept[-1].label.rest.split("\n"))
                more = "\n".join(line for line in branch.label.rest.split("\n") if line not in said)
                branch = replace(branch, kind="paragraph", text=more, label=None)
            kept[-1].children.append(branch)
        else:
            kept.append(branch)
    parent.children = kept


def _mark_groups(table: Branch) -> None:
    """Among rows with ids, one that has only a short name heads the rows below it."""
    for row, below in zip(table.children, table.children[1:], strict=False):
        named = len(set(filter(None, row.cells))) == 1 and looks_like_title(max(row.cells))
        if named and not row.label and below.label and not below.label.as_field and len(below.cells) > 1:
            row.aside = Part.LAYOUT


def _continues(head: Branch, branch: Branch, alone: bool) -> bool:
    label = head.label
    if not label or "heading" in (head.kind, branch.kind) or branch.aside is Part.LAYOUT:
        return False
    if head.kind == "row":
        if branch.label:
            # An id in a cell that is merged down comes again in each of its rows.
            return branch.is_merged and branch.label.id == label.id
        named = not branch.cells[0] or is_field(branch.cells[0])
        is_form = label.as_field or (alone and not head.columns)
        return is_form or (named and (not branch.columns or branch.text[:1].islower()))
    leads_ids = any(one.label for one in branch.children[: None if branch.kind == "table" else 1])
    if branch.label or (leads_ids and branch.kind != "item" and not starts_a_field(branch.text)):
        return False
    if branch.section.part in EXCLUDED or branch.section.given != head.section.given:
        return False
    titled = (
        not label.rest
        or label.as_field
        or looks_like_title(unwrap(label.rest[:200]).split("\n")[0].rstrip(":"))
    )
    last = head.children[-1] if head.children else head
    invited = last.text.endswith(":") and (last is head or not last.children)
    name = field_name(branch.text)
    if branch.kind == "table" and branch.children[0].is_header and not invited:
        of_rules = any(obliges(row.text, firmly=True) for row in branch.children)
        return not of_rules or (titled and head.kind != "item")
    if head.kind == "item" and branch.kind == "item":
        return bool(name) and (label.as_field or is_field(name))
    if branch.kind != "paragraph":
        return True
    if head.kind == "item":
        return starts_a_field(branch.text) or (titled and last is head)
    invited = invited or (is_field(last.text) and not last.children)
    return titled or invited or bool(name) or refers_back(branch.text) or not obliges(branch.text)


def bodies(root: Branch) -> Iterator[Piece]:
    for head in descend([root]):
        if head.label:
            text = render(
                [Branch("paragraph", "" if head.kind == "row" else head.label.rest), *_own(head.children)]
            )
            yield Piece(
                head, f"{head.label.rest}\n{text}".strip() if head.kind == "row" else text, head.place
            )


def _own(branches: list[Branch]) -> list[Branch]:
    """Without the requirements nested in them. A row of a form reads better as "Actor: Clerk"."""
    own = []
    for branch in branches:
        one_cell = sum(map(bool, branch.cells)) == 1 and not branch.cells[0]
        if branch.label or branch.section.is_closed:
            continue
        if (
            branch.kind == "row"
            and not branch.is_header
            and (one_cell or not (branch.columns or len(branch.cells) > 2))
        ):
            own.append(Branch("paragraph", ": ".join(cell.rstrip(":") for cell in branch.cells if cell)))
        else:
            own.append(replace(branch, children=_own(branch.children)))
    return own
