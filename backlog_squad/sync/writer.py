"""Sends writes to a board: journal first, then the board, then the journal again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.formats.board import WRITES_PER_CALL, BoardItem, Create, Outcome, Update
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.record import NOTE_FILE, RECORD_FILE, RECORD_VERSION, Record
from backlog_squad.sync.survey import Site, Survey

ROUNDS = 6
"""How often a write is tried in one run when it turns out to be stale or was lost."""

Entry = TypeVar("Entry")


def batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    for start in range(0, len(entries), WRITES_PER_CALL):
        yield entries[start : start + WRITES_PER_CALL]


def worth_another_try(write: Update, outcome: Outcome) -> bool:
    # A dependency that changes direction is refused as a cycle until the other Story has let go.
    if outcome.result == "refused":
        return Field.PREDECESSORS in write.values
    return outcome.result != "saved"


class Writer:
    """Keeps `seen` current as writes are saved."""

    def __init__(self, site: Site, seen: Survey) -> None:
        self.site = site
        self.seen = seen
        self.wrote = False
        """Whether anything was, or may have been, saved."""
        self._record = seen.record
        self._file_id = seen.file_id
        self._uploaded = False
        self._note: tuple[str, str] | None = None

    def announce(self, backlog: Backlog, ids: dict[str, int], plan: str = "") -> None:
        """Make this the record that the markers written from now on point at."""
        old = self._record
        if old and old.backlog.content_digest() == backlog.content_digest():
            plan = plan or old.plan
            # A file that no item holds may be gone, or be another account's, so it goes up again.
            usable = self._uploaded or self._attached() or not self._writable()
            if usable and (old.ids, old.plan) == (ids, plan):
                return
        generation = old.generation + 1 if old else 1
        record = Record(
            version=RECORD_VERSION,
            generation=generation,
            backlog=backlog,
            ids=ids,
            plan=plan,
            earlier=(*old.earlier, self._file_id) if old else (),
            floor=old.floor if old and _shared(old.backlog, old.ids) == _shared(backlog, ids) else generation,
        )
        self._file_id = self.site.board.upload(RECORD_FILE, record.pack())
        self._record, self._uploaded = record, True

    def carries(self, item: Item) -> bool:
        marker = self.seen.marker(item.key)
        return bool(marker and marker.record == self._file_id and self._holds(self.seen.items[item.key]))

    def attach(self, touched: set[str]) -> None:
        """Put the announced record on a Feature before other items name it, so that they need not hold it."""
        if not self._attached():
            self.stamp(self.anchors(touched)[:1])

    def stamp(self, anchors: Sequence[Item]) -> None:
        """One try at giving these items the announced record, and nothing else."""
        for batch in batches(anchors):
            self.refresh([item.key for item in batch])
            self.send(
                [
                    Update(found, item.type, self.stamped(marker), files=self.files(item.type))
                    for item in batch
                    if (marker := self.seen.marker(item.key))
                    and not (found := self.seen.items[item.key]).closed
                    and not self.carries(item)
                ]
            )

    def stamped(self, marker: Marker) -> Marker:
        assert self._record, "announce comes first"
        return replace(marker, generation=self._record.generation, record=self._file_id)

    def files(self, kind: ItemType) -> dict[str, str]:
        assert self._record, "announce comes first"
        note = self._record.backlog.note
        if kind is not ItemType.FEATURE or not note:
            return {RECORD_FILE: self._file_id}
        if not self._note or self._note[0] != note:
            self._note = note, self.site.board.upload(NOTE_FILE, note.encode())
        return {RECORD_FILE: self._file_id, NOTE_FILE: self._note[1]}

    def keep(self) -> None:
        """The announced record is now the one in force."""
        if self._record and self.seen.file_id != self._file_id:
            self.site.journal.keep_record(self._file_id, self._record)
            self.seen.record, self.seen.file_id = self._record, self._file_id

    def refresh(self, keys: Sequence[str]) -> None:
        """Read these again just before writing, since a changed link does not move an item's `rev`."""
        ids = {key: self.seen.items[key].id for key in keys if key in self.seen.items}
        fresh = self.site.board.read(ids.values())
        for key, id_ in ids.items():
            if id_ in fresh:
                self.seen.items[key] = fresh[id_]
            else:
                del self.seen.items[key]

    def send(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        if not writes:
            return []
        self.site.clock.check()
        if not self._attached():
            # Until a file is attached only its uploader can read it, and anyone must be able to continue.
            writes = [replace(write, files={**write.files, RECORD_FILE: self._file_id}) for write in writes]
        numbers = self.site.journal.intend(writes)
        had_written, self.wrote = self.wrote, True
        outcomes = self.site.board.write(writes)
        self.wrote = had_written or any(outcome.result in ("saved", "unknown") for outcome in outcomes)
        if any(outcome.result == "saved" for outcome in outcomes):
            self.keep()
        self.site.journal.settle(numbers, outcomes)
        for write, outcome in zip(writes, outcomes, strict=True):
            if outcome.item:
                self.seen.note(write.marker.key, outcome.item)
        return outcomes

    def anchors(self, touched: set[str]) -> list[Item]:
        """The items that should take the announced record: the Features above what was touched.

        Failing those, any open item will do, because a server may discard a file that is not attached.
        """
        assert self._record, "announce comes first"
        items, floor = self._record.backlog.by_key(), self._record.floor
        roots = set()
        for key in touched & items.keys():
            while parent := items[key].parent_key:
                key = parent
            roots.add(key)
        markers = self._writable()
        writable = [item for item in items.values() if item.key in markers]
        features = [item for item in writable if item.type is ItemType.FEATURE]
        if chosen := [item for item in features if item.key in roots or markers[item.key].generation < floor]:
            return chosen
        holders = [item for item in items.values() if item.type is ItemType.FEATURE or not features]
        return (features or writable)[:1] if touched or not any(map(self.carries, holders)) else []

    def _writable(self) -> dict[str, Marker]:
        markers = {key: self.seen.marker(key) for key, item in self.seen.items.items() if not item.closed}
        return {key: marker for key, marker in markers.items() if marker}

    def _attached(self) -> bool:
        return any(map(self._holds, self.seen.items.values()))

    def _holds(self, item: BoardItem) -> bool:
        return item.files.get(RECORD_FILE) == self._file_id


def _shared(backlog: Backlog, ids: dict[str, int]) -> tuple[str, set[int]]:
    """What every Feature must know."""
    return backlog.note, {ids[item.key] for item in backlog.children()[None] if item.key in ids}
