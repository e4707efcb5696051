"""What a board holds of one backlog right now."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.delivery import Deliveries
from backlog_squad.backlog.item import Item, ItemType, Standing
from backlog_squad.boards.board import Board
from backlog_squad.boards.peoples_items import is_peoples
from backlog_squad.core.errors import BoardError
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.record import RECORD_FILE, Delivered, Record, unpack_record
from backlog_squad.formats.versioned import FormatError
from backlog_squad.store.journal import Journal
from backlog_squad.sync import facts
from backlog_squad.sync.recognition import Recognition, holders_by_key, is_twin
from backlog_squad.sync.site import Site


class BadRecord(BoardError):
    """The board answered, and what it holds of a backlog's record is of no use."""


@dataclass
class Survey:
    record: Record | None = None
    file_id: str = ""
    items: dict[str, BoardItem] = field(default_factory=dict)
    """By key."""
    ids: dict[str, int] = field(default_factory=dict)
    """Every item that was ever created, whether or not it is still there."""
    twins: list[BoardItem] = field(default_factory=list)
    """Items that pass for this backlog's, and are not the ones that its record means."""
    delivered: dict[str, Delivered] = field(default_factory=dict)
    conflicts: facts.Conflicts = field(default_factory=dict)
    generation: int = 0
    """The highest in any marker. A copied item can outlive an undo, and a new record must outrank it."""

    @property
    def base(self) -> str:
        return self.record.backlog.content_digest() if self.record else ""

    def keys(self) -> dict[str, str]:
        """Each key by its board id, as a string because link fields hold ids that way."""
        return {str(id_): key for key, id_ in self.ids.items()}

    def marker(self, key: str) -> Marker | None:
        """None unless the item is ours to write: marked, open, and still in this project."""
        item = self.items.get(key)
        return item.marker if item and _marked_as(key, item) and item.in_project and not item.closed else None

    def update(self, later: "Survey") -> None:
        """In place, because the publisher, its writer and the recorder share this object."""
        vars(self).update(vars(later))

    def note(self, key: str, item: BoardItem) -> None:
        self.items[key] = item
        self.ids[key] = item.id

    def meet(self, board: Board, backlog: Backlog) -> None:
        """Read the items of people's that this backlog adopts, and that no marker has led to yet."""
        new = {item.adopted: item for item in backlog.items if item.adopted and item.key not in self.ids}
        for id_, found in (board.read(new.keys() - self.ids.values()) if new else {}).items():
            if is_peoples(found) and found.kind is new[id_].type:
                self.note(new[id_].key, found)

    def awaits_marker(self, item: Item) -> bool:
        """An adopted item that once had its marker was let go by a person, and does not get another."""
        found, delivered = self.items.get(item.key), self.delivered.get(item.key)
        return bool(item.adopted and found and not found.marker and not (delivered and delivered.text))

    def claim(self, backlog: Backlog) -> None:
        """A twin that has the key of an item yet to be created is that item, back from the recycle bin."""
        wanted = {item.key for item in backlog.items if item.editable}
        for twin in list(self.twins):
            if twin.marker and twin.marker.key in wanted and twin.marker.key not in self.ids:
                self.twins.remove(twin)
                self.note(twin.marker.key, twin)

    def deliveries(self, backlog: Backlog) -> Deliveries:
        return Deliveries(backlog, {key: delivery.versions for key, delivery in self.delivered.items()})

    def observed(self, backlog: Backlog) -> Backlog:
        """The backlog with what people have done to each item."""
        deliveries = self.deliveries(backlog)
        items: dict[str | None, Item] = {}
        for item in backlog.in_spec_order().items:
            standing = self._standing(item, items.get(item.parent_key))
            closed_story = (
                standing == "closed" and item.type is ItemType.STORY and not self.awaits_marker(item)
            )
            items[item.key] = lifecycle.observed(
                item, standing, deliveries.missed(item) if closed_story else {}
            )
        return backlog.but(items=tuple(items.values()))

    def _standing(self, item: Item, parent: Item | None) -> Standing:
        """An item that lost its marker or left the project is a person's, as a closed one is.

        Nothing is created under a deleted item, and a closed Story's Tasks are left as they are.
        """
        above = parent.standing if parent else "open"
        done = above == "closed" and item.type is ItemType.TASK
        if not (found := self.items.get(item.key)):
            return "deleted" if item.key in self.ids or item.adopted or above == "deleted" or done else "open"
        if found.phase == "removed":
            return "deleted"
        if self.awaits_marker(item):
            return "closed" if found.closed else "open"
        return "open" if self.marker(item.key) and not done else "closed"


def _marked_as(key: str, item: BoardItem) -> bool:
    """Another backlog may have adopted an item that this one let go of, or was about to take."""
    return bool(item.marker and item.marker.key == key)


def survey(site: Site, draft: Backlog | None = None) -> Survey:
    """Look at the board, and at the items that the draft adopts."""
    seen = _settled(site)
    if draft:
        seen.meet(site.board, draft)
    return seen


def _settled(site: Site) -> Survey:
    """While a create of ours has no known outcome, look again after a pause."""
    seen = _look(site)
    for times in (1, 2):
        if not site.journal.awaited():
            return seen
        site.pause(tr("a write's outcome is unknown, so the board is checked before anything is sent"), times)
        seen = _look(site)
    site.journal.stop_waiting()
    return seen


