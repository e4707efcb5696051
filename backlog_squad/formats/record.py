"""The record: a backlog as published, kept on the board so that any machine can continue it."""

import gzip
import json
import zlib

import pydantic

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.questions import with_question_ids
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.formats.marker import Field
from backlog_squad.formats.versioned import FormatError, load_versioned

RECORD_VERSION = 2
RECORD_FILE = "backlog-squad-record.json.gz"
NOTE_FILE = "backlog-squad-architecture.md"
_UNPACKED_LIMIT = 256 * 2**20


class Delivered(Value):
    """The requirements that a Story states on the board."""

    versions: dict[str, str]
    """By the id that the board shows."""
    text: str = ""
    """The marker's fingerprints of the Story's text at the time. If they differ now, this is out of date."""


class Conflict(Value):
    """Fingerprints of both sides of a field, from when we left our comment."""

    ours: str
    theirs: str


class FollowedSpec(Value):
    version: str
    since: str = ""
    """The day that it was published, if known."""


class Record(Value):
    version: int
    generation: int
    """Rises with every record of a backlog. The highest one that a marker names is in force."""
    backlog: Backlog
    """What the board should hold. The markers say how much of it has been written."""
    ids: dict[str, int] = pydantic.Field(default_factory=dict)
    """The items known to have been created. One of these that is missing was deleted by a person."""
    delivered: dict[str, Delivered] = pydantic.Field(default_factory=dict)
    conflicts: dict[str, dict[Field, Conflict]] = pydantic.Field(default_factory=dict)
    specs: tuple[FollowedSpec, ...] = ()
    """The versions of the spec that the backlog has followed, ending with this one."""
    undone: tuple[int, ...] = ()
    """Items that an undo set out to delete. If one is still there, or is restored, it is not a copy."""
    plan: str = ""
    """The fingerprint of the plan file that was applied, if one was."""
    earlier: tuple[str, ...] = ()
    """The file ids of the records that led to this one."""
    floor: int = 0
    """The oldest generation that a Feature may hold: that in which the note or the set of Features last
    changed. If a person deletes one Feature, the record on any other then still lists it."""

    def pack(self) -> bytes:
        return gzip.compress(self.model_dump_json(exclude_defaults=True).encode(), compresslevel=5, mtime=0)


def unpack_record(content: bytes) -> Record:
    try:
        text = zlib.decompressobj(wbits=31).decompress(content, _UNPACKED_LIMIT)
    except zlib.error as error:
        raise FormatError(tr("is damaged: {error}", error=error)) from error
    record = load_versioned(Record, text, RECORD_VERSION)
    return _from_version_1(record, text) if record.version == 1 else record


def _from_version_1(record: Record, text: bytes) -> Record:
    """Version 1 flagged the Stories whose text might not be the board's. Those are read from the board."""
    items = json.loads(text)["backlog"].get("items", ())
    unsure = {item["key"] for item in items if item.get("revised_for") or item.get("spared")}
    versions = record.backlog.versions()
    delivered = {
        item.key: Delivered(versions=item.written_for(versions))
        for item in record.backlog.items
        if item.type is ItemType.STORY and item.key not in unsure
    }
    specs = (FollowedSpec(version=record.backlog.spec_version()),)
    backlog = with_question_ids(record.backlog)
    return record.but(version=RECORD_VERSION, backlog=backlog, delivered=delivered, specs=specs)
