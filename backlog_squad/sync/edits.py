"""Tells what a person changed on an item from what we wrote there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import combinations

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.formats.board import BoardItem, number_in_field
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import Placed
from backlog_squad.sync.fingerprints import live_fingerprint
from backlog_squad.sync.render import HTML, LINKS
from backlog_squad.sync.survey import Survey

_DEFAULT_PRIORITY = "2"
_MOST_LOST_LINKS = 10
_SHOWN = (*HTML, Field.ESTIMATE, Field.PRIORITY)

Unedited = Callable[[BoardItem, ItemType], Collection[Field]]


class Edits:
    """Reads nothing itself, except through `unedited`, and only to rule out a false conflict."""

    def __init__(self, backlog: Backlog, unedited: Unedited) -> None:
        self._items = backlog.by_key()
        self._unedited = unedited
        self._stories: dict[str, set[str]] = defaultdict(set)
        for item in backlog.items:
            for name in (item.key, *item.requirement_ids) if item.type is ItemType.STORY else ():
                self._stories[name].add(item.key)

    def among(
        self, names: Iterable[Field], item: BoardItem, kind: ItemType, seen: Survey, keys: Mapping[str, str]
    ) -> list[Field]:
        """Those of the named fields that a person has changed since we wrote them."""
        changed = [name for name in names if not self._as_written(item, name, seen, keys)]
        if any(name in HTML for name in changed):
            # A server may rewrite HTML in a way that the fingerprint does not allow for.
            ours = self._unedited(item, kind)
            return [name for name in changed if name not in ours]
        return changed

    def _as_written(self, item: BoardItem, name: Field, seen: Survey, keys: Mapping[str, str]) -> bool:
        written = item.marker.written.get(name, "") if item.marker else ""
        # A person who copies our text from the comment about a conflict hands the field back to us.
        told = item.marker.told.get(name) if item.marker else None
        if live_fingerprint(item, name, keys) in (written, told):
            return True
        if name is Field.PRIORITY:
            # The server gives a priority to an item that is created without one.
            return not written and item.values.get(name) == _DEFAULT_PRIORITY
        ours = self._items.get(item.marker.key) if item.marker and name in LINKS else None
        if not ours:
            return False
        # Deleting an item takes the links to it along, and that is no edit of their other ends.
        waits_for = {key for named in ours.depends_on for key in self._stories[named]}
        targets = {ours.parent_key or ""} if name is Field.PARENT else waits_for
        gone = sorted(key for key in targets if key and key not in seen.items)[:_MOST_LOST_LINKS]
        return any(
            live_fingerprint(item, name, keys, lost) == written
            for count in range(len(gone))
            for lost in combinations(gone, count + 1)
        )


def placed(backlog: Backlog, seen: Survey) -> dict[str, Placed]:
    """Each item as people see it on the board."""
    keys, edits = seen.keys(), Edits(backlog, lambda item, kind: ())
    return {
        item.key: Placed(
            id=found.id,
            url=found.url,
            title=found.values.get(Field.TITLE, ""),
            parent_key=keys.get(found.values.get(Field.PARENT, "")),
            state=found.state,
            phase=found.phase,
            estimate=max(number_in_field(found.values.get(Field.ESTIMATE, "")) or 0, 0),
            edited={
                name: found.values.get(name, "") for name in edits.among(_SHOWN, found, item.type, seen, keys)
            },
        )
        for item in backlog.items
        if (found := seen.items.get(item.key))
    }
