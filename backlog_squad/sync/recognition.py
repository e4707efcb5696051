"""Which item on the board is which of the backlog's. People copy a marker along with the other links."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field
from backlog_squad.formats.record import Record
from backlog_squad.store.journal import Entry
from backlog_squad.sync.fingerprints import fingerprint


def holders_by_key(found: Mapping[int, BoardItem], backlog: str) -> dict[str, list[BoardItem]]:
    """Oldest first."""
    holders: dict[str, list[BoardItem]] = defaultdict(list)
    for _, item in sorted(found.items()):
        if item.marker and item.marker.backlog == backlog:
            holders[item.marker.key].append(item)
    return holders


def is_twin(item: BoardItem) -> bool:
    """Whether it passes for the item that its marker names. A copy that was put to other use does not."""
    return item.in_project and not item.closed and _as_written(item, Field.TITLE)


class Recognition:
    def __init__(
        self, record: Record, file_id: str, found: Mapping[int, BoardItem], creates: Sequence[Entry]
    ) -> None:
        """`creates` are those that this machine knows it made, whether or not it has since undone them."""
        self._file_id = file_id
        self._found = found
        self._surely_ours = {*record.undone, *(entry.item_id for entry in creates)}
        self._made_here = {entry.marker.key for entry in creates if entry.marker.record == file_id}

    def original(
        self, item: Item, recorded: int | None, holders: Sequence[BoardItem], parent: BoardItem | None
    ) -> BoardItem | None:
        if recorded and recorded in self._found:
            return self._found[recorded]
        if item.adopted:
            return next((holder for holder in holders if holder.id == item.adopted), None)
        for holder in holders:
            identical = is_twin(holder) and _as_written(holder, Field.DESCRIPTION)
            if identical or (not recorded and self._was_created_as(item, holder, parent)):
                return holder
        return None

    def parent_of(self, children: Collection[BoardItem]) -> BoardItem | None:
        """For an item that no record lists and that has lost its marker: its children still hang from it."""
        parents = (self._found.get(int(child.values.get(Field.PARENT) or 0)) for child in children)
        return next((parent for parent in parents if parent and not parent.marker), None)

    def _was_created_as(self, item: Item, holder: BoardItem, parent: BoardItem | None) -> bool:
        if holder.id in self._surely_ours:
            return True
        # Another machine's run may have died before it recorded the id, and people may have edited it since.
        if not holder.marker or holder.marker.record != self._file_id or item.key in self._made_here:
            return False
        in_place = bool(parent and holder.id in parent.children) or item.type is ItemType.FEATURE
        return in_place or _as_written(holder, Field.TITLE) or _as_written(holder, Field.DESCRIPTION)


def _as_written(item: BoardItem, name: Field) -> bool:
    return item.marker is not None and fingerprint(
        name, item.values.get(name, "")
    ) == item.marker.written.get(name, "")
