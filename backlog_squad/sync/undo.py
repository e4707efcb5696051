"""Takes back one run's writes, and spares whatever a person has touched since."""

from collections import defaultdict
from dataclasses import replace

from backlog_squad.core.backlog import Backlog
from backlog_squad.core.board import BoardItem, Update
from backlog_squad.core.events import Written
from backlog_squad.core.item import Item, ItemType
from backlog_squad.core.marker import Field
from backlog_squad.core.result import Change
from backlog_squad.core.tidy import tidy
from backlog_squad.store.journal import Entry
from backlog_squad.sync.compare import LINKS, edited, keys_by_id
from backlog_squad.sync.follow import follow
from backlog_squad.sync.phrases import comment
from backlog_squad.sync.survey import Site, Survey
from backlog_squad.sync.writer import ROUNDS, Writer, batches


class Undo:
    """The record first forgets the ids that are about to go. If the undo is then cut short, the next
    run sees items that are yet to be created, not ones that a person deleted."""

    def __init__(self, site: Site, seen: Survey, run: str) -> None:
        self.writer = Writer(site, seen)
        self.changes: dict[str, Change] = {}
        self.problems: list[str] = []
        self._site = site
        self._seen = seen
        self._before, self._published = site.journal.publication(run)
        self._entries: dict[int, list[Entry]] = defaultdict(list)
        for entry in site.journal.entries(run):
            if entry.item_id:
                self._entries[entry.item_id].append(entry)
        self._created = {id_: made[0] for id_, made in self._entries.items() if not made[0].marker_before}
        self._updated = {
            id_: first
            for id_, made in self._entries.items()
            if id_ not in self._created and (first := next(filter(_changed_something, made), None))
        }
        self._keys = keys_by_id(seen) | {str(id_): made[0].marker.key for id_, made in self._entries.items()}
        self._unlinked: set[str] = set()

    def preview(self) -> list[Change]:
        live = self._site.board.read(self._entries.keys())
        changes = [self._judge_update(live[id_]) for id_ in self._updated if id_ in live]
        going = {str(id_) for id_ in self._created if id_ not in live}
        for kind in reversed(ItemType):
            for id_ in self._of_kind(kind):
                if id_ in live:
                    changes.append(self._judge_creation(live[id_], going))
                    going |= {str(id_)} if changes[-1].action == "remove" else set()
        return [change for change in changes if change.action != "unchanged"]

    def run(self, expected: list[Change]) -> None:
        """Does no more than `expected`, which is what the person agreed to."""
        record = self._seen.record
        agreed = {change.key for change in expected if change.action in ("remove", "update")}
        self.changes = {change.key: change for change in expected if change.action == "spare"}
        ids = {
            key: id_
            for key, id_ in self._seen.ids.items()
            if id_ not in self._created or (key in self._seen.items and key not in agreed)
        }
        self._site.journal.removed([i for i, entry in self._created.items() if entry.marker.key not in ids])
        if record:
            self._seal(record.backlog, ids, set())
        if self.problems:
            return
        self._revert([id_ for id_, entry in self._updated.items() if entry.marker.key in agreed])
        self._remove(agreed)
        if self.problems or not record:
            return
        ids |= {key: item.id for key, item in self._seen.items.items()}
        if ids:
            reverted = {key for key, change in self.changes.items() if change.action == "update"}
            backlog = self._restored(record.backlog, ids, reverted)
            self._seal(backlog, ids, reverted, everywhere=backlog.note != record.backlog.note)
        else:
            self._site.journal.forget_record()

    def _of_kind(self, kind: ItemType) -> list[int]:
        return [id_ for id_, entry in self._created.items() if entry.kind is kind]

    def _objection(self, item: BoardItem, names: list[Field]) -> str:
        entries = self._entries[item.id]
        ours = entries[0].marker
        if (
            not item.in_project
            or not item.marker
            or (item.marker.backlog, item.marker.key) != (ours.backlog, ours.key)
        ):
            return "it no longer has our marker in this project"
        if item.closed:
            return f"it is {item.state}"
        if item.rest != (entries[0].rest if item.id in self._created else self._updated[item.id].rest):
            return "a person has started, assigned or otherwise changed it"
        if changed := edited(item, entries[0].kind, names, self._keys, self._site.board.unedited):
            return f"a person edited the {', '.join(changed)}"
        now = (item.marker.written, item.marker.obsolete)
        if all(now != (entry.marker.written, entry.marker.obsolete) for entry in entries):
            return "a later run changed it"
        return ""

    def _judge_creation(self, item: BoardItem, going: set[str]) -> Change:
        entry = self._created[item.id]
        names = [name for name in Field if name is not Field.PARENT or entry.kind is not ItemType.FEATURE]
        if item.marker and Field.PREDECESSORS in item.marker.written and self._lost_a_link(item):
            names.remove(Field.PREDECESSORS)
        objection = self._objection(item, names)
        if not objection and not going.issuperset(map(str, item.children)):
            objection = "it has a child that stays"
        return _change(entry, item, "spare" if objection else "remove", objection)

    def _lost_a_link(self, item: BoardItem) -> bool:
        """Deleting a Story takes the links to it along, and that is no edit of those that waited for it."""
        linked = set(filter(None, item.values.get(Field.PREDECESSORS, "").split(",")))
        return linked <= self._keys.keys()

    def _judge_update(self, item: BoardItem) -> Change:
        entry = self._updated[item.id]
        marker, before = item.marker, entry.marker_before
        if marker and before and (marker.written, marker.obsolete) == (before.written, before.obsolete):
            return _change(entry, item, "unchanged")
        objection = self._objection(item, list(entry.values_before))
        change = _change(entry, item, "spare" if objection else "update", objection)
        return change if objection else change.but(fields=tuple(entry.values_before))

    def _revert(self, ids: list[int]) -> None:
        for _ in range(ROUNDS):
            again = []
            for batch in batches(ids):
                sent = []
                for item in self._site.board.read(batch).values():
                    change = self._judge_update(item)
                    if change.action == "update":
                        sent.append((change, self._reversal(item)))
                    else:
                        done = change.but(action="update") if change.action == "unchanged" else change
                        self.changes[change.key] = done
                for (change, write), outcome in zip(
                    sent, self.writer.send([w for _, w in sent]), strict=True
                ):
                    if outcome.result == "saved":
                        self.changes[change.key] = change
                    elif outcome.result == "refused":
                        self.problems.append(f"#{write.item.id} could not be reverted: {outcome.message}")
                    else:
                        again.append(write.item.id)
            ids = again
        self.problems += [f"#{id_} could not be reverted: the board did not confirm it." for id_ in ids]

    def _reversal(self, item: BoardItem) -> Update:
        entry = self._updated[item.id]
        assert item.marker and entry.marker_before
        before = entry.marker_before
        values = dict(entry.values_before)
        for name in values.keys() & set(LINKS):
            existing = self._site.board.read([int(id_) for id_ in values[name].split(",") if id_])
            values[name] = ",".join(map(str, sorted(existing)))
        marker = replace(item.marker, written=before.written, obsolete=before.obsolete)
        language = self._seen.record.backlog.language if self._seen.record else "en"
        note = comment("obsolete" if before.obsolete else "revived", language)
        return Update(
            item, entry.kind, marker, values, note if marker.obsolete != item.marker.obsolete else ""
        )

    def _remove(self, agreed: set[str]) -> None:
        gone: set[str] = set()
        for kind in reversed(ItemType):
            gone |= {
                str(id_) for id_ in self._of_kind(kind) if self._created[id_].marker.key not in agreed
            } - {str(item.id) for item in (*self._seen.items.values(), *self._seen.twins)}
            for batch in batches([i for i in self._of_kind(kind) if self._created[i].marker.key in agreed]):
                live = self._site.board.read(batch)
                for id_ in batch:
                    if id_ not in live or self._delete(live[id_], gone):
                        gone.add(str(id_))
                        key = self._created[id_].marker.key
                        if key in self._seen.items and self._seen.items[key].id == id_:
                            del self._seen.items[key]
                self._site.listener(Written(len(agreed & self.changes.keys()), len(agreed)))

    def _delete(self, item: BoardItem, gone: set[str]) -> bool:
        change = self._judge_creation(item, gone)
        for _ in range(ROUNDS if change.action == "remove" else 0):
            self._site.clock.check()
            self.writer.wrote = True
            outcome = self._site.board.delete(item)
            if outcome.result != "unknown":
                break
        if change.action == "remove" and outcome.result != "saved":
            self.problems.append(f"#{item.id} could not be removed: {outcome.message}")
            return False
        self.changes[change.key] = change
        return change.action == "remove"

    def _restored(self, current: Backlog, ids: dict[str, int], reverted: set[str]) -> Backlog:
        """The backlog as if the run had not happened, plus what had to be spared."""
        latest = current.content_digest() == self._published
        if not self._before:
            # The rest stays as work to be created again, around what was spared.
            return current
        before = self._before.backlog
        head = before if latest else current
        earlier = follow(before, head.requirements).by_key()
        later = follow(current, head.requirements).by_key()
        items: dict[str, Item] = dict(earlier) if latest else {}
        created = {entry.marker.key for entry in self._created.values()}
        for key, item in reversed(later.items()):
            if key in reverted and key in earlier:
                items[key] = earlier[key]
            elif key not in items and (key in ids or not (latest or key in created)):
                items[key] = item
        for kind in (ItemType.TASK, ItemType.STORY):
            for item in [item for item in items.values() if item.type is kind and item.parent_key]:
                key = item.parent_key or ""
                items.setdefault(key, later.get(key) or earlier[key])
        for key in later.keys() - items.keys():
            story = items.get(later[key].parent_key or "")
            if story and story.type is ItemType.STORY and story.key in created:
                items[story.key] = story.but(needs_tasks=True)
        return tidy(head.but(items=tuple(items.values())))

    def _seal(
        self, backlog: Backlog, ids: dict[str, int], touched: set[str], everywhere: bool = False
    ) -> None:
        self.writer.announce(backlog, ids)
        for _ in range(ROUNDS):
            anchors = self.writer.anchors(backlog, touched, everywhere=everywhere)
            self.writer.refresh([item.key for item in anchors])
            writes = [
                Update(
                    self._seen.items[i.key],
                    i.type,
                    self.writer.stamped(marker),
                    files=self.writer.files(i.type),
                )
                for i in anchors
                if (marker := self._seen.marker(i.key)) and not self.writer.carries(i)
            ]
            outcomes = [outcome for batch in batches(writes) for outcome in self.writer.send(batch)]
            if all(outcome.result == "saved" for outcome in outcomes):
                self.writer.keep()
                return
        self.problems.append("The backlog's record on the board could not be updated.")


def _changed_something(entry: Entry) -> bool:
    return bool(
        entry.values_before or (entry.marker_before and entry.marker_before.obsolete != entry.marker.obsolete)
    )


def _change(entry: Entry, item: BoardItem, action: str, reason: str = "") -> Change:
    title = item.values.get(Field.TITLE, "")
    return Change.model_validate(
        {"key": entry.marker.key, "action": action, "title": title, "reason": reason}
    )