def fetch_record(board: Board, marker: Marker) -> Record:
    content = board.download(marker.record)
    try:
        if content is None:
            raise FormatError(
                tr(
                    "is missing, or only its uploader may read it. Run the same command from the "
                    "account and the machine that last did, restore the Feature that held it, or "
                    "pass another --name"
                )
            )
        record = unpack_record(content)
        if backlog_id(record.backlog.name) != marker.backlog:
            raise FormatError(tr("belongs to another backlog"))
    except FormatError as error:
        raise BadRecord(
            tr(
                "The backlog is on the board, but its attachment {record_file} {error}.",
                record_file=RECORD_FILE,
                error=error,
            )
        ) from error
    return record


def _look(site: Site) -> Survey:
    wanted = backlog_id(site.name)
    file_id, record = stored_id, stored = site.journal.record() or ("", None)
    created = {entry.item_id for entry in site.journal.creates("saved") if entry.item_id}
    asked = {*created, *(record.ids.values() if record else ())}
    found = site.board.find(wanted, asked)
    holders = holders_by_key(found, wanted)
    _claim_late_arrivals(site.journal, holders)

    markers = [item.marker for items in holders.values() for item in items if item.marker]
    parents = {int(item.values.get(Field.PARENT) or 0) for items in holders.values() for item in items}
    unmarked = site.board.read(parents - found.keys() - {0})
    newest = max(markers, key=lambda marker: (marker.generation, marker.record), default=None)
    # This machine's copy wins if it is the board's record or a later one, whose Feature may be deleted.
    if newest and not (record and newest.record in (file_id, *record.earlier)):
        file_id, record = newest.record, fetch_record(site.board, newest)
    if not record:
        return Survey()
    found |= unmarked
    file_id, record = _latest_attached(site.board, found, file_id, record)
    found |= site.board.read(set(record.ids.values()) - found.keys() - asked)

    seen = _recognised(site.journal, record, file_id, found, holders)
    features = {seen.ids.get(item.key) for item in record.backlog.features() if not item.adopted}
    peoples = {item.key for item in record.backlog.items if item.adopted}
    left = any(_marked_as(key, item) or key not in peoples for key, item in seen.items.items())
    if not left and features.isdisjoint(created):
        # With no item left, an undo looks the same as a person deleting them all. Only the machine that
        # created the Features can tell which it was, so any other starts afresh.
        return Survey(generation=newest.generation if newest else 0)
    seen.meet(site.board, record.backlog)
    seen.delivered = facts.deliveries(record.backlog, seen.items, record.delivered, site.board.layout())
    seen.conflicts = facts.conflicts(seen.items, record.conflicts)
    # A conflict that the record lacks is remembered here, since a look at the board writes nothing to it.
    if not stored or (stored_id, stored.conflicts) != (file_id, seen.conflicts):
        site.journal.keep_record(file_id, record.but(conflicts=seen.conflicts))
    return seen


def _latest_attached(
    board: Board, found: Mapping[int, BoardItem], file_id: str, record: Record
) -> tuple[str, Record]:
    """A Feature whose marker a person removed may hold a later record than any marker names."""
    files = {item.files.get(RECORD_FILE) for item in found.values() if not item.marker}
    for other in sorted(filter(None, files - {file_id, *record.earlier})):
        try:
            later = fetch_record(board, Marker(backlog_id(record.backlog.name), "", record=other))
        except BadRecord:
            continue
        if file_id in later.earlier:
            file_id, record = other, later
    return file_id, record


def _recognised(
    journal: Journal,
    record: Record,
    file_id: str,
    found: Mapping[int, BoardItem],
    holders: Mapping[str, list[BoardItem]],
) -> Survey:
    items = record.backlog.in_spec_order().items
    # A create that this machine saw saved counts even if the run died before it could record the id.
    unrecorded = {
        entry.marker.key: entry.item_id
        for entry in journal.creates("saved")
        if entry.item_id and (entry.marker.record == file_id or entry.item_id in found)
    }
    ids = {item.key: unrecorded[item.key] for item in items if item.key in unrecorded} | record.ids
    seen = Survey(record, file_id, ids=ids, generation=record.generation)
    recognition = Recognition(record, file_id, found, journal.creates("saved", "removed"))
    children: dict[str | None, list[BoardItem]] = defaultdict(list)
    for item in items:
        parent = seen.items.get(item.parent_key or "")
        if original := recognition.original(item, ids.get(item.key), holders.get(item.key, ()), parent):
            seen.note(item.key, original)
            children[item.parent_key].append(original)
    for item in reversed(items):
        parent = None if item.key in ids or item.adopted else recognition.parent_of(children[item.key])
        if parent and parent.id not in ids.values():
            seen.note(item.key, parent)
            children[item.parent_key].append(parent)
    chosen = {item.id for item in seen.items.values()}
    seen.twins = [
        item for each in holders.values() for item in each if item.id not in chosen and is_twin(item)
    ]
    return seen


def _claim_late_arrivals(journal: Journal, holders: Mapping[str, list[BoardItem]]) -> None:
    unconfirmed = journal.creates("sent", "unseen")
    claimed = {entry.item_id for entry in journal.creates("saved", "removed")} if unconfirmed else set()
    landed = []
    for entry in unconfirmed:
        for item in holders.get(entry.marker.key, ()):
            if item.id not in claimed and item.marker and item.marker.record == entry.marker.record:
                claimed.add(item.id)
                landed.append((entry, item))
                break
    if landed:
        journal.landed(landed)
