"""A document's bytes, from wherever they came."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr
from backlog_squad.intake.limits import SIZE_LIMIT

STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class Source:
    name: str
    """The file's name, or the page's path. The format is told from the content, never from this."""
    data: bytes
    title: str = ""
    unread: tuple[str, ...] = ()
    """What belongs to it and could not be fetched."""
    incidental: bool = False
    """It only came along with what the user named, as an attachment does, and may be no document at all."""


def from_file(path: Path) -> Source:
    try:
        if path.is_dir():
            raise UsageError(
                tr(
                    "{path} is a folder. Name the spec file itself. (Docker makes a folder when the "
                    "file given to -v does not exist.)",
                    path=path,
                )
            )
        with path.open("rb") as stream:
            return from_stream(stream, path.name)
    except OSError as error:
        raise UsageError(
            tr("Cannot read {path}: {why}. Check the path.", path=path, why=os_reason(error))
        ) from error


def from_stream(stream: BinaryIO, name: str = STANDARD_INPUT) -> Source:
    """One byte more than the limit is enough to refuse it."""
    return Source(name, stream.read(SIZE_LIMIT + 1))
