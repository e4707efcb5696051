"""What a board holds of one backlog right now."""

from collections import defaultdict
from dataclasses import dataclass, field

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.boards.board import Board
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import BoardError
from backlog_squad.core.events import Listener, Waiting
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.record import RECORD_FILE, Record, unpack_record
from backlog_squad.formats.result import Placed
from backlog_squad.formats.versioned import FormatError
from backlog_squad.store.journal import Journal


class BadRecord(BoardError):
    """The board answered, and what it holds of a backlog's record is of no use."""


@dataclass(frozen=True)
class Site:
    """One backlog on one board, and what is needed to work on it."""

    name: str
    board: Board
    journal: Journal
    clock: Clock
    listener: Listener

    def pause(self, reason: str, times: float = 1) -> None:
        if seconds := self.board.settle_seconds * times:
            self.listener(Waiting(reason, seconds))
            self.clock.sleep(seconds)


@dataclass
class Survey:
    record: Record | None = None
    file_id: str = ""
    items: dict[str, BoardItem] = field(default_factory=dict)
    """By key."""
    ids: dict[str, int] = field(default_factory=dict)
    """Every item that was ever created, whether or not it is still there."""
    twins: list[BoardItem] = field(default_factory=list)
    """Items with this backlog's marker that are not the ones its record means."""

    @property
    def base(self) -> str:
        return self.record.backlog.content_digest() if self.record else ""

    def marker(self, key: str) -> Marker | None:
        """None unless the item is ours to write: marked, and still in this project."""
        item = self.items.get(key)
        return item.marker if item and item.in_project else None

    def note(self, key: str, item: BoardItem) -> None:
        self.items[key] = item
        self.ids[key] = item.id

    def claim(self, backlog: Backlog) -> None:
        """A twin that has the key of an item yet to be created is that item, back from the recycle bin."""
        wanted = {item.key for item in backlog.items if item.editable}
        for twin in list(self.twins):
            key = twin.marker.key if twin.marker else ""
            if key in wanted and key not in self.ids and twin.in_project and not twin.closed:
                self.twins.remove(twin)
                self.note(key, twin)

    def with_standing(self, backlog: Backlog) -> Backlog:
        """An item that lost its marker or left the project is a person's, as a closed one is.

        Nothing is created under a deleted item, and a closed Story's Tasks are neither added to nor
        rewritten.
        """
        standings: dict[str | None, str] = {}

        def standing(item: Item) -> str:
            above = standings.get(item.parent_key)
            done = above == "closed" and item.type is ItemType.TASK
            if found := self.items.get(item.key):
                return "open" if self.marker(item.key) and not found.closed and not done else "closed"
            return "deleted" if item.key in self.ids or above == "deleted" or done else "open"

        items = []
        for item in backlog.in_spec_order().items:
            now = standings[item.key] = standing(item)
            items.append(item if now == item.standing else item.but(standing=now))
        return backlog.but(items=tuple(items))

    def placed(self) -> dict[str, Placed]:
        keys = {str(item.id): key for key, item in self.items.items()}
        return {
            key: Placed(
                id=item.id,
                url=item.url,
                title=item.values.get(Field.TITLE, ""),
                parent_key=keys.get(item.values.get(Field.PARENT, "")),
                state=item.state,
            )
            for key, item in self.items.items()
        }


def survey(site: Site) -> Survey:
    """Look at the board. While a create of ours has no known outcome, look again after a pause."""
    seen = _look(site)
    for times in (1, 2):
        if not site.journal.awaited():
            return seen
        site.pause("a write's outcome is unknown, so the board is checked before anything is sent", times)
        seen = _look(site)
    site.journal.stop_waiting()
    return seen


def fetch_record(board: Board, marker: Marker) -> Record:
    content = board.download(marker.record)
    try:
        if content is None:
            raise FormatError(
                "is missing, or only its uploader may read it. Run the same command from the account and "
                "the machine that last did, restore the Feature that held it, or pass another --name"
            )
        record = unpack_record(content)
        if backlog_id(record.backlog.name) != marker.backlog:
            raise FormatError("belongs to another backlog")
    except FormatError as error:
        raise BadRecord(f"The backlog is on the board, but its attachment {RECORD_FILE} {error}.") from error
    return record


def _look(site: Site) -> Survey:
    wanted = backlog_id(site.name)
    file_id, record = site.journal.record() or ("", None)
    created = {entry.item_id for entry in site.journal.creates("saved") if entry.item_id}
    asked = {*created, *(record.ids.values() if record else ())}
    found = site.board.find(wanted, asked)

    markers = [item.marker for item in found.values() if item.marker and item.marker.backlog == wanted]
    newest = max(markers, key=lambda marker: (marker.generation, marker.record), default=None)
    # The stored record outlives the Feature that held it, but never overrules one that it has not heard of.
    if newest and not (record and newest.record in (file_id, *record.earlier)):
        file_id, record = newest.record, fetch_record(site.board, newest)
        site.journal.keep_record(file_id, record)
        found |= site.board.read(set(record.ids.values()) - found.keys() - asked)

    holders: dict[str, list[BoardItem]] = defaultdict(list)
    for _, item in sorted(found.items()):
        if item.marker and item.marker.backlog == wanted:
            holders[item.marker.key].append(item)
    _claim_late_arrivals(site.journal, holders)
    if not record:
        return Survey()

    known = record.backlog.by_key()
    # A create that this machine saw saved counts even if the run died before it could record the id.
    since = {
        entry.marker.key: entry.item_id
        for entry in site.journal.creates("saved")
        if entry.item_id
        and entry.marker.key in known
        and (entry.marker.record == file_id or entry.item_id in found)
    }
    seen = Survey(record, file_id, ids=since | record.ids)
    features = {seen.ids.get(item.key) for item in record.backlog.children()[None]}
    if not found and features.isdisjoint(created):
        # Only the machine that made a backlog knows that its absence is not the work of an undo.
        return Survey()
    for key in known:
        holder = found.get(seen.ids.get(key, 0)) or next(iter(holders[key]), None)
        if holder:
            seen.note(key, holder)
    chosen = {item.id for item in seen.items.values()}
    seen.twins = [item for items in holders.values() for item in items if item.id not in chosen]
    return seen


def _claim_late_arrivals(journal: Journal, holders: dict[str, list[BoardItem]]) -> None:
    unconfirmed = journal.creates("sent", "unseen")
    claimed = {entry.item_id for entry in journal.creates("saved", "removed")} if unconfirmed else set()
    landed = []
    for entry in unconfirmed:
        for item in holders[entry.marker.key]:
            if item.id not in claimed and item.marker and item.marker.record == entry.marker.record:
                claimed.add(item.id)
                landed.append((entry, item))
                break
    if landed:
        journal.landed(landed)
