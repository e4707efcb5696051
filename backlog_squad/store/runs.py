"""The history: runs, how they ended, and the requests they made."""

import json
import secrets
import sqlite3
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any

from backlog_squad.core.events import ModelCalled
from backlog_squad.core.text import fold
from backlog_squad.formats.result import RunResult
from backlog_squad.store.cipher import Cipher
from backlog_squad.store.database import Database

_REQUESTS_TIMED = 10
_RUNS = """SELECT id, started, command, board, name, status, summary, undone_by,
    EXISTS (SELECT 1 FROM writes WHERE writes.run = runs.id AND state != 'failed') AS wrote FROM runs"""


@dataclass(frozen=True)
class PastRun:
    id: str
    started: str
    command: str
    board: str
    name: str
    status: str
    """`started` for one that is running, or that was killed."""
    summary: dict[str, Any]
    """Its `changes` and `usage`, once it has ended."""
    undone_by: str | None
    wrote: bool


class Runs:
    def __init__(self, database: Database, passphrase: str | None) -> None:
        self._database = database
        self._cipher = Cipher(passphrase)

    def start(self, command: str, board: str, name: str) -> str:
        now = datetime.now(UTC)
        ids = (f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}" for _ in count())
        with self._database.transaction() as connection:
            run = next(id_ for id_ in ids if not self.get(id_))
            connection.execute(
                "INSERT INTO runs (id, started, command, board, name, status) "
                "VALUES (?, ?, ?, ?, ?, 'started')",
                (run, now.isoformat(timespec="seconds"), command, board, name),
            )
        return run

    def finish(self, run: str, status: str, summary: dict[str, Any], result: RunResult | None = None) -> None:
        packed = zlib.compress(result.model_dump_json(exclude_defaults=True).encode(), 3) if result else None
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE runs SET status = ?, summary = ?, result = ? WHERE id = ?",
                (status, json.dumps(summary), packed, run),
            )

    def mark_undone(self, run: str, by: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE runs SET undone_by = ? WHERE id = ?", (by, run))

    def recent(self, limit: int) -> list[PastRun]:
        return [_run(row) for row in self._database.rows(f"{_RUNS} ORDER BY number DESC LIMIT ?", limit)]

    def get(self, run: str) -> PastRun | None:
        return next(map(_run, self._database.rows(f"{_RUNS} WHERE id = ?", run)), None)

    def last_to_undo(self, board: str, name: str | None = None) -> PastRun | None:
        query = (
            f"{_RUNS} WHERE board = ? AND wrote AND command != 'undo' AND undone_by IS NULL "
            "ORDER BY number DESC"
        )
        found = map(_run, self._database.rows(query, board))
        return next((run for run in found if not name or fold(run.name) == fold(name)), None)

    def result(self, run: str | None = None, name: str | None = None) -> RunResult | None:
        """The result of `run`. By default, of the last run that made a backlog (called `name`, if given)."""
        rows = self._database.rows(
            "SELECT result FROM runs WHERE result IS NOT NULL AND (id = ?1 OR (?1 IS NULL "
            "AND status != 'failed' AND command != 'undo' AND (?2 IS NULL OR name = ?2))) "
            "ORDER BY number DESC LIMIT 1",
            *(run, name),
        )
        return self._database.parse(_result, rows[0]["result"]) if rows else None

    def add_request(self, run: str, call: ModelCalled) -> None:
        # Deriving the key takes a while, which other processes should not spend waiting for the file.
        sealed = (self._cipher.salt, self._cipher.seal(call.prompt), self._cipher.seal(call.output))
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO requests SELECT NULL, id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM runs WHERE id = ?",
                (
                    *(call.step, call.agent, call.model, call.seconds, call.input_tokens, call.output_tokens),
                    *(call.error, *sealed, run),
                ),
            )

    def requests(self, run: str) -> list[ModelCalled]:
        return [
            ModelCalled(
                *(row["step"], row["agent"], row["model"]),
                self._cipher.open(row["prompt"], row["salt"]),
                self._cipher.open(row["output"], row["salt"]),
                *(row["seconds"], row["input_tokens"], row["output_tokens"], row["error"]),
            )
            for row in self._database.rows("SELECT * FROM requests WHERE run = ? ORDER BY number", run)
        ]

    def speed(self, model: str) -> float | None:
        """Output tokens a second over the model's last replies, the time that it spent reading included."""
        [row] = self._database.rows(
            "SELECT sum(output_tokens) / sum(seconds) AS speed FROM (SELECT output_tokens, seconds "
            "FROM requests WHERE model IN (?1, 'json:' || ?1) AND error = '' AND output_tokens > 0 "
            "ORDER BY number DESC LIMIT ?2)",
            *(model, _REQUESTS_TIMED),
        )
        return float(row["speed"]) if row["speed"] else None

    def clear(self) -> int:
        """Erase every run's text. The ids and fingerprints of what was created stay, for sync."""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM publications")
            connection.execute("DELETE FROM writes WHERE marker_before != ''")
            return connection.execute("DELETE FROM runs").rowcount


def _run(row: sqlite3.Row) -> PastRun:
    return PastRun(**{**row, "summary": json.loads(row["summary"] or "{}"), "wrote": bool(row["wrote"])})


def _result(packed: bytes) -> RunResult:
    return RunResult.model_validate_json(zlib.decompress(packed))
