"""Attached files. Each is kept under a random id, so its name never reaches the file system."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backlog_squad.core.messages import tr
from backlog_squad.store.database import remove_file, unusable, write_private
from backlog_squad.store.topics.records import Attachment
from backlog_squad.table.errors import TableError
from backlog_squad.table.limits import MAX_FILE, check_file_size, checked_line


def content_hash(content: bytes) -> str:
    check_file_size(len(content))
    return hashlib.sha256(content).hexdigest()


def file_name(typed: str) -> str:
    return checked_line(re.split(r"[/\\]", typed)[-1], "file name")


def file_subject(name: str, sha256: str) -> str:
    return f"{name} (sha256 {sha256})"


def read_approved(path: Path) -> bytes:
    try:
        # A pipe or a device could keep the read waiting for ever.
        if not path.is_file():
            raise TableError(tr("{path} is not a regular file.", path=path))
        with path.open("rb") as file:
            return file.read(MAX_FILE + 1)
    except OSError as error:
        raise TableError(tr("Cannot read {path}: {strerror}.", path=path, strerror=error.strerror)) from error


class Files:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, attachment: Attachment) -> Path:
        return self._folder / attachment.id

    def remove(self, attachment: Attachment) -> None:
        remove_file(self.path(attachment))

    @contextmanager
    def adding(self, name: str, content: bytes) -> Iterator[Attachment]:
        """Keep the file, unless the block that announces it fails."""
        attachment = Attachment(
            id=secrets.token_hex(12), name=file_name(name), size=len(content), sha256=content_hash(content)
        )
        try:
            write_private(self.path(attachment), content)
        except OSError as error:
            self.remove(attachment)
            raise unusable(self.path(attachment), error) from error
        try:
            yield attachment
        except BaseException:
            self.remove(attachment)
            raise
