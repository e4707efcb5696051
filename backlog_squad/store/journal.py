"""The journal of one backlog on one board: its record, and each write from before it is sent."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import BoardItem, Create, Outcome, Update, Values
from backlog_squad.formats.marker import Field, Marker, decode_marker
from backlog_squad.formats.record import Record, unpack_record
from backlog_squad.store.database import Database

_STATE = {"saved": "saved", "unknown": "sent", "stale": "failed", "refused": "failed"}


@dataclass(frozen=True)
class Entry:
    number: int
    kind: ItemType
    marker: Marker
    marker_before: Marker | None
    """None for a create."""
    values_before: Values
    """All of the item's fields, for an update that changed more than the marker's bookkeeping."""
    item_id: int | None
    """None for a create that has not been seen on the board."""
    rest: str | None
    """`BoardItem.rest` as we left it. None if a person had touched the item before we first saw it."""


def changes(marker: Marker, before: Marker) -> bool:
    """Whether going from one marker to the other writes a field or tag, or ends a conflict."""
    ended = before.told.keys() - marker.told.keys()
    return bool(ended) or (marker.written, marker.obsolete) != (before.written, before.obsolete)


class Journal:
    """A write is `sent` until it is known to be `saved` or `failed`.

    A create that was looked for in vain is `unseen`: it is not waited for again, but it may still land.
    """

    def __init__(self, database: Database, scope: str, run: str) -> None:
        self._database = database
        self._scope = scope
        self._run = run

    def record(self) -> tuple[str, Record] | None:
        """The newest record that is known to have reached the board, with its file id."""
        rows = self._database.rows("SELECT file_id, record FROM records WHERE scope = ?", self._scope)
        return (rows[0]["file_id"], self._database.parse(unpack_record, rows[0]["record"])) if rows else None

    def keep_record(self, file_id: str, record: Record) -> None:
        with self._database.transaction() as connection:
            row = (self._scope, file_id, record.pack())
            connection.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)

    def forget_record(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM records WHERE scope = ?", (self._scope,))

    def begin(self, before: Record | None, after: str) -> None:
        """Remember what this run found and the digest of what it publishes, for undo."""
        with self._database.transaction() as connection:
            row = (self._run, before.pack() if before else None, after)
            connection.execute("INSERT OR IGNORE INTO publications VALUES (?, ?, ?)", row)

    def publication(self, run: str) -> tuple[Record | None, str]:
        before, after = self._database.rows("SELECT before, after FROM publications WHERE run = ?", run)[0]
        return (self._database.parse(unpack_record, before) if before else None), after

    def intend(self, writes: Sequence[Create | Update]) -> list[int]:
        numbers = []
        with self._database.transaction() as connection:
            for write in writes:
                item = write.item if isinstance(write, Update) else None
                before = (
                    dict(item.values) if item and item.marker and changes(write.marker, item.marker) else {}
                )
                cursor = connection.execute(
                    "INSERT INTO writes VALUES (NULL, ?, ?, 'sent', ?, ?, ?, ?, ?, ?)",
                    (
                        *(self._run, self._scope, write.type, item and item.id, write.marker.encode()),
                        item.marker.encode() if item and item.marker else "",
                        json.dumps(before),
                        item and item.rest,
                    ),
                )
                numbers.append(cursor.lastrowid or 0)
        return numbers

    def settle(self, numbers: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE writes SET state = ?, item_id = coalesce(?, item_id), rest = coalesce(?, rest) "
                "WHERE number = ?",
                [
                    (_STATE[done.result], done.item and done.item.id, done.item and done.item.rest, number)
                    for number, done in zip(numbers, outcomes, strict=True)
                ],
            )

    def landed(self, found: Sequence[tuple[Entry, BoardItem]]) -> None:
        """Creates whose reply never came have turned up on the board."""
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE writes SET state = 'saved', item_id = ?, rest = ? WHERE number = ?",
                [(item.id, item.rest if item.rev == 1 else None, entry.number) for entry, item in found],
            )

    def stop_waiting(self) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE writes SET state = 'unseen' WHERE scope = ? AND state = 'sent' AND item_id IS NULL",
                (self._scope,),
            )

    def awaited(self) -> bool:
        query = "SELECT 1 FROM writes WHERE scope = ? AND state = 'sent' AND item_id IS NULL LIMIT 1"
        return bool(self._database.rows(query, self._scope))

    def creates(self, *states: str) -> list[Entry]:
        query = (
            "SELECT * FROM writes WHERE scope = ? AND marker_before = '' "
            "AND state IN (SELECT value FROM json_each(?)) ORDER BY number"
        )
        return [self._entry(row) for row in self._database.rows(query, self._scope, json.dumps(states))]

    def entries(self, run: str) -> list[Entry]:
        query = "SELECT * FROM writes WHERE run = ? AND state != 'failed' ORDER BY number"
        return [self._entry(row) for row in self._database.rows(query, run)]

    def removed(self, item_ids: Sequence[int]) -> None:
        """We are about to delete these, so their absence will not be a person's doing."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE writes SET state = 'removed' WHERE scope = ? AND marker_before = '' "
                "AND item_id IN (SELECT value FROM json_each(?))",
                (self._scope, json.dumps(item_ids)),
            )

    def _entry(self, row: sqlite3.Row) -> Entry:
        def entry(row: sqlite3.Row) -> Entry:
            marker = decode_marker(row["marker"])
            if not marker:
                raise ValueError(tr("a journal entry has no marker"))
            before = {Field(name): value for name, value in json.loads(row["values_before"]).items()}
            marker_before = decode_marker(row["marker_before"])
            kind = ItemType(row["kind"])
            return Entry(row["number"], kind, marker, marker_before, before, row["item_id"], row["rest"])

        return self._database.parse(entry, row)
