"""Which requirements have their Story. Every count of coverage, and all work owed for it, starts here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.spec import Value


class Coverage(Value):
    total: int
    covered: int
    missing: tuple[str, ...]
    """Requirements that no Story covers."""
    deleted: tuple[str, ...] = ()
    """Those of `missing` whose Story a person deleted."""


def accounted_for(items: Iterable[Item]) -> set[str]:
    """What these items leave no work for. A deleted one counts: we do not redo what a person took away."""
    return {id_ for item in items for id_ in item.covers}


def covering(items: Iterable[Item]) -> dict[str, list[Item]]:
    """The Stories that cover each requirement. Any other id gives an empty list."""
    stories: dict[str, list[Item]] = defaultdict(list)
    for story in items:
        for id_ in story.covers if story.type is ItemType.STORY and story.live else ():
            stories[id_].append(story)
    return stories


def coverage_of(wanted: Sequence[str], items: Sequence[Item]) -> Coverage:
    stories = covering(items)
    deleted = accounted_for(i for i in items if i.standing == "deleted" and i.type is not ItemType.TASK)
    missing = tuple(id_ for id_ in wanted if not stories[id_])
    return Coverage(
        total=len(wanted),
        covered=len(wanted) - len(missing),
        missing=missing,
        deleted=tuple(id_ for id_ in missing if id_ in deleted),
    )
