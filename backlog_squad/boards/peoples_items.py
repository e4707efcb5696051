"""Which of the items that a board finds in a place are people's own Features and Stories."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice

from backlog_squad.backlog.item import ItemType
from backlog_squad.formats.board import BoardItem

LEVELS = (ItemType.FEATURE, ItemType.STORY)

NewestFirst = Callable[[Collection[int]], Iterable[BoardItem]]
"""Reads these ids from the highest down, and no further than it is asked to."""


def among_descendants(newest_first: Iterable[BoardItem], limit: int) -> dict[int, BoardItem]:
    return _newest(islice(filter(is_peoples, newest_first), limit + 1), limit)


def in_area(newest_first: Iterable[BoardItem], read: NewestFirst, limit: int) -> dict[int, BoardItem]:
    """The open ones, and the done Stories of the open Features."""
    found = among_descendants((item for item in newest_first if not item.closed), limit)
    if len(found) > limit:
        return found
    children = {child for item in found.values() if item.kind is ItemType.FEATURE for child in item.children}
    done = (item for item in read(children - found.keys()) if item.kind is ItemType.STORY and item.closed)
    return _newest([*found.values(), *among_descendants(done, limit).values()], limit)


def is_peoples(item: BoardItem) -> bool:
    return item.kind in LEVELS and not item.marker and item.phase != "removed" and item.in_project


def _newest(items: Iterable[BoardItem], limit: int) -> dict[int, BoardItem]:
    return {item.id: item for item in sorted(items, key=lambda item: item.id)[-limit - 1 :]}
