"""Puts each list under the sentence that leads into it, also where the list has lost its bullets."""

from collections.abc import Iterator

from backlog_squad.intake.labels import code_at, label_at
from backlog_squad.intake.outline import Branch
from backlog_squad.intake.shapes import (
    NUMBERED,
    looks_like_title,
    names_a_section,
    starts_a_field,
    starts_a_flow,
)
from backlog_squad.intake.vocabulary import obliges, part_named

_LONGEST_ENTRY = 80
_LONGEST_NAME = 40


def mark_bare_lists(branches: list[Branch]) -> None:
    """Short lines after a colon are its list, and not headings or requirements of their own."""
    for at, lead in enumerate(branches):
        if lead.kind == "paragraph" and lead.text.endswith(":") and not lead.aside:
            entries = list(_entries_after(branches, at))
            for entry in entries if len(entries) > 1 or obliges(lead.text) else ():
                entry.kind, entry.marker = "item", "-"


def _entries_after(branches: list[Branch], lead: int) -> Iterator[Branch]:
    """A line that turns to capitals, or stands just above an id, is the next heading."""
    demanded = obliges(branches[lead].text)
    for at in range(lead + 1, len(branches)):
        text = branches[at].text
        shouts = text.isupper() and len(text) > 4 and not branches[lead + 1].text.isupper()
        heads_ids = any(code_at(after.text) for after in branches[at + 1 : at + 2])
        if shouts or heads_ids or not _is_entry(branches[at], demanded):
            return
        yield branches[at]


def _is_entry(branch: Branch, demanded: bool) -> bool:
    """Under "It shall offer:", an entry may also be a name with its explanation."""
    text = branch.text
    if branch.kind != "paragraph" or branch.aside or branch.bold or text.endswith(":") or obliges(text):
        return False
    if label_at(text) or NUMBERED.match(text) or names_a_section(text) or starts_a_field(text):
        return False
    if ": " in text[:_LONGEST_NAME]:
        return demanded
    return len(text) <= _LONGEST_ENTRY and text[-1] not in ".!?"


def nest_lists(parent: Branch) -> None:
    kept: list[Branch] = []
    for branch in parent.children:
        nest_lists(branch)
        if kept and (_leads(kept[-1], branch) or _is_substep(branch, kept[-1], (kept[-2:-1] or [parent])[0])):
            kept[-1].children.append(branch)
        else:
            kept.append(branch)
    parent.children = kept


def _leads(lead: Branch, branch: Branch) -> bool:
    """A lead-in ends in a colon, or is a name or an unfinished sentence."""
    if lead.kind != "paragraph" or lead.aside or branch.kind not in ("item", "table"):
        return False
    if lead.children:
        return lead.children[0].kind == branch.kind
    unfinished = lead.text[-1].isalpha() and obliges(lead.text)
    return lead.text.endswith(":") or (branch.kind == "item" and (unfinished or looks_like_title(lead.text)))


def _is_substep(branch: Branch, flow: Branch, above: Branch) -> bool:
    """As 2.1 is, typed with no indent after step 2 of "Main flow:"."""
    if not (flow.kind == branch.kind == "paragraph" and flow.children):
        return False
    step = (flow.children[-1].marker or flow.children[-1].text).partition(".")[0]
    return step.isdigit() and branch.text.startswith(f"{step}.") and lists_steps(flow, above)


def lists_steps(branch: Branch, above: Branch) -> bool:
    """Whether it is a flow, or a numbered list that follows one under a name that we do not know."""
    numbered = branch.text.endswith(":") and any(one.marker[:1].isdigit() for one in branch.children[:1])
    return starts_a_flow(branch.text) or (
        numbered and starts_a_flow(above.text) and not part_named(branch.text)
    )
