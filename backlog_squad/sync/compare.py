"""A three-way comparison, field by field: what we want, what we last wrote, and what is there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from backlog_squad.backlog.adoption import answered_for, fingerprint_of
from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import digest
from backlog_squad.formats.board import BoardItem, Layout, Values
from backlog_squad.formats.marker import Field, Marker, field_names
from backlog_squad.formats.result import Change
from backlog_squad.sync import comments
from backlog_squad.sync.edits import Edits, Unedited
from backlog_squad.sync.fingerprints import fingerprint, live_fingerprint
from backlog_squad.sync.phrases import comment
from backlog_squad.sync.render import LINKS, TEXT, Renderer
from backlog_squad.sync.survey import Survey

_NO_VALUE = "-"
"""Stands for an empty value in `Marker.told`, which cannot store an empty fingerprint."""


@dataclass(frozen=True)
class Step:
    """What one item needs. Links are given as keys, since their ids may not exist yet."""

    change: Change
    values: Values = field(default_factory=dict)
    marker: Marker | None = None
    """The marker after an update. None when the item needs no update."""
    comment: str = ""


class Comparison:
    def __init__(self, backlog: Backlog, seen: Survey, layout: Layout, unedited: Unedited) -> None:
        self._backlog = backlog
        self._layout = layout
        self._edits = Edits(backlog, unedited)
        self._deliveries = seen.deliveries(backlog)
        self._renderer = Renderer(backlog, layout)
        self._adopted_keys = {item.key for item in backlog.items if item.adopted}
        self._predecessors = resolve_dependencies(backlog).predecessors

    def steps(self, seen: Survey, *, preview: bool, only: Sequence[Item] | None = None) -> dict[str, Step]:
        """In a preview, links to the items that are yet to be created count as well."""
        keys = seen.keys()
        linkable = set(seen.items)
        if preview:
            linkable.update(item.key for item in self._backlog.items if item.editable)
        steps = {}
        for item in self._backlog.items if only is None else only:
            if item.key in seen.items and item.adopted:
                steps[item.key] = self._adopted(item, seen)
            elif item.key in seen.items:
                steps[item.key] = self._existing(item, seen, keys, linkable)
            elif item.editable and item.key not in seen.ids:
                steps[item.key] = Step(Change(key=item.key, action="create", title=item.title))
        return steps

    def wanted(self, item: Item, linkable: Collection[str]) -> dict[Field, str]:
        values = dict(self._renderer.values(item))
        if item.parent_key in linkable:
            values[Field.PARENT] = item.parent_key or ""
        if item.type is ItemType.STORY and Field.PREDECESSORS in self._layout[item.type].fields:
            waits_for = self._predecessors.get(item.key, ())
            # A link would show on the adopted Story too, which gets nothing but our marker.
            ours = (key for key in waits_for if key in linkable and key not in self._adopted_keys)
            values[Field.PREDECESSORS] = ",".join(ours)
        return values

    def _adopted(self, item: Item, seen: Survey) -> Step:
        change = Change(key=item.key, action="unchanged", title=item.title)
        told = fingerprint_of(answered_for(item, self._deliveries.versions))
        if item.live and seen.awaits_marker(item):
            reason = f"{tr_list(item.requirement_ids, 8)}: {item.adopted_because}".removesuffix(": ")
            marker = Marker(backlog_id(self._backlog.name), item.key, adopted=told)
            return Step(change.but(action="adopt", reason=reason), marker=marker)
        if not (before := seen.marker(item.key)) or before.adopted == told:
            return Step(change)
        if note := comments.about_adopted(self._deliveries.difference(item), self._backlog.language):
            change = change.but(action="update", reason=tr("a comment tells its authors what changed"))
        return Step(change, marker=replace(before, adopted=told), comment=note)

    def _existing(self, item: Item, seen: Survey, keys: dict[str, str], linkable: set[str]) -> Step:
        marker = seen.marker(item.key)
        unchanged = Change(key=item.key, action="unchanged", title=item.title)
        if marker and item.status == "obsolete" and not marker.obsolete:
            marked = replace(marker, obsolete=True)
            return Step(
                unchanged.but(action="obsolete"), {}, marked, comment("obsolete", self._backlog.language)
            )
        if not marker or item.outdated or not item.editable:
            return Step(unchanged)

        values, conflicts = self._differences(item, marker, seen, keys, linkable)
        told = {name: fingerprint(name, value) or _NO_VALUE for name, value in conflicts.items()}
        written = marker.written | {name: fingerprint(name, value) for name, value in values.items()}
        after = replace(
            marker,
            written={name: mark for name, mark in written.items() if mark},
            told={name: mark for name, mark in marker.told.items() if name not in values} | told,
            obsolete=False,
        )
        note = comment("revived", self._backlog.language) if marker.obsolete else ""
        if values or after.told != marker.told:
            note += self._about_the_text(item, values, seen, keys)
        if not told.items() <= marker.told.items():
            note += comments.about_conflicts(conflicts, keys, self._backlog.language)
        change = unchanged.but(
            action="conflict" if conflicts else "update" if values or marker.obsolete else "unchanged",
            fields=tuple(values),
            conflicts=tuple(conflicts),
            reason=tr("a person edited the {fields}", fields=field_names(conflicts)) if conflicts else "",
        )
        return Step(change, values, after if values or note else None, note)

    def _differences(
        self, item: Item, marker: Marker, seen: Survey, keys: dict[str, str], linkable: set[str]
    ) -> tuple[dict[Field, str], dict[Field, str]]:
        """The values to write, and those that a person's edit keeps out."""
        found = seen.items[item.key]
        values, conflicts = {}, {}
        for name, value in self.wanted(item, linkable).items():
            wanted = fingerprint(name, value)
            # Our side has not changed, and no comment about a conflict offers another value for this field.
            if wanted == marker.written.get(name, "") and marker.told.get(name) in (
                None,
                wanted or _NO_VALUE,
            ):
                continue
            if wanted == (live := live_fingerprint(found, name, keys)):
                continue
            earlier = seen.conflicts.get(item.key, {}).get(name)
            if not self._edits.among([name], found, item.type, seen, keys):
                values[name] = value
            elif (item.type, name) == (ItemType.TASK, Field.ESTIMATE):
                # On Scrum and Basic this is Remaining Work, which developers change every day.
                continue
            # A person who has edited the field again since our comment has had the last word.
            elif not (earlier and earlier.ours == (wanted or _NO_VALUE) and earlier.theirs != live):
                conflicts[name] = value
        return values, conflicts

    def _about_the_text(self, item: Item, values: Values, seen: Survey, keys: dict[str, str]) -> str:
        """People who are working on a Story, or who have written in it, must hear what changed under them."""
        found, language = seen.items[item.key], self._backlog.language
        if item.type is not ItemType.STORY:
            return ""
        difference, started = self._deliveries.difference(item), found.phase == "started"
        text = {name: value for name, value in values.items() if name in TEXT}
        note = comments.about_rewriting(difference, found.values, text, language) if started and text else ""
        if difference.renumbered and (started or self._edits.among(TEXT, found, item.type, seen, keys)):
            note += comments.about_renumbering(difference, language)
        return note


def with_ids(values: Values, seen: Survey) -> Values:
    """The values as a board takes them: links by id."""

    def ids(keys: str) -> str:
        return ",".join(map(str, sorted(seen.ids[key] for key in keys.split(",") if key)))

    return {name: ids(value) if name in LINKS else value for name, value in values.items()}


def state_fingerprint(item: BoardItem) -> str:
    """Changes whenever a plan that writes to the item should be looked at again."""
    fields = (fingerprint(name, item.values.get(name, "")) for name in Field)
    return digest(str(item.id), str(item.closed), *fields, length=8)
