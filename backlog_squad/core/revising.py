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
    """The items, and the Tasks whose Story now says something else."""

    def says(story: Item) -> tuple[str, ...]:
        return story.title, story.description, story.criteria, story.contract

    stale = [
        task.but(
            rework=task.rework or "Its Story was revised. Bring it into line, or keep it if it still fits."
        )
        for item in items
        if item.type is ItemType.STORY and (before := draft.get(item.key)) and says(before) != says(item)
        for task in draft.children(item.key)
        if task.editable
    ]
    return [*items, *stale]
