"""Makes a document one tree: finds typed headings, and nests sections and lists."""

from collections import Counter
from itertools import pairwise

from backlog_squad.intake.labels import code_at, label_at
from backlog_squad.intake.lists import mark_bare_lists, nest_lists
from backlog_squad.intake.outline import LONGEST_HEADING, Branch
from backlog_squad.intake.shapes import (
    NUMBERED,
    has_digit,
    looks_like_title,
    names_a_section,
    refers_back,
    starts_a_field,
)
from backlog_squad.intake.vocabulary import (
    BUILT,
    EXCLUDED,
    LISTINGS,
    bare,
    has,
    is_field,
    part_named,
    reads,
)

_TYPED = 10
"""Added to the level of a typed heading, which ranks below every marked one."""
UNNUMBERED = 2 * _TYPED


def nest(branches: list[Branch]) -> Branch:
    """The root is a heading with no text."""
    marked = any(branch.kind == "heading" for branch in branches)
    mark_bare_lists(branches)
    for at, branch in enumerate(branches):
        if branch.kind == "heading" and len(branch.text) > LONGEST_HEADING:
            branch.kind = "paragraph"
        elif level := _typed_level(branches, at, marked):
            branch.text = f"{branch.marker} {branch.text}".strip()
            branch.kind, branch.level = "heading", level
    _keep_cards_whole(branches)
    _rank([branch for branch in branches if branch.kind == "heading"])
    stack = [Branch("heading")]
    for branch in branches:
        if branch.kind == "heading":
            while len(stack) > 1 and (stack[-1].level >= branch.level or _ends_at(branch, stack[-1])):
                stack.pop()
        elif _resumes(branch, stack[-1]):
            stack.pop()
        stack[-1].children.append(branch)
        stack += [branch] if branch.kind == "heading" else []
    nest_lists(stack[0])
    return stack[0]


def _typed_level(branches: list[Branch], at: int, marked: bool) -> int:
    branch, text = branches[at], branches[at].text
    before, after = branches[max(0, at - 1)], next(iter(branch.children + branches[at + 1 : at + 2]), None)
    if branch.kind not in ("paragraph", "item") or branch.aside or branch.marker == "-" or not after:
        return 0
    number, following = NUMBERED.match(text), NUMBERED.match(after.text)
    opens_clauses = bool(number and following and following[1].startswith(f"{number[1]}."))
    long = branch.bold or opens_clauses or text.isupper()
    if "\n" in text or ":" in text or not looks_like_title(text, long=long) or code_at(text):
        return 0
    if branch.kind == "item":
        in_list = any(
            other is not branch
            and other.marker[-1:] == branch.marker[-1:]
            and not (other is before and other.children)
            for other in (before, after)
        )
        alone = branch.marker[:1].isdigit() and not in_list and not (branch.children and after.kind == "item")
        return _TYPED + 1 if not marked and (alone or names_a_section(text) or text.isupper()) else 0
    if number:
        clause = label_at(after.text)
        sibling = clause and clause.id.rpartition(".")[0] == number[1].rpartition(".")[0] != ""
        return 0 if sibling and not part_named(text) else _TYPED + 1 + number[1].count(".")
    if is_field(text):
        return 0
    if names_a_section(text):
        return UNNUMBERED if marked else _TYPED + 1
    return UNNUMBERED if branch.bold or (not marked and _stands_out(branch, before, after)) else 0


def _stands_out(branch: Branch, before: Branch, after: Branch) -> bool:
    """A few words between sentences. Among other short lines it is one more entry of a list."""
    if branch.text.isupper():
        return len(branch.text) > 4
    short = [other for other in (before, after) if other.kind == "paragraph" and not other.aside]
    alone = all(other is branch or not looks_like_title(other.text) for other in short)
    return (
        len(branch.text.split()) <= 6 and not has_digit(branch.text) and (alone or bool(label_at(after.text)))
    )


def _keep_cards_whole(branches: list[Branch]) -> None:
    """A small heading that comes again after each "UC-1: Register" is a field of it, and opens no section."""
    uses = Counter(bare(branch.text) for branch in branches if branch.kind == "heading")
    since: list[Branch] = []
    card, in_labelled_section = None, False
    for branch, after in pairwise(branches):
        if branch.kind != "heading":
            since += [branch] if code_at(branch.text) and not (card and branch.kind == "item") else []
            continue
        if since:
            card = since[0] if len(since) == 1 and since[0].kind == "paragraph" else None
        since = []
        recurs = uses[bare(branch.text)] > 1 and not code_at(branch.text)
        unknown = card and card.bold and branch.level == UNNUMBERED and not code_at(after.text)
        is_slot = starts_a_field(branch.text) or (unknown and part_named(branch.text) not in EXCLUDED)
        if card and not in_labelled_section and ((recurs and is_slot) or reads("<criteria>", branch.text)):
            branch.kind = "paragraph"
        else:
            card = None
            in_labelled_section = bool(code_at(branch.text)) or (
                in_labelled_section and starts_a_field(branch.text)
            )


def _rank(headings: list[Branch]) -> None:
    """Authors slip, and type a chapter's heading or give "Postconditions" the level of its use case."""
    depths = {one: found[1].count(".") for one in headings if (found := NUMBERED.match(one.text))}
    levels = {depth: one.level for one, depth in reversed(depths.items()) if one.level < _TYPED}
    numbers = {one.text.split()[0].rstrip(".)") for one in depths if one.level < _TYPED}
    owner, fields = None, 0
    for heading in headings:
        if (
            heading.level > _TYPED
            and heading in depths
            and _is_next(heading.text.split()[0].rstrip(".)"), numbers)
        ):
            heading.level = levels.get(depths[heading], heading.level)
        is_slot = starts_a_field(heading.text)
        if owner and is_slot and heading.level > owner.level:
            fields += 1
        elif (
            owner
            and is_slot
            and heading.level == owner.level
            and (fields or (code_at(owner.text) and reads("<criteria>", heading.text)))
        ):
            heading.level += 1
        elif not (owner and fields and heading.level > owner.level):
            owner, fields = heading, 0


def _is_next(number: str, marked: set[str]) -> bool:
    """Whether marked headings are numbered beside it or under it, as 4.2 is beside 4.3 and 4.1 under 4."""
    stem, dot, last = number.rpartition(".")
    return number not in marked and bool({f"{stem}{dot}{int(last) - 1}", f"{number}.1"} & marked)


def _ends_at(heading: Branch, above: Branch) -> bool:
    """Typed headings have no sure rank, so what is set aside ends at the next one that has no number."""
    part = part_named(above.text)
    return above.level > _TYPED and part not in BUILT and (heading.level == UNNUMBERED or part in LISTINGS)


def _resumes(branch: Branch, heading: Branch) -> bool:
    """A bold "Out of scope" between two requirements covers its list, and not the next requirement."""
    after_list = branch.kind == "paragraph" and heading.children and heading.children[-1].kind == "item"
    if heading.level != UNNUMBERED or not after_list or part_named(heading.text) not in EXCLUDED:
        return False
    remark = branch.text.endswith(":") or refers_back(branch.text) or has("denial", branch.text)
    return bool(label_at(branch.text)) or not remark
