"""Items as a board holds them, and the writes that it takes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import not_
from typing import Any, Literal

import pydantic

from backlog_squad.backlog.item import Activity, ItemType
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.formats.marker import Field, Marker

WRITES_PER_CALL = 50
EPICS_OFFERED = 30
OBSOLETE_TAG = "obsolete"

Values = Mapping[Field, str]
"""Title: plain text. Description and criteria: HTML. Estimate and priority: a number as `f"{n:g}"`.
Parent: an id. Predecessors: ids in ascending order, joined by commas. Empty or absent: no value."""

Phase = Literal["new", "started", "done", "removed"]
Trace = Callable[[dict[str, Any]], None]


class Placement(Value):
    """Where new items go. It is applied once, at creation: after that, these are people's fields."""

    area: str | None = None
    iteration: str | None = None
    tags: tuple[str, ...] = ()
    parent: int | None = None
    """An existing item, such as an Epic, to hang the Features under."""
    fields: dict[str, str] = pydantic.Field(default_factory=dict)
    """Reference name to value, set on each type that has the field."""
    # A plan's fingerprint holds this model's dump, so a later key is in it only when it is used.
    areas: dict[str, str] = pydantic.Field(default_factory=dict, exclude_if=not_)
    """A section of the spec to the area that its Features go to, in place of `area`."""


@dataclass(frozen=True)
class Places:
    """What a person can choose a placement from."""

    areas: Sequence[str]
    epics: Mapping[int, str]
    """Id to title, for the newest EPICS_OFFERED that are open, the newest first."""


@dataclass(frozen=True)
class TypeLayout:
    name: str
    """The process's own name, such as "Product Backlog Item"."""
    fields: frozenset[Field]
    """Those that this type can hold."""


Layout = Mapping[ItemType, TypeLayout]


@dataclass(frozen=True)
class BoardItem:
    id: int
    rev: int
    values: Values
    """As stored now, so the HTML is the server's rewriting of what was sent."""
    marker: Marker | None
    url: str = ""
    """The page for people. The local board has none."""
    kind: ItemType | None = None
    """What its work item type is to us. None for a Bug, a Test Case, or an Epic above the Features."""
    comments: int = 0
    """How many people have left. Where a board cannot tell whose they are, ours are counted too."""
    state: str = ""
    phase: Phase = "new"
    """What the state means, whatever the process calls it."""
    area: str | None = None
    iteration: str | None = None
    """These two are None at the project's root."""
    children: tuple[int, ...] = ()
    links: int = 0
    """How many it has, of every kind."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The name and id of each attachment of ours."""
    markdown: frozenset[Field] = frozenset()
    """The fields that a person switched from HTML to Markdown. Azure has no way back."""
    in_project: bool = True
    rest: str = ""
    """A fingerprint of all else that a person can change: state, assignee, area, sprint, tags,
    comments, other fields, and links and attachments of their own. None of our updates moves it,
    nor does the server's own bookkeeping."""
    native: Any = field(default=None, compare=False, repr=False)
    """Whatever the board needs in order to update this revision."""

    @property
    def closed(self) -> bool:
        return self.phase in ("done", "removed")


def number_in_field(value: str) -> float | None:
    try:
        number = float(value)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@dataclass(frozen=True)
class Comment:
    """What a person said in an item's discussion."""

    id: int
    version: int
    """Each edit raises it, except on Azure DevOps Server 2019, where comments cannot be edited."""
    text: str
    """Plain text, with its line breaks."""
    author: str
    """The display name."""
    date: str
    """Of the last edit, as in 2026-03-01T09:30:00Z."""


@dataclass(frozen=True)
class Create:
    type: ItemType
    values: Values
    marker: Marker
    placement: Placement
    """`values` already holds the parent."""
    files: Mapping[str, str] = field(default_factory=dict)
    """File name to the id that `upload` gave."""
    activity: Activity | None = None


@dataclass(frozen=True)
class Update:
    """Saved whole or not at all, and only if the item is still at `item.rev`."""

    item: BoardItem
    type: ItemType
    marker: Marker
    """Replaces the item's marker. A change in `obsolete` adds or removes OBSOLETE_TAG."""
    values: Values = field(default_factory=dict)
    """Only the fields to change."""
    comment: str = ""
    """HTML for the item's discussion."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Each replaces the attachment of the same name."""
    release: bool = False
    """Takes our marker and our attachments off the item, and changes nothing else."""


@dataclass(frozen=True)
class Outcome:
    result: Literal["saved", "stale", "refused", "unknown"]
    """Stale: the item has changed or gone since it was read. Refused: certainly not saved, and
    sending it again will not help. Unknown: it may have been saved, or may be saved yet."""
    item: BoardItem | None = None
    """When saved, the item as it now is, with its marker and links."""
    message: str = ""


def shown_address(address: str) -> str:
    """The local board's is stored in English."""
    return tr("local board") if address == "local board" else address
