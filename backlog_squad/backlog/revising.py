"""What follows when an item has been written or rewritten."""

from collections.abc import Sequence

from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType

WRITE_OUT = "Only its title and requirements are fixed so far. Write its description."


def revised(item: Item) -> Item:
    return item.but(
        changed={},
        revised_for=tuple(dict.fromkeys([*item.revised_for, *item.changed])),
        rework="" if item.description else WRITE_OUT,
        needs_check=item.type is ItemType.STORY and not item.outline,
    )


def with_stale_tasks(items: Sequence[Item], draft: Draft) -> list[Item]:
    """The items as an agent wrote them, and the Tasks whose Story now says something else."""
    stale = [
        task.but(
            rework=task.rework or "Its Story was revised. Bring it into line, or keep it if it still fits."
        )
        for item in items
        if item.type is ItemType.STORY and (before := draft.get(item.key)) and _says(before) != _says(item)
        for task in draft.children(item.key)
        # Replacing a placeholder changes no requirement, so it is no reason to touch a person's words.
        if task.editable and not (task.reworded and before.placeholder and not before.changed)
    ]
    return [*(_succeeding(draft.get(item.key), item) for item in items), *stale]


def _succeeding(before: Item | None, item: Item) -> Item:
    if not before:
        return item
    gained = (id_ for id_ in item.requirement_ids if id_ not in before.requirement_ids)
    return item.but(
        revised_for=tuple(dict.fromkeys([*item.revised_for, *gained])),
        reworded=item.reworded and _says(item) == _says(before),
    )


def _says(item: Item) -> tuple[str, ...]:
    return item.title, item.description, item.criteria, item.contract
