"""What follows when an item has been written or rewritten."""

from collections.abc import Sequence

from backlog_squad.core.draft import Draft
from backlog_squad.core.item import Item, ItemType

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
    rewritten = {
        item.key: before for item in items if (before := draft.get(item.key)) and _says(before) != _says(item)
    }
    stale = [
        task.but(
            rework=task.rework or "Its Story was revised. Bring it into line, or keep it if it still fits."
        )
        for before in rewritten.values()
        if before.type is ItemType.STORY
        for task in draft.children(before.key)
        # Replacing a placeholder changes no requirement, so it is no reason to touch a person's words.
        if task.editable and not (task.reworded and before.placeholder and not before.changed)
    ]
    return [*(item.but(reworded=False) if item.key in rewritten else item for item in items), *stale]


def _says(item: Item) -> tuple[str, ...]:
    return item.title, item.description, item.criteria, item.contract
