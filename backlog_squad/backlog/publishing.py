"""What a draft becomes at the moment that it goes to the board."""

from collections.abc import Collection

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.questions import with_question_ids
from backlog_squad.backlog.tidy import tidy


def publishable(backlog: Backlog, published: Collection[str]) -> Backlog:
    """`published` holds the keys of the items that have ever been on the board."""
    return with_question_ids(_without_unwanted(_with_successors(backlog), published))


def reopened(draft: Backlog, now: Backlog, published: Backlog) -> list[str]:
    """The Stories that a draft replaces because they were closed, and that can be updated after all."""
    before, after = published.by_key(), now.by_key()
    return [
        item.key
        for item in draft.items
        if item.type is ItemType.STORY
        and (item.standing, after[item.key].standing) == ("closed", "open")
        and len(item.covers) < len(before.get(item.key, item).requirement_ids)
    ]


def _with_successors(backlog: Backlog) -> Backlog:
    if not any(item.missed for item in backlog.items):
        return backlog
    taken = accounted_for(item for item in backlog.items if item.type is ItemType.STORY)
    items = (lifecycle.handed_over(i, taken & i.missed.keys()) if i.missed else i for i in backlog.items)
    return tidy(backlog.but(items=tuple(items)))


def _without_unwanted(backlog: Backlog, published: Collection[str]) -> Backlog:
    """Items that were dropped before they ever reached the board leave no trace."""
    needed: set[str | None] = set()
    for item in reversed(backlog.in_spec_order().items):
        if item.status == "active" or item.key in published or item.key in needed:
            needed |= {item.key, item.parent_key}
    gone = {item.key for item in backlog.items} - needed
    if not gone:
        return backlog
    # If an obsolete Story is revived later, its unpublished Tasks must be written again.
    bare = {item.parent_key for item in backlog.items if item.key in gone and item.lost}
    kept = (lifecycle.owing_tasks(i, True) if i.key in bare else i for i in backlog.items if i.key in needed)
    return backlog.but(
        items=tuple(
            item.but(depends_on=tuple(name for name in item.depends_on if name not in gone)) for item in kept
        )
    )
