"""Opens a SQLite file for its owner alone and brings its schema up to date."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from backlog_squad.core.errors import StoreError
from backlog_squad.core.messages import tr

Stored = TypeVar("Stored")
Parsed = TypeVar("Parsed")


def unusable(path: Path, error: Exception) -> StoreError:
    """For a path in the data folder. Where a file or a folder is in the way, the message names it."""
    path = Path(getattr(error, "filename", None) or path)
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    is_folder = os.path.isdir(nearest)  # noqa: PTH112 - Path.is_dir raises where permission is lacking
    if nearest == path and is_folder and not isinstance(error, PermissionError):
        problem = tr("{path} is a folder, where a file is needed. Move it away", path=path)
    elif not is_folder and (nearest != path or isinstance(error, FileExistsError)):
        problem = tr("{nearest} is not a folder. Move it away", nearest=nearest)
    else:
        cause = getattr(error, "strerror", None) or error
        problem = tr(
            "Cannot use {path}: {cause}. Check the folder's permissions and free space",
            path=path,
            cause=cause,
        )
    return StoreError(tr("{problem}, or set BACKLOG_SQUAD_HOME to another folder.", problem=problem))


def private_folder(path: Path) -> Path:
    """Make the folder, and any missing above it, for the owner alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, content: bytes) -> None:
    private_folder(path.parent)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def remove_file(path: Path) -> None:
    """With no such file, or a folder in its place, there is nothing of ours to remove."""
    try:
        if path.is_file():
            path.unlink(missing_ok=True)
    except OSError as error:
        raise unusable(path, error) from error


class Database:
    """One connection that threads share.

    `migrations` only ever grows at its end. Each is a list of statements, and the file's
    `user_version` says how many have been applied.
    """

    def __init__(self, path: Path, migrations: Sequence[Sequence[str]], *, write_ahead: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            private_folder(path.parent)
            # Closing any descriptor of an open database would drop this process's locks on it.
            if not path.exists():
                path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._connection.execute("PRAGMA secure_delete = ON")
        try:
            if write_ahead:
                # SQLite fails the switch, instead of waiting, while another process switches or migrates.
                with self._explained(), FileLock(f"{path}.lock", mode=0o600):
                    self._migrate(migrations)
                    self.rows("PRAGMA journal_mode = WAL")
            else:
                self._migrate(migrations)
        except StoreError:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(query, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Holds the write lock from the start, so that a read followed by a write cannot race."""
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield self._connection

    def parse(self, parser: Callable[[Stored], Parsed], stored: Stored) -> Parsed:
        """Read a stored value, and report one that cannot be read as damage to the file."""
        try:
            return parser(stored)
        except (ValueError, zlib.error) as error:
            raise self._damaged(tr("it holds a value that cannot be read")) from error

    def _migrate(self, migrations: Sequence[Sequence[str]]) -> None:
        version = self._version()
        if version > len(migrations):
            raise StoreError(
                tr(
                    "{path} was written by a newer backlog-squad (format {version}; this one reads "
                    "up to {count}). It was left untouched. Upgrade backlog-squad.",
                    path=self.path,
                    version=version,
                    count=len(migrations),
                )
            )
        if self.rows("PRAGMA quick_check(1)")[0][0] != "ok":
            raise self._damaged(tr("it fails SQLite's check"))
        if version == len(migrations):
            return
        with self.transaction() as connection:
            version = self._version()  # Another process may have got here first.
            if version == 0 and self.rows("SELECT 1 FROM sqlite_master"):
                raise self._damaged(tr("it holds another program's tables"))
            for statements in migrations[version:]:
                for statement in statements:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")

    def _version(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _damaged(self, cause: str) -> StoreError:
        return StoreError(
            tr(
                "{path} is damaged: {cause}. It was left untouched. Restore it from a backup, or "
                "move it away to start a new one.",
                path=self.path,
                cause=cause,
            )
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (OSError, sqlite3.OperationalError) as error:
            raise unusable(self.path, error) from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from error
