"""Rows to records and back."""

import json
import sqlite3
from collections.abc import Sequence
from typing import TypeVar

from backlog_squad.core.spec import Value
from backlog_squad.store.database import Database

Record = TypeVar("Record", bound=Value)

LAST = 2**63 - 1
_JSON_COLUMNS = {
    "attachment",
    "away",
    "instructions",
    "members",
    "payload",
    "progress",
    "references",
    "to",
    "topics",
    "unreached",
}


def clamp(number: int) -> int:
    """SQLite raises on a number past 64 bits, where the right answer is that no row has it."""
    return max(0, min(number, LAST))


def to_json(value: object) -> str | None:
    return None if value is None else json.dumps(value)


class Rows:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._run = database.rows

    def _insert(self, statement: str, *parameters: object) -> int:
        with self._database.transaction() as connection:
            return connection.execute(statement, parameters).lastrowid or 0

    def _read(self, record: type[Record], query: str, *parameters: object) -> list[Record]:
        def parse(rows: Sequence[sqlite3.Row]) -> list[Record]:
            return [record.model_validate(_decoded(row)) for row in rows]

        return self._database.parse(parse, self._run(query, *parameters))

    def _first(self, record: type[Record], query: str, *parameters: object) -> Record | None:
        return next(iter(self._read(record, query, *parameters)), None)


def _decoded(row: sqlite3.Row) -> dict[str, object]:
    return {
        column: json.loads(value) if value and column in _JSON_COLUMNS else value
        for column, value in dict(row).items()
    }
