"""Sends writes to a board: journal first, then the board, then the journal again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from backlog_squad.core.backlog import Backlog
from backlog_squad.core.board import WRITES_PER_CALL, Create, Outcome, Update
from backlog_squad.core.item import Item, ItemType
from backlog_squad.core.marker import Marker
from backlog_squad.core.record import NOTE_FILE, RECORD_FILE, RECORD_VERSION, Record
from backlog_squad.sync.survey import Site, Survey

ROUNDS = 6
"""How often a write is tried in one run when it turns out to be stale or was lost."""

Entry = TypeVar("Entry")


def batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    for start in range(0, len(entries), WRITES_PER_CALL):
        yield entries[start : start + WRITES_PER_CALL]


class Writer:
    """Keeps `seen` current as writes are saved."""

    def __init__(self, site: Site, seen: Survey) -> None:
        self.site = site
        self.seen = seen
        self.wrote = False
        """Whether anything was, or may have been, saved."""
        self._record = seen.record
        self._file_id = seen.file_id
        self._note: tuple[str, str] | None = None

    def announce(self, backlog: Backlog, ids: dict[str, int], plan: str = "") -> None:
        """Make this the record that the markers written from now on point at."""
        record = self._record
        if record and (record.ids, record.backlog.content_digest()) == (ids, backlog.content_digest()):
            return
        generation = record.generation + 1 if record else 1
        record = Record(version=RECORD_VERSION, generation=generation, backlog=backlog, ids=ids, plan=plan)
        self._file_id = self.site.board.upload(RECORD_FILE, record.pack())
        self._record = record

    def anchored(self, items: Sequence[Item]) -> bool:
        """Whether one of these carries the announced record. A server may discard an unattached file."""
        return any(self.carries(item) for item in items)

    def carries(self, item: Item) -> bool:
        marker = self.seen.marker(item.key)
        return bool(marker and marker.record == self._file_id)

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

    def anchors(self, backlog: Backlog, touched: set[str], *, everywhere: bool = False) -> list[Item]:
        """The items that should take the announced record: the Features above what was touched.

        Failing those, any open item will do, so that the record never stays off the board.
        """
        items = backlog.by_key()
        roots = set()
        for key in touched & items.keys():
            while parent := items[key].parent_key:
                key = parent
            roots.add(key)
        writable = [i for i in backlog.items if self.seen.marker(i.key) and not self.seen.items[i.key].closed]
        features = [item for item in writable if item.type is ItemType.FEATURE]
        chosen = [item for item in features if everywhere or item.key in roots]
        holders = [item for item in backlog.items if item.type is ItemType.FEATURE or not features]
        if not chosen and (touched or not self.anchored(holders)):
            return (features or writable)[:1]
        return chosen
