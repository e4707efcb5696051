"""A backlog's open conflicts, and the one write that ends an item's.

Either way the marker comes to name our value as the last one written, which is all that a later run on
any machine needs. If the person's text was kept, it is from then on an edit like any other: left alone,
and in conflict again only when our side changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.board_text import board_text
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import BoardItem, Layout, Update, Values
from backlog_squad.formats.marker import Field, Marker, field_names
from backlog_squad.sync import comments
from backlog_squad.sync.compare import Comparison, with_ids
from backlog_squad.sync.fingerprints import fingerprint
from backlog_squad.sync.render import HTML, LINKS
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey
from backlog_squad.sync.writer import ROUNDS

Choice = Literal["keep", "replace"]


@dataclass(frozen=True)
class Sides:
    """One field in plain text. Links read as "#12, #15", and no value as ""."""

    theirs: str
    ours: str


@dataclass(frozen=True)
class OpenConflict:
    key: str
    type: ItemType
    item: BoardItem
    fields: Mapping[Field, Sides]
    wanted: Values
    """Our side as we would write it, with links by key."""


def open_conflicts(seen: Survey, layout: Layout) -> list[OpenConflict]:
    """Those that a run has raised and that still stand, in the spec's order. It makes no request."""
    if not seen.record:
        return []
    backlog = seen.observed(seen.record.backlog)
    raised = [item for item in backlog.items if (marker := seen.marker(item.key)) and marker.told]
    # The run that raised a conflict has already looked in the item's history for whose text it is.
    comparison = Comparison(backlog, seen, layout, lambda item, kind: ())
    steps = comparison.steps(seen, preview=False, only=raised)
    conflicts = []
    for item in raised:
        found, values = seen.items[item.key], comparison.wanted(item, seen.items)
        told = found.marker.told if found.marker else {}
        if wanted := {name: values[name] for name in steps[item.key].change.conflicts if name in told}:
            fields = {
                name: Sides(_theirs(found, name), _plain(name, value))
                for name, value in with_ids(wanted, seen).items()
            }
            conflicts.append(OpenConflict(item.key, item.type, found, fields, wanted))
    return conflicts


class Resolution:
    def __init__(self, site: Site, seen: Survey, conflict: OpenConflict, choice: Choice) -> None:
        assert seen.record and conflict.item.marker, "a conflict is on an item of a recorded backlog"
        self.wrote = False
        """Whether anything was, or may have been, saved."""
        self._site = site
        self._seen = seen
        self._conflict = conflict
        self._record = seen.record
        self._before = conflict.item.marker
        self._after = _ended(self._before, conflict.wanted)
        self._values = with_ids(conflict.wanted, seen) if choice == "replace" else {}
        replaced = {name: conflict.fields[name].theirs for name in self._values}
        self._comment = comments.about_resolving(replaced, seen.record.backlog.language)

    def write(self) -> None:
        """The item is read again before each try, since the person may have gone on editing."""
        site, shown = self._site, self._conflict.item
        if names := shown.markdown & self._values.keys():
            raise UsageError(
                tr(
                    "The {names} of #{id} was switched to Markdown, which the squad neither writes "
                    "nor could restore. Copy the squad's text in by hand, or pass --keep.",
                    names=field_names(sorted(names)),
                    id=shown.id,
                )
            )
        site.journal.begin(self._record, self._record.backlog.content_digest())
        cause = ""
        for attempt in range(ROUNDS):
            if attempt:
                site.pause(tr("an update was not confirmed, so its item is read again"))
            item = site.board.read([shown.id]).get(shown.id)
            if item and item.marker and _said(item.marker) == _said(self._after):
                self._seen.note(self._conflict.key, item)
                return
            update = self._update(item)
            site.clock.check()
            numbers = site.journal.intend([update])
            in_doubt, self.wrote = self.wrote, True
            [outcome] = site.board.write([update])
            site.journal.settle(numbers, [outcome])
            self.wrote = in_doubt or outcome.result in ("saved", "unknown")
            if outcome.item:
                self._seen.note(self._conflict.key, outcome.item)
                return
            cause = outcome.message
            if outcome.result == "refused":
                break
        raise BoardError(tr("#{id} could not be written: {cause}", id=shown.id, cause=cause))

    def _update(self, item: BoardItem | None) -> Update:
        shown = self._conflict.item
        if not (
            item
            and item.marker
            and item.in_project
            and not item.closed
            and _said(item.marker) == _said(self._before)
            and all(item.values.get(name) == shown.values.get(name) for name in self._conflict.fields)
        ):
            raise UsageError(
                tr(
                    "#{id} has changed since it was shown, so it was left as it is. `resolve {id}` "
                    "shows whether it is still in conflict.",
                    id=shown.id,
                )
            )
        marker = _ended(item.marker, self._conflict.wanted)
        return Update(item, self._conflict.type, marker, self._values, self._comment)


def _ended(marker: Marker, wanted: Values) -> Marker:
    written = marker.written | {name: fingerprint(name, value) for name, value in wanted.items()}
    return replace(
        marker,
        written={name: mark for name, mark in written.items() if mark},
        told={name: mark for name, mark in marker.told.items() if name not in wanted},
    )


def _said(marker: Marker) -> Marker:
    """Without the record that it points at, which a run can move without writing a field."""
    return replace(marker, generation=0, record="")


def _theirs(item: BoardItem, name: Field) -> str:
    value = item.values.get(name, "")
    return _plain(name, value.replace("\n", "<br>") if name in item.markdown else value)


def _plain(name: Field, value: str) -> str:
    if name in LINKS:
        return ", ".join(f"#{id_}" for id_ in value.split(",") if id_)
    return board_text(value) if name in HTML else value
