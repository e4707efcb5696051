"""A three-way comparison, field by field: what we want, what we last wrote, and what is there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.spec import Requirement
from backlog_squad.core.text import digest
from backlog_squad.formats.board import BoardItem, Layout, Values
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.result import Change
from backlog_squad.sync.edits import HTML, LINKS, Edits, Unedited, keys_by_id, live_fingerprint
from backlog_squad.sync.phrases import comment, phrase
from backlog_squad.sync.render import fingerprint, quoted_exactly, quotes, render, text_html
from backlog_squad.sync.survey import Survey


@dataclass(frozen=True)
class Step:
    """What one item needs. Links are given as keys, since their ids may not exist yet."""

    change: Change
    values: Values = field(default_factory=dict)
    marker: Marker | None = None
    """The marker after an update. None when the item needs no update."""
    comment: str = ""


class Comparison:
    def __init__(self, backlog: Backlog, layout: Layout, unedited: Unedited) -> None:
        self.backlog = backlog
        self._layout = layout
        self._edits = Edits(backlog, unedited)
        self._requirements = {requirement.id: requirement for requirement in backlog.requirements}
        self._predecessors = resolve_dependencies(backlog).predecessors

    def steps(self, seen: Survey, *, preview: bool, only: Sequence[Item] | None = None) -> dict[str, Step]:
        """In a preview, links to the items that are yet to be created count as well."""
        keys = keys_by_id(seen)
        linkable = set(seen.items)
        if preview:
            linkable.update(item.key for item in self.backlog.items if item.editable)
        steps = {}
        for item in self.backlog.items if only is None else only:
            if item.key in seen.items:
                steps[item.key] = self._existing(item, seen, keys, linkable)
            elif item.editable and item.key not in seen.ids:
                steps[item.key] = Step(Change(key=item.key, action="create", title=item.title))
        return steps

    def wanted(self, item: Item, linkable: Collection[str]) -> dict[Field, str]:
        values = dict(render(item, self._requirements, self.backlog.language, self._layout))
        if item.parent_key in linkable:
            values[Field.PARENT] = item.parent_key or ""
        if item.type is ItemType.STORY and Field.PREDECESSORS in self._layout[item.type].fields:
            waits_for = self._predecessors.get(item.key, ())
            values[Field.PREDECESSORS] = ",".join(key for key in waits_for if key in linkable)
        return values

    def delivered(self, item: Item, found: BoardItem) -> bool:
        """Whether the item's text has reached the board, in its fields or in a conflict comment."""
        description = found.values.get(Field.DESCRIPTION, "")
        if not (marker := found.marker):
            owed = (self._requirements[id_] for id_ in item.revised_for if id_ in self._requirements)
            return all(quotes(description, each) for each in owed)
        # The record's text of a Story that an undo spared is older than the board's, so it cannot match.
        if found.closed and set(item.revised_for) <= set(quoted_exactly(description, self._requirements)):
            return True
        return all(
            fingerprint(name, value) in (marker.written.get(name, ""), marker.told.get(name))
            for name, value in self.wanted(item, ()).items()
            if name in HTML
        )

    def _existing(self, item: Item, seen: Survey, keys: dict[str, str], linkable: set[str]) -> Step:
        found, marker = seen.items[item.key], seen.marker(item.key)
        unchanged = Change(key=item.key, action="unchanged", title=item.title)
        if not marker or found.closed or item.status == "superseded":
            return Step(unchanged)
        language = self.backlog.language
        if item.status == "obsolete":
            if marker.obsolete:
                return Step(unchanged)
            marked = replace(marker, obsolete=True)
            return Step(unchanged.but(action="obsolete"), {}, marked, comment("obsolete", language))
        if item.outdated or not item.editable:
            return Step(unchanged)

        values, conflicts = {}, {}
        written, told = dict(marker.written), dict(marker.told)
        for name, value in self.wanted(item, linkable).items():
            wanted = fingerprint(name, value)
            if wanted == marker.written.get(name, "") or wanted == live_fingerprint(found, name, keys):
                continue
            if self._edits.among([name], found, item.type, seen, keys):
                conflicts[name] = value
                told[name] = wanted or "-"
            else:
                values[name] = value
                written[name] = wanted
                told.pop(name, None)

        after = replace(marker, written={k: v for k, v in written.items() if v}, told=told, obsolete=False)
        note = comment("revived", language) if marker.obsolete else ""
        if any(told[name] != marker.told.get(name) for name in conflicts):
            note += self._conflict_comment(conflicts, keys)
        change = unchanged.but(
            action="conflict" if conflicts else "update" if values or marker.obsolete else "unchanged",
            fields=tuple(values),
            conflicts=tuple(conflicts),
            reason=f"a person edited the {', '.join(conflicts)}" if conflicts else "",
        )
        return Step(change, values, after if values or note else None, note)

    def _conflict_comment(self, conflicts: dict[Field, str], keys: dict[str, str]) -> str:
        language = self.backlog.language
        parts = [comment("conflict", language)]
        for name, value in conflicts.items():
            if name in LINKS:
                value = ", ".join(f"#{id_}" for id_, key in keys.items() if key in value.split(","))
            body = value if name in HTML else text_html(value)
            parts.append(f"<h3>{phrase(name, language)}</h3>{body or '<p>—</p>'}")
        return "".join(parts)


def with_ids(values: Values, seen: Survey) -> Values:
    """The values as a board takes them: links by id."""

    def ids(keys: str) -> str:
        return ",".join(map(str, sorted(seen.ids[key] for key in keys.split(",") if key)))

    return {name: ids(value) if name in LINKS else value for name, value in values.items()}


def state_fingerprint(item: BoardItem) -> str:
    """Changes whenever a plan that writes to the item should be looked at again."""
    fields = (fingerprint(name, item.values.get(name, "")) for name in Field)
    return digest(str(item.id), str(item.closed), *fields, length=8)


def adopt(backlog: Backlog, seen: Survey, layout: Layout) -> Backlog:
    """Bring a recorded or drafted backlog up to date with what has happened on the board."""
    backlog = seen.with_standing(backlog)
    comparison = Comparison(backlog, layout, lambda item, kind: ())

    def awaited(item: Item) -> Item:
        if not (found := seen.items.get(item.key)):
            return item
        if found.marker and found.marker.obsolete and item.type is ItemType.STORY:
            # A Story that is closed while it shows as obsolete was dropped, not done.
            return item.but(revised_for=item.requirement_ids or tuple(gone.id for gone in item.lost))
        arrived = item.revised_for and comparison.delivered(item, found)
        return item.but(revised_for=()) if arrived else item

    return backlog.but(items=tuple(map(awaited, backlog.items)))


def finished(backlog: Backlog, seen: Survey, requirements: Sequence[Requirement]) -> dict[str, list[str]]:
    """For each Story that an undo spared and that is closed as done, the requirements that it quotes."""
    by_id = {requirement.id: requirement for requirement in requirements}
    return {
        item.key: quoted_exactly(found.values.get(Field.DESCRIPTION, ""), by_id)
        for item in backlog.items
        if item.spared and item.standing == "closed" and (found := seen.items.get(item.key))
        if not (found.marker and found.marker.obsolete)
    }
