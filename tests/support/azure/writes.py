"""Short ways to write to any board, for the tests of the boards themselves."""

from dataclasses import replace

from backlog_squad.backlog.item import ItemType
from backlog_squad.formats.board import Create, Placement, Update
from backlog_squad.formats.marker import Field, Marker

BACKLOG = "0123456789ab"


def creation(key, kind="story", *, backlog=BACKLOG, placement=None, files=None, **values):
    values = {Field(name): str(value) for name, value in {"title": f"Item {key}", **values}.items()}
    marker = Marker(backlog, key, generation=1, written=_fingerprints(values))
    return Create(ItemType(kind), values, marker, placement or Placement(), files or {})


def change(item, kind="story", *, comment="", files=None, obsolete=False, **values):
    values = {Field(name): str(value) for name, value in values.items()}
    written = item.marker.written | _fingerprints(values)
    marker = replace(item.marker, generation=item.marker.generation + 1, written=written, obsolete=obsolete)
    return Update(item, ItemType(kind), marker, values, comment, files or {})


def save(board, write):
    [outcome] = board.write([write])
    assert outcome.result == "saved", outcome.message
    return outcome.item


def results(outcomes):
    return [outcome.result for outcome in outcomes]


def reread(board, item):
    return board.read([item.id])[item.id]


def _fingerprints(values):
    return {name: f"{sum(value.encode()):08x}" for name, value in values.items()}
