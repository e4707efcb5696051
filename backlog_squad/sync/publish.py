"""Writes a backlog to its board, so that stopping at any point leaves a state the next run can finish.

The record goes up first and every marker points at it. Then come the creates, parents first, and the
updates. The Features are written last, with a record that also lists the new ids.
"""

from dataclasses import dataclass, field

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.events import Notice, Written
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import BoardItem, Create, Outcome, Placement, Update
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.result import Change
from backlog_squad.sync.compare import Comparison, Step, with_ids
from backlog_squad.sync.render import fingerprint
from backlog_squad.sync.survey import Site, Survey, survey
from backlog_squad.sync.writer import ROUNDS, Writer, batches, worth_another_try


def publishable(backlog: Backlog, seen: Survey) -> Backlog:
    """Without the items that were dropped before they ever reached the board."""
    needed: set[str | None] = set()
    for item in reversed(backlog.in_spec_order().items):
        if item.status == "active" or item.key in seen.ids or item.key in needed:
            needed |= {item.key, item.parent_key}
    dropped = {item.key for item in backlog.items} - needed
    if not dropped:
        return backlog
    # A Story that is revived must get again the Tasks that left with it.
    bare = {item.parent_key for item in backlog.items if item.key in dropped and item.lost}
    return backlog.but(
        items=tuple(
            item.but(
                depends_on=tuple(name for name in item.depends_on if name not in dropped),
                needs_tasks=item.needs_tasks or (item.type is ItemType.STORY and item.key in bare),
            )
            for item in backlog.items
            if item.key in needed
        )
    )


@dataclass
class Progress:
    """What has really happened so far. It stays true if the run is cut short."""

    changes: dict[str, Change] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


