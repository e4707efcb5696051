"""Takes back one run's writes, and spares whatever a person has touched since."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from backlog_squad.backlog.adoption import without_adopted
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.undoing import restored
from backlog_squad.core.events import Written
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import BoardItem, Outcome, Update
from backlog_squad.formats.marker import Field, Marker, field_names
from backlog_squad.formats.record import FollowedSpec
from backlog_squad.formats.result import Action, Change
from backlog_squad.store.journal import Entry, changes
from backlog_squad.sync.edits import Edits
from backlog_squad.sync.phrases import comment
from backlog_squad.sync.render import LINKS
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey
from backlog_squad.sync.writer import ROUNDS, Writer, batches, worth_another_try


class Undo:
    """The record first forgets the ids that are about to go. If the undo is then cut short, the next
    run sees items that are yet to be created, not ones that a person deleted."""

    def __init__(self, site: Site, seen: Survey, run: str) -> None:
        self.writer = Writer(site, seen)
        self.changes: dict[str, Change] = {}
        self.problems: list[str] = []
        self._site = site
        self._seen = seen
        self._backlog = seen.record.backlog if seen.record else Backlog(name=site.name, language="en")
        self._children = self._backlog.children()
        self._edits = Edits(self._backlog, site.board.unedited)
        self._before, self._published = site.journal.publication(run)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in site.journal.entries(run):
            if entry.item_id and (not entry.marker_before or changes(entry.marker, entry.marker_before)):
                self._entries[entry.item_id].append(entry)
        first = {id_: made[0] for id_, made in self._entries.items()}
        self._updated = {id_: entry for id_, entry in first.items() if entry.marker_before}
        self._created = {
            id_: entry
            for kind in reversed(ItemType)
            for id_, entry in first.items()
            if entry.kind is kind and not entry.marker_before
        }
        """Leaves first."""
        self._keys = seen.keys() | {str(id_): entry.marker.key for id_, entry in first.items()}

    def preview(self) -> list[Change]:
        live = self._site.board.read(self._entries.keys())
        updates = {id_: self._judge_update(live[id_]) for id_ in self._updated if id_ in live}
        found = [change for change in updates.values() if change.action != "unchanged"]
        leaving = {id_ for id_, change in updates.items() if Field.PARENT in change.fields}
        for id_ in filter(live.__contains__, self._created):
            found.append(self._judge_creation(live[id_], leaving))
            if found[-1].action != "spare":
                leaving.add(id_)
        return found

    def run(self, expected: list[Change]) -> None:
        """Does no more than `expected`, which is what the person agreed to."""
        agreed = {change.key for change in expected if change.action != "spare"}
        self.changes = {change.key: change for change in expected if change.action == "spare"}
        if not self._seen.record:
            return
        ids = {
            key: id_
            for key, id_ in self._seen.ids.items()
            if id_ not in self._created or (key in self._seen.items and key not in agreed)
        }
        staying = set(ids.values())
        self._site.journal.removed([id_ for id_ in self._created if id_ not in staying])
        self._seal(self._backlog, ids)
        if self.problems:
            return
        self._revert([id_ for id_, entry in self._updated.items() if entry.marker.key in agreed])
        going = [id_ for id_, entry in self._created.items() if entry.marker.key in agreed]
        for done, id_ in enumerate(going, 1):
            self._remove(id_)
            self._site.listener(Written(done, len(going)))
        if self.problems:
            return
        if ids := ids | {key: item.id for key, item in self._seen.items.items()}:
            self._restore(ids)
        else:
            self._site.journal.forget_record()

    def _restore(self, ids: dict[str, int]) -> None:
        """Records the backlog from before the run. After a first run, or when a later run has changed the
        backlog, the record stays as it is, so the next run writes again what was undone."""
        reverted = {entry.marker.key for entry in self._updated.values()}
        if not self._before or self._backlog.content_digest() != self._published:
            released = {key for key, change in self.changes.items() if change.action == "release"}
            self._seal(without_adopted(self._backlog, released), ids, reverted)
            return
        spared = {key for key, change in self.changes.items() if change.action == "spare"}
        backlog = restored(self._before.backlog, self._seen.observed(self._backlog), ids, spared)
        self._seal(backlog, ids, reverted, self._before.specs)

    def _objection(self, item: BoardItem, names: Iterable[Field]) -> str:
        entries, marker = self._entries[item.id], item.marker
        first, ours = entries[0], (entries[0].marker.backlog, entries[0].marker.key)
        if not (item.in_project and marker and (marker.backlog, marker.key) == ours):
            return tr("it no longer has our marker in this project")
        if item.closed:
            return tr("it is {state}", state=item.state)
        if item.rest != first.rest:
            return tr("a person has started, assigned or otherwise changed it")
        if edited := self._edits.among(names, item, first.kind, self._seen, self._keys):
            return tr("a person edited the {fields}", fields=field_names(edited))
        return tr("a later run changed it") if all(changes(marker, entry.marker) for entry in entries) else ""

    def _judge_creation(self, item: BoardItem, leaving: Collection[int] = ()) -> Change:
        if (entry := self._created[item.id]).marker.adopted:
            return self._judge_adoption(entry, item, leaving)
        objection = self._objection(item, Field)
        if not objection and any(child not in leaving for child in item.children):
            objection = tr("it has a child that stays")
        return _change(self._created[item.id], item, "spare" if objection else "remove", objection)

    def _judge_adoption(self, entry: Entry, item: BoardItem, leaving: Collection[int]) -> Change:
        """Letting go takes nothing from its authors, so their work on it is no reason to keep it."""
        below = (self._seen.items.get(child.key) for child in self._children[entry.marker.key])
        if any(child and child.marker and child.id not in leaving for child in below):
            return _change(entry, item, "spare", tr("it has a child that stays"))
        return _change(entry, item, "release", tr("it was adopted, and only loses our marker"))

    def _judge_update(self, item: BoardItem) -> Change:
        entry = self._updated[item.id]
        assert entry.marker_before
        if item.marker and not changes(item.marker, entry.marker_before):
            return _change(entry, item, "unchanged")
        before, now = entry.marker_before, item.marker or Marker("", "")
        ended = before.told.keys() - now.told.keys()
        written = tuple(n for n in Field if n in ended or before.written.get(n) != now.written.get(n))
        # An edit that a person made before the run is no reason to keep what the run wrote.
        since = (name for name in Field if item.values.get(name) != entry.values_before.get(name))
        # Nor is the person's side of a conflict, which `resolve --keep` leaves in the field.
        ours = (name for name in written if name not in ended)
        if objection := self._objection(item, dict.fromkeys([*ours, *since])):
            return _change(entry, item, "spare", objection)
        return _change(entry, item, "update").but(fields=written)

    def _revert(self, ids: list[int]) -> None:
        failures: dict[int, str] = {}
        for _ in range(ROUNDS):
            again = []
            for batch in batches(ids):
                sent = []
                for id_ in batch:
                    failures.pop(id_, None)
                for item in self._site.board.read(batch).values():
                    change = self._judge_update(item)
                    if change.action == "update":
                        sent.append((change, self._reversal(item, change.fields)))
                    else:
                        done = change.but(action="update") if change.action == "unchanged" else change
                        self.changes[change.key] = done
                outcomes = self.writer.send([write for _, write in sent])
                for (change, write), outcome in zip(sent, outcomes, strict=True):
                    if outcome.result == "saved":
                        self.changes[change.key] = change
                    else:
                        failures[write.item.id] = outcome.message
                    again += [write.item.id] if worth_another_try(write, outcome) else []
            ids = again
        self.problems += [
            tr("#{id} could not be reverted: {cause}", id=id_, cause=cause) for id_, cause in failures.items()
        ]

    def _reversal(self, item: BoardItem, names: Iterable[Field]) -> Update:
        entry = self._updated[item.id]
        assert item.marker and entry.marker_before
        before = entry.marker_before
        changed = (name for name in names if item.values.get(name) != entry.values_before.get(name))
        values = {name: entry.values_before.get(name, "") for name in changed}
        for name in values.keys() & set(LINKS):
            existing = self._site.board.read([int(id_) for id_ in values[name].split(",") if id_])
            values[name] = ",".join(map(str, sorted(existing)))
        marker = replace(
            item.marker, written=before.written, told=before.told | item.marker.told, obsolete=before.obsolete
        )
        news = (
            ["obsolete" if before.obsolete else "revived"] if marker.obsolete != item.marker.obsolete else []
        )
        news += ["undone"] if item.phase == "started" and entry.kind is ItemType.STORY and values else []
        return Update(
            item, entry.kind, marker, values, "".join(comment(n, self._backlog.language) for n in news)
        )

    def _remove(self, id_: int) -> None:
        """A delete cannot test the revision, so the item is judged again at the last moment."""
        key = self._created[id_].marker.key
        for attempt in range(ROUNDS):
            self._site.clock.check()
            if not (item := self._site.board.read([id_]).get(id_)):
                break
            change = self.changes[key] = self._judge_creation(item)
            if change.action == "spare":
                return
            self.writer.wrote = True
            outcome = self._release(item) if change.action == "release" else self._site.board.delete(item)
            if outcome.result == "saved":
                break
            if outcome.result == "refused" or attempt + 1 == ROUNDS:
                del self.changes[key]
                self.problems.append(
                    tr("#{id} could not be removed: {message}", id=id_, message=outcome.message)
                )
                return
        if key in self._seen.items and self._seen.items[key].id == id_:
            del self._seen.items[key]

    def _release(self, item: BoardItem) -> Outcome:
        entry = self._created[item.id]
        if not item.marker or item.marker.backlog != entry.marker.backlog:
            return Outcome("saved")
        return self._site.board.write([Update(item, entry.kind, item.marker, release=True)])[0]

    def _seal(
        self,
        backlog: Backlog,
        ids: dict[str, int],
        touched: Collection[str] = (),
        specs: Sequence[FollowedSpec] | None = None,
    ) -> None:
        self.writer.recorder.record(backlog, ids, specs=specs)
        self.problems += filter(None, [self.writer.seal(set(touched))])


def _change(entry: Entry, item: BoardItem, action: Action, reason: str = "") -> Change:
    title = item.values.get(Field.TITLE, "")
    return Change(key=entry.marker.key, action=action, title=title, reason=reason)
