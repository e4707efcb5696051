"""Locks between processes. The system releases one when its process dies, so a crash leaves none behind."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from backlog_squad.store.database import private_folder, unusable

LOCKS_FOLDER = "locks"


def try_lock(path: Path) -> BaseFileLock | None:
    """The lock, now held, which any thread may release. None if it is held already."""
    try:
        private_folder(path.parent)
        lock = FileLock(path, mode=0o600, thread_local=False)
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        raise unusable(path, error) from error
    return lock