class Publisher:
    def __init__(
        self, site: Site, seen: Survey, backlog: Backlog, placement: Placement, plan: str = ""
    ) -> None:
        seen.claim(backlog)
        self.writer = Writer(site, seen)
        self.progress = Progress()
        self._site = site
        self._backlog = backlog
        self.placement = placement
        self._plan = plan
        self._comparison = Comparison(backlog, site.board.layout(), site.board.unedited)
        self.preview = self._comparison.steps(seen, preview=True)
        self._pending = {key for key, step in self.preview.items() if step.marker or _creates(step)}
        self._total = len(self._pending)

    @property
    def seen(self) -> Survey:
        return self.writer.seen

    def creates(self) -> bool:
        return any(map(_creates, self.preview.values()))

    def publish(self) -> None:
        before = self.seen.record
        recorded = dict(before.ids) if before else {}
        self.progress.changes = {key: s.change for key, s in self.preview.items() if key not in self._pending}
        if not self._backlog.items:
            return
        if self._pending or self._backlog.content_digest() != self.seen.base or recorded != self.seen.ids:
            self._site.journal.begin(before, self._backlog.content_digest())
            self._announce(self._plan)
        touched = set(self._pending)
        self._create(ItemType.FEATURE)
        if self._pending:
            self.writer.attach(touched)
        self._create(ItemType.STORY)
        self._create(ItemType.TASK)
        steps = self._comparison.steps(self.seen, preview=False) if touched else self.preview
        due = [item for item in self._backlog.items if item.key in steps and steps[item.key].marker]
        self._update([item for item in due if item.type is not ItemType.FEATURE], anchors=False)

        if self.seen.items:
            self._announce()
            new = {key for key, id_ in self.seen.ids.items() if recorded.get(key) != id_}
            anchors = self.writer.anchors(touched | new)
            if anchors:
                self._site.journal.begin(before, self._backlog.content_digest())
            self._update(anchors, anchors=True)
            if not anchors:
                self.writer.keep()
        if self.writer.wrote:
            self._look_again()
        self._remove_own_twins()

    def problems(self) -> list[str]:
        items = self._backlog.by_key()
        by_cause: dict[str, list[str]] = {}
        for key, cause in self.progress.failures.items():
            by_cause.setdefault(cause, []).append(key)
        found = [
            f'"{shorten(items[keys[0]].title, 50)}"{f" and {len(keys) - 1} more" if keys[1:] else ""} '
            f"could not be written: {cause}"
            for cause, keys in by_cause.items()
        ]
        return found + twin_problems(self.seen.twins)

    def _announce(self, plan: str = "") -> None:
        keys = self._backlog.by_key()
        ids = {key: id_ for key, id_ in self.seen.ids.items() if key in keys}
        self.writer.announce(self._backlog, ids, plan)

    def _create(self, kind: ItemType) -> None:
        items = [i for i in self._backlog.items if i.type is kind and _creates(self.preview.get(i.key))]
        for _ in range(ROUNDS):
            unknown: list[Item] = []
            missing = [item for item in items if item.key not in self.seen.ids]
            for item in missing:
                if item.parent_key and item.parent_key not in self.seen.items:
                    self.progress.failures[item.key] = "its parent is not on the board."
            for batch in batches([i for i in missing if not i.parent_key or i.parent_key in self.seen.items]):
                outcomes = self.writer.send([self._creation(item) for item in batch])
                for item, outcome in zip(batch, outcomes, strict=True):
                    self._settle(item, self.preview[item.key].change, outcome)
                    unknown += [item] if outcome.result == "unknown" else []
                self._report()
            if not unknown:
                return
            self._look_again()
            for item in unknown:
                if found := self.seen.items.get(item.key):
                    self._settle(item, self.preview[item.key].change, Outcome("saved", found))
            items = unknown

    def _creation(self, item: Item) -> Create:
        # Predecessors follow as updates, once every Story has an id.
        wanted = self._comparison.wanted(item, [item.parent_key] if item.parent_key else [])
        wanted = {name: value for name, value in wanted.items() if value}
        values, feature = dict(with_ids(wanted, self.seen)), item.type is ItemType.FEATURE
        if feature and self.placement.parent:
            wanted[Field.PARENT] = values[Field.PARENT] = str(self.placement.parent)
        written = {name: mark for name, value in wanted.items() if (mark := fingerprint(name, value))}
        marker = self.writer.stamped(Marker(backlog_id(self._site.name), item.key, written=written))
        files = self.writer.files(item.type) if feature else {}
        return Create(item.type, values, marker, self.placement, files)

    def _update(self, items: list[Item], *, anchors: bool) -> None:
        """Whatever became of an attempt, reading the item and comparing again says what is left."""
        for attempt in range(ROUNDS):
            again: list[Item] = []
            if attempt and items:
                self._site.pause("an update was not confirmed, so its item is read again")
            for batch in batches(items):
                self.writer.refresh([item.key for item in batch])
                steps = self._comparison.steps(self.seen, preview=False, only=batch)
                sent = {}
                for item in batch:
                    if write := self._change(item, steps.get(item.key), anchors):
                        sent[item.key] = item, write
                    elif step := steps.get(item.key):
                        tried = self.progress.failures.get(item.key) and step.change.action == "unchanged"
                        self._settle(
                            item, (self.preview[item.key] if tried else step).change, Outcome("saved")
                        )
                    else:
                        self.progress.failures.pop(item.key, None)
                outcomes = self.writer.send([write for _, write in sent.values()])
                for (item, write), outcome in zip(sent.values(), outcomes, strict=True):
                    self._settle(item, steps[item.key].change, outcome)
                    again += [item] if worth_another_try(write, outcome) else []
                self._report()
            items = again

    def _change(self, item: Item, step: Step | None, anchor: bool) -> Update | None:
        marker = self.seen.marker(item.key)
        if not step or not marker or self.seen.items[item.key].closed:
            return None
        if not step.marker and (not anchor or self.writer.carries(item)):
            return None
        return Update(
            self.seen.items[item.key],
            item.type,
            self.writer.stamped(step.marker or marker),
            with_ids(step.values, self.seen),
            step.comment,
            self.writer.files(item.type) if anchor else {},
        )

    def _settle(self, item: Item, change: Change, outcome: Outcome) -> None:
        if outcome.result != "saved":
            self.progress.failures[item.key] = outcome.message or "the board did not confirm the write."
            return
        self.progress.failures.pop(item.key, None)
        self._pending.discard(item.key)
        earlier = self.progress.changes.get(item.key)
        if not earlier or earlier.action == "unchanged":
            self.progress.changes[item.key] = change

    def _report(self) -> None:
        if self._total:
            self._site.listener(Written(self._total - len(self._pending), self._total))

    def _look_again(self) -> None:
        self.writer.seen = survey(self._site)

    def _remove_own_twins(self) -> None:
        """A create can land after we gave up on it and sent it again. That copy is ours to take back."""
        ours = (
            {entry.item_id: entry for entry in self._site.journal.creates("saved")} if self.seen.twins else {}
        )
        for twin in list(self.seen.twins):
            entry = ours.get(twin.id)
            original = self.seen.items.get(entry.marker.key) if entry else None
            untouched = twin.rev == 1 and not twin.children and twin.in_project
            if not (original and original.id in ours and untouched):
                continue
            if self._site.board.delete(twin).result == "saved":
                self._site.journal.removed([twin.id])
                self.seen.twins.remove(twin)
                self._site.listener(Notice(f"A write landed twice; #{twin.id} went to the recycle bin."))


def twin_problems(twins: list[BoardItem]) -> list[str]:
    if not twins:
        return []
    ids = ", ".join(f"#{twin.id}" for twin in twins)
    return [
        f"The board has twins of this backlog's items, from a simultaneous run or a copy: {ids}. "
        "Delete them, or remove their backlog-squad link to keep them as your own."
    ]


def _creates(step: Step | None) -> bool:
    return bool(step and step.change.action == "create")
