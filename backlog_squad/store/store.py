"""The store: one SQLite file with every run, draft and write made from this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backlog_squad.backlog.backlog import backlog_id
from backlog_squad.core.errors import StoreError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.store.database import Database
from backlog_squad.store.drafts import Drafts
from backlog_squad.store.journal import Journal
from backlog_squad.store.locks import LOCKS_FOLDER, try_lock
from backlog_squad.store.runs import Runs

MIGRATIONS = [
    [
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, started TEXT NOT NULL,
            command TEXT NOT NULL, board TEXT NOT NULL, name TEXT NOT NULL, status TEXT NOT NULL,
            summary TEXT, result BLOB, undone_by TEXT)""",
        """CREATE TABLE requests (
            number INTEGER PRIMARY KEY, run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
            step TEXT NOT NULL, agent TEXT NOT NULL, model TEXT NOT NULL, seconds REAL NOT NULL,
            input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, error TEXT NOT NULL,
            salt BLOB, prompt BLOB NOT NULL, output BLOB NOT NULL)""",
        "CREATE INDEX requests_by_run ON requests (run)",
        """CREATE TABLE drafts (
            number INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL, base TEXT NOT NULL,
            spec TEXT NOT NULL, recipe TEXT NOT NULL, head TEXT NOT NULL)""",
        """CREATE TABLE draft_items (
            draft INTEGER NOT NULL REFERENCES drafts (number) ON DELETE CASCADE, key TEXT NOT NULL,
            item TEXT NOT NULL, PRIMARY KEY (draft, key))""",
        "CREATE TABLE records (scope TEXT PRIMARY KEY, file_id TEXT NOT NULL, record BLOB NOT NULL)",
        "CREATE TABLE publications (run TEXT PRIMARY KEY, before BLOB, after TEXT NOT NULL)",
        """CREATE TABLE writes (
            number INTEGER PRIMARY KEY, run TEXT NOT NULL, scope TEXT NOT NULL, state TEXT NOT NULL,
            kind TEXT NOT NULL, item_id INTEGER, marker TEXT NOT NULL, marker_before TEXT NOT NULL,
            values_before TEXT NOT NULL, rest TEXT)""",
        "CREATE INDEX writes_by_run ON writes (run)",
        "CREATE INDEX writes_by_scope ON writes (scope, state)",
    ],
]


def scope_of(board: str, name: str) -> str:
    """Identifies one backlog on one board."""
    return digest(board, backlog_id(name))


class Store:
    def __init__(self, home: Path, passphrase: str | None = None) -> None:
        self.home = home
        self._database = Database(home / "store.sqlite3", MIGRATIONS)
        self.runs = Runs(self._database, passphrase)
        self.drafts = Drafts(self._database)

    def close(self) -> None:
        self._database.close()

    def journal(self, scope: str, run: str) -> Journal:
        return Journal(self._database, scope, run)

    @contextmanager
    def exclusive(self, scope: str, name: str) -> Iterator[None]:
        if not (lock := try_lock(self.home / LOCKS_FOLDER / f"{scope}.lock")):
            raise StoreError(
                tr(
                    'Another run is working on the backlog "{name}". Run this again when it has ended.',
                    name=name,
                )
            )
        try:
            yield
        finally:
            lock.release()
