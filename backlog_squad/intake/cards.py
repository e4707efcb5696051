"""A card is a use case, a story or a requirement with its fields, whose parts mean nothing apart."""

from collections import Counter
from dataclasses import replace

from backlog_squad.intake.lists import lists_steps
from backlog_squad.intake.outline import Branch, descend
from backlog_squad.intake.shapes import field_name, is_story, looks_like_title, starts_a_field
from backlog_squad.intake.vocabulary import BUILT, Part, is_field, obliges, opens, part_named, reads

_LONGEST = 6000
_LONGEST_NAME = 80


def usual_openings(root: Branch) -> set[str]:
    """The fields with which several sections open, as cards of one kind do."""
    headings = (branch for branch in descend([root]) if branch.kind == "heading" and branch.children)
    openings = Counter(field_name(heading.children[0].text) for heading in headings)
    return {name for name, count in openings.items() if name and count > 1}


def is_card(heading: Branch, openings: set[str]) -> bool:
    blocks = list(descend(heading.children))
    has_others = any(one.label or one.section.is_closed for one in blocks)
    if not blocks or has_others or heading.section.part not in BUILT:
        return False
    if _names_one(heading.text) and not any(one.kind == "heading" and _names_one(one.text) for one in blocks):
        return True
    if part_named(heading.text) is Part.REQUIREMENTS or sum(len(one.text) for one in blocks) > _LONGEST:
        return False
    if sum(_opens_card(one.text) for one in heading.children) > 1:
        return False
    first, *others = (field_name(branch.text) for branch in heading.children)
    rules = sum(obliges(branch.text) for branch in heading.children)
    if first in openings and others and all(others) and rules < 2:
        return True
    fields = 0
    for block in blocks:
        if starts_a_field(block.text):
            enough_alone = "<criteria|scenario>" if block.kind == "heading" else "<criteria>"
            fields += 1 + opens(enough_alone, block.text)
        elif block.kind == "heading" and not fields:
            return False
    return fields > 1


def _names_one(text: str) -> bool:
    """As "Requirement: Share by link" does."""
    return reads("<requirement|story>", field_name(text)) and not text.endswith(":")


def _opens_card(line: str) -> bool:
    """As "Use case: Sign in" does, where it is no heading and states nothing yet."""
    return _names_one(line) and len(line) <= _LONGEST_NAME and line[-1] not in ".;!" and not obliges(line)


def stories_in(heading: Branch) -> list[list[Branch]]:
    """Each story after the first starts a card of its own, with its name if that is just above it."""
    blocks = []
    for branch in heading.children:
        blocks += [replace(branch, children=[]), *branch.children] if branch.kind == "heading" else [branch]
    cards: list[list[Branch]] = [[]]
    told = False
    for block in blocks:
        if told and is_story(block.text):
            above = cards[-1][-1]
            named = above.kind != "item" and not above.children and looks_like_title(above.text)
            cards.append([cards[-1].pop()] if named else [])
        told = told or is_story(block.text)
        cards[-1].append(block)
    return cards


def completes(card: list[Branch], branch: Branch) -> bool:
    """Whether a block belongs to a card that has no heading: as its answer, statement, field or step."""
    first, last = card[0], card[-1]
    if last.text.endswith("?"):
        return reads("<answer>", field_name(branch.text))
    if branch.section.part not in BUILT or "table" in (first.kind, branch.kind) or is_story(branch.text):
        return False
    if _names_one(branch.text):
        return False
    if _opens_card(first.text):
        awaited = last is first or (is_field(last.text) and not last.children)
        if awaited or lists_steps(branch, last) or starts_a_field(branch.text):
            return True
    in_scenario = last is not first and not last.children and opens("<criteria|scenario|step>", last.text)
    if in_scenario and (opens("<step>", branch.text) or is_field(last.text)):
        return True
    is_detail = starts_a_field(branch.text) and (
        opens("<criteria|scenario>", branch.text) or not obliges(branch.text)
    )
    return is_detail and (obliges(first.text[:_LONGEST]) or _names_one(first.text))
