"""Turns what Stories say they depend on into predecessor links that a board will accept."""

from collections import Counter
from dataclasses import dataclass, field

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.capacity import OUR_LINKS
from backlog_squad.backlog.item import Item, ItemType

_USUAL_PRIORITY = 2


@dataclass
class Dependencies:
    predecessors: dict[str, list[str]] = field(default_factory=dict)
    """Story key to the keys it waits for. Never holds a cycle."""
    unknown: list[tuple[str, str]] = field(default_factory=list)
    """A Story's key, and a reference of its that names no Story or requirement."""
    cycles: list[list[str]] = field(default_factory=list)
    """Each key waits for the next, and the last for the first. That last link is left out."""
    crowded: Counter[str] = field(default_factory=Counter)
    """By the key of a Story that has all the links it can hold, how many more were left out."""


def resolve_dependencies(backlog: Backlog) -> Dependencies:
    # Key order, not spec order: moving a section of the spec must not move a link.
    stories = sorted(backlog.live(ItemType.STORY), key=lambda story: story.key)
    owner = {story.key: story.key for story in stories}
    for story in stories:
        for id_ in story.covers:
            owner.setdefault(id_, story.key)
    known = {item.key for item in backlog.items if item.type is ItemType.STORY}
    known |= {requirement.id for requirement in backlog.requirements}

    found = Dependencies()
    for story in stories:
        references = [name for name in story.depends_on if name not in story.requirement_ids]
        found.unknown += [(story.key, name) for name in references if name not in known]
        found.predecessors[story.key] = sorted({owner[name] for name in references if name in owner})
    _break_cycles(found)
    _keep_within_the_limit(found)
    return found


def _keep_within_the_limit(found: Dependencies) -> None:
    """A link counts against the Stories at both of its ends."""
    links: Counter[str] = Counter()
    for key, awaited in found.predecessors.items():
        kept = []
        for other in awaited:
            if full := [end for end in (key, other) if links[end] >= OUR_LINKS]:
                found.crowded.update(full)
            else:
                links.update((key, other))
                kept.append(other)
        awaited[:] = kept


def _break_cycles(found: Dependencies) -> None:
    """A depth-first walk with its own stack, because a chain can be longer than Python's."""
    seen: set[str] = set()
    for start in found.predecessors:
        if start in seen:
            continue
        seen.add(start)
        path = {start: iter(list(found.predecessors[start]))}
        while path:
            key = next(reversed(path))
            following = next(path[key], None)
            if following is None:
                del path[key]
            elif following in path:
                keys = list(path)
                found.cycles.append(keys[keys.index(following) :])
                found.predecessors[key].remove(following)
            elif following not in seen:
                seen.add(following)
                path[following] = iter(list(found.predecessors[following]))


def in_build_order(backlog: Backlog) -> list[Item]:
    """The most urgent Stories first, each after those that it waits for. Features and Tasks go with them."""
    items, waits_for = backlog.by_key(), resolve_dependencies(backlog).predecessors
    rank: dict[str | None, int] = {}
    for story in sorted(backlog.live(ItemType.STORY), key=lambda story: story.priority or _USUAL_PRIORITY):
        path = [story.key]
        while path:
            if first := next((key for key in waits_for[path[-1]] if key not in rank), None):
                path.append(first)
            else:
                rank.setdefault(items[path[-1]].parent_key, len(rank))
                rank.setdefault(path.pop(), len(rank))
    return sorted(backlog.items, key=lambda item: rank.get(item.key, rank.get(item.parent_key, len(rank))))
