"""The backlog that is left when a run has been taken back."""

from collections.abc import Collection

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.following import follow
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.tidy import tidy


def restored(before: Backlog, after: Backlog, remaining: Collection[str], spared: Collection[str]) -> Backlog:
    """`before` the run, plus what had to stay of it. `remaining` has the keys that are still on the board.

    A spared item that the run only reworded gets its earlier text back here, and the next run writes that.
    """
    # An id that people have seen is never given to another question.
    known = {question.id for question in before.questions}
    carried = follow(after, before.requirements, before.set_aside)
    before = before.but(questions=(*before.questions, *(q for q in carried.questions if q.id not in known)))
    items, later = before.by_key(), carried.by_key()
    staying: dict[str, Item] = {}
    for key in remaining:
        item = later.get(key)
        if item and key in spared and item.type is ItemType.STORY and _gained(item, items.get(key, item)):
            staying[key] = item
            stale = lifecycle.left_stale(before.children()[key], items[key], item)
            staying |= {task.key: task for task in stale}
        while item and item.key not in items:
            staying[item.key] = lifecycle.owing_tasks(item, True)
            item = later.get(item.parent_key or "")
    if not staying:
        return before
    taken = {id_ for item in staying.values() if item.type is ItemType.STORY for id_ in item.requirement_ids}
    for key, story in items.items():
        if story.type is ItemType.STORY and key in later and later[key].standing == "closed":
            replaced = taken.intersection(story.requirement_ids).difference(later[key].requirement_ids)
            items[key] = lifecycle.handed_over(story, replaced) if replaced else story
    return tidy(before.but(items=tuple((items | staying).values())))


def _gained(later: Item, earlier: Item) -> bool:
    """Whether the run gave it a requirement that the earlier spec does not have."""
    return any(gone not in earlier.lost for gone in later.lost)
