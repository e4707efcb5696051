"""Carries a change at one level of the tree down to the levels below it."""

from collections import Counter, defaultdict

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType


def tidy(backlog: Backlog) -> Backlog:
    """Stories follow their requirements to whichever Feature holds them; Tasks follow their Story."""
    items = backlog.by_key()
    holders: dict[str, list[str]] = defaultdict(list)
    for feature in backlog.live(ItemType.FEATURE):
        for id_ in feature.requirement_ids:
            holders[id_].append(feature.key)

    for item in backlog.items:
        if item.type is ItemType.STORY and item.editable:
            items[item.key] = _rehomed(item, items, holders, backlog.dismissed)
    themes: dict[str, set[str]] = defaultdict(set)
    for item in backlog.items:
        if item.type is ItemType.TASK and item.parent_key:
            items[item.key] = task = lifecycle.following(item, items[item.parent_key])
            if task.status == "active":
                themes[item.parent_key].add(task.theme)
    for key, present in themes.items():
        if items[key].needs_tasks and present.issuperset(backlog.themes_owed):
            items[key] = lifecycle.owing_tasks(items[key], False)
    return backlog.but(items=tuple(items.values())).in_spec_order()


def _rehomed(
    story: Item, items: dict[str, Item], holders: dict[str, list[str]], dismissed: dict[str, str]
) -> Item:
    parent = items[story.parent_key or ""]
    held = set(parent.requirement_ids) if parent.status == "active" else set()
    if held.issuperset(story.requirement_ids):
        return story
    if held.isdisjoint(story.requirement_ids):
        votes = Counter(key for id_ in story.requirement_ids for key in holders[id_])
        if votes:
            parent = items[votes.most_common(1)[0][0]]
            held = set(parent.requirement_ids)
    # A requirement that no Feature holds yet is still Mimi's to place, so the Story keeps it.
    left = [id_ for id_ in story.requirement_ids if id_ not in held and (holders[id_] or id_ in dismissed)]
    kept = tuple(id_ for id_ in story.requirement_ids if id_ not in left)
    if not kept:
        return lifecycle.dropped(story)
    return lifecycle.moved(story, parent.key, left)
