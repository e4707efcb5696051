"""What a reviewer is shown: the work that changed, in pieces whose size does not grow with the backlog."""

import json
from collections.abc import Sequence
from typing import Any

from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import STAGE_OF, Item, ItemType, Stage
from backlog_squad.core.text import digest
from backlog_squad.drafting.brief import in_full, in_short
from backlog_squad.formats.flow import ReviewStep

NOTE = "note"
"""The key by which the architecture note is known to a reviewer."""
_BATCH_CHARACTERS = 40_000
_STORIES_LISTED = 40


def stages_read(step: ReviewStep) -> list[Stage]:
    """A review of Tasks also reads Stories and Features, and so on. The note is only reviewed alone."""
    if step.type != "review" or step.after is Stage.ARCHITECTURE:
        return [step.after]
    return list(Stage)[1 : list(Stage).index(step.after) + 1]


def subjects(draft: Draft, step: ReviewStep) -> dict[str, str]:
    """By key and in the backlog's order, a fingerprint of all that the step could read."""
    if step.after is Stage.ARCHITECTURE:
        return {NOTE: digest(draft.head.note)}
    stages = stages_read(step)
    items = (item for item in draft.backlog().items if item.editable and STAGE_OF[item.type] in stages)
    return {item.key: fingerprint(item) for item in items}


def fingerprint(item: Item) -> str:
    """An item that its agent kept as it was, although its requirement changed, counts as changed."""
    return digest(json.dumps(in_full(item)), *item.changed, length=8)


def batches(draft: Draft, keys: Sequence[str]) -> list[list[str]]:
    """Keys in groups that fit one request. A Story and its Tasks are never split."""
    cut: list[list[str]] = []
    size, story = _BATCH_CHARACTERS, None
    for item in filter(None, map(draft.get, keys)):
        family = item.parent_key if item.type is ItemType.TASK else item.key
        if size >= _BATCH_CHARACTERS and family != story:
            cut.append([])
            size = 0
        cut[-1].append(item.key)
        size, story = size + len(str(in_full(item))), family
    return [[NOTE]] if NOTE in keys else cut


def material(draft: Draft, keys: Sequence[str]) -> dict[str, Any]:
    items = list(filter(None, map(draft.get, keys)))
    above = dict.fromkeys(item.parent_key or "" for item in items if item.parent_key not in keys)
    ids = dict.fromkeys(id_ for item in items for id_ in item.requirement_ids if id_ in draft.requirements)
    return {
        "architecture_note": draft.head.note,
        "requirements": {id_: draft.requirements[id_].text for id_ in ids},
        "context": [_shown(draft, parent) for parent in filter(None, map(draft.get, above))],
        "items": [_shown(draft, item) for item in items],
    }


def _shown(draft: Draft, item: Item) -> dict[str, Any]:
    shown = {"type": item.type.value, **in_full(item)}
    if item.type is not ItemType.FEATURE:
        return shown | {"parent": item.parent_key}
    # Even those that a person closed or deleted, so that they are not reported as missing.
    stories = [story for story in draft.children(item.key) if story.status == "active"]
    stories.sort(key=lambda story: story.key)
    return shown | ({"stories": list(map(in_short, stories[:_STORIES_LISTED]))} if stories else {})
