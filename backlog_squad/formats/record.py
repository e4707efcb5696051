"""The record: a backlog as published, kept on the board so that any machine can continue it."""

import gzip
import zlib

from pydantic import Field

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.spec import Value
from backlog_squad.formats.versioned import FormatError, load_versioned

RECORD_VERSION = 1
RECORD_FILE = "backlog-squad-record.json.gz"
NOTE_FILE = "backlog-squad-architecture.md"
_UNPACKED_LIMIT = 256 * 2**20


class Record(Value):
    version: int
    generation: int
    """Rises with every record of a backlog. The highest one that a marker names is in force."""
    backlog: Backlog
    """What the board should hold. The markers say how much of it has been written."""
    ids: dict[str, int] = Field(default_factory=dict)
    """The items known to have been created. One of these that is missing was deleted by a person."""
    plan: str = ""
    """The fingerprint of the plan file that was applied, if one was."""
    earlier: tuple[str, ...] = ()
    """The file ids of the records that led to this one."""
    floor: int = 0
    """The generation in which the note or the set of Features last changed. Every Feature gets that one
    or a later one, so that when a Feature is deleted with all it holds, another knows that it existed."""

    def pack(self) -> bytes:
        return gzip.compress(self.model_dump_json(exclude_defaults=True).encode(), compresslevel=5, mtime=0)


def unpack_record(content: bytes) -> Record:
    try:
        text = zlib.decompressobj(wbits=31).decompress(content, _UNPACKED_LIMIT)
    except zlib.error as error:
        raise FormatError(f"is damaged: {error}") from error
    return load_versioned(Record, text, RECORD_VERSION)
