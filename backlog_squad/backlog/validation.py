"""Whether a backlog's items are valid."""

from collections import Counter
from collections.abc import Collection

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.coverage import accounted_for
from backlog_squad.backlog.item import PARENT_TYPE, TITLE_LIMIT, Item, ItemType, title_length
from backlog_squad.core.text import fold, listed, printable


def mistakes(backlog: Backlog, published: Collection[str] = ()) -> list[str]:
    """Everything in an edited backlog that the registry would have refused from an agent.

    Two items whose keys are `published` may share a title: reviving or reopening one can do that.
    """
    items = backlog.by_key()
    known = {requirement.id for requirement in backlog.requirements}
    placed = accounted_for(backlog.live(ItemType.FEATURE)) | backlog.dismissed.keys()
    keys = Counter(item.key for item in backlog.items)
    found = [f"{key}: this key is used {count} times" for key, count in keys.items() if count > 1]
    if not backlog.name.strip():
        found.append("name: the backlog must have one")
    titles: dict[tuple[str | None, str], str] = {}
    for item in backlog.items:
        found += [f"{item.key}: {mistake}" for mistake in _item_mistakes(item, items, known)]
        if not item.editable:
            continue
        first = titles.setdefault((item.parent_key, fold(item.title)), item.key)
        if first != item.key and not (first in published and item.key in published):
            found.append(f"{item.key}: another item under the same parent has this title")
        parent = items.get(item.parent_key or "")
        if item.type is ItemType.STORY and parent and parent.type is ItemType.FEATURE:
            if parent.status != "active" and parent.key not in published:
                found.append(f"{item.key}: its feature {parent.key} is {parent.status}; move or drop it too")
            held = parent.requirement_ids if parent.status == "active" else ()
            # The next run would move such a Story to the Feature that holds its requirements.
            if foreign := [id_ for id_ in item.requirement_ids if id_ in placed and id_ not in held]:
                found.append(f"{item.key}: its feature {parent.key} must also cite {listed(foreign)}")
    found += [f"dismissed: {id_} is not a passage without an id" for id_ in _wrongly_dismissed(backlog)]
    return found


def _item_mistakes(item: Item, items: dict[str, Item], known: set[str]) -> list[str]:
    found = []
    if not item.title.strip() or title_length(item.title) > TITLE_LIMIT:
        found.append(f"the title must have 1 to {TITLE_LIMIT} characters")
    if "\n" in item.title or printable(item.title) != item.title:
        found.append("the title must be one line of text")
    parent = items.get(item.parent_key or "")
    if item.type is ItemType.FEATURE:
        if item.parent_key:
            found.append("a feature has no parent_key")
    elif not parent or parent.type is not PARENT_TYPE[item.type]:
        found.append(f"parent_key {item.parent_key} is not a {PARENT_TYPE[item.type]} in this plan")
    if item.status == "active":
        found += [
            f"{id_} is not a requirement of the spec" for id_ in item.requirement_ids if id_ not in known
        ]
        if item.type is not ItemType.TASK and not item.requirement_ids:
            found.append("it cites no requirement")
    return found


def _wrongly_dismissed(backlog: Backlog) -> list[str]:
    passages = {requirement.id for requirement in backlog.requirements if not requirement.labelled}
    return [id_ for id_ in backlog.dismissed if id_ not in passages]
