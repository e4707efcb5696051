"""Writes a backlog to its board, so that stopping at any point leaves a state the next run can finish.

The record goes up first and every marker points at it. The Features are written next, so that they hold
it; then the other creates, parents first, and the updates. Last, the Features get a record of the outcome.
"""

from collections.abc import Sequence

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.dependencies import in_build_order
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Notice, Written
from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import BoardItem, Create, Outcome, Placement, Update
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.result import Change
from backlog_squad.sync.compare import Comparison, Step, with_ids
from backlog_squad.sync.fingerprints import fingerprint
from backlog_squad.sync.limits import excesses, parent_excess
from backlog_squad.sync.placing import beside_the_features, sent_elsewhere, under_its_parent
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey, survey
from backlog_squad.sync.writer import ROUNDS, Writer, batches, worth_another_try

_EXCESSES_SHOWN = 10


class Publisher:
    def __init__(
        self, site: Site, seen: Survey, backlog: Backlog, placement: Placement, plan: str = ""
    ) -> None:
        seen.claim(backlog)
        self.seen = seen
        self.writer = Writer(site, seen)
        self.placement = placement
        self.changes: dict[str, Change] = {}
        """What has really happened so far, by key. It stays true if the run is cut short."""
        self._failures: dict[str, str] = {}
        self._unsealed = ""
        self._unconfirmed_since: float | None = None
        self._site = site
        self._backlog = backlog
        self._in_build_order = in_build_order(backlog)
        self._plan = plan
        self._for_features = beside_the_features(placement, backlog, seen)
        self._elsewhere = sent_elsewhere(placement, backlog)
        self._comparison = Comparison(backlog, seen, site.board.layout(), site.board.unedited)
        self.preview = self._comparison.steps(seen, preview=True)
        self._pending = {key for key, step in self.preview.items() if step.marker or _creates(step)}
        self._total = len(self._pending)

    @property
    def refused(self) -> bool:
        return bool(self._failures or self._unsealed)

    def creates(self) -> bool:
        return any(map(_creates, self.preview.values()))

    def beyond_limits(self) -> list[str]:
        found = excesses(self._backlog, self.seen, self._comparison, self.preview)
        new = sum(_creates(self.preview.get(feature.key)) for feature in self._backlog.features())
        if new and (parent := self.placement.parent):
            found += parent_excess(self._site.board.read([parent]).get(parent), new)
        return found[:_EXCESSES_SHOWN]

    def publish(self) -> None:
        if found := self.beyond_limits():
            raise UsageError("\n".join([*found, tr("Nothing was written.")]))
        before, touched = self.seen.record, set(self._pending)
        self.changes = {key: step.change for key, step in self.preview.items() if key not in touched}
        if not self._backlog.items:
            return
        features = [feature for feature in self._backlog.features() if not feature.adopted]
        self._record(self._plan)
        if touched or self.writer.recorder.has_news or self.writer.recorder.holders_due(()):
            self._site.journal.begin(before, self._backlog.content_digest())
        self._create(ItemType.FEATURE)
        features_made_at = self._site.clock.now()
        self._update(features)
        if self._pending:
            self.writer.attach([*self.writer.recorder.holders_due(touched), *features])
        self._create(ItemType.STORY)
        self._create(ItemType.TASK)
        self._update([item for item in self._backlog.items if item.parent_key and not item.adopted])
        # Last, so that an item of ours holds the record, if there is any.
        self._update([item for item in self._backlog.items if item.adopted])

        if self.seen.items:
            self._record()
            recorded = before.ids if before else {}
            self._unsealed = self.writer.seal(
                touched | {k for k, id_ in self.seen.ids.items() if recorded.get(k) != id_}
            )
        if self.writer.wrote:
            too_soon = self._site.clock.now() < features_made_at + self._site.board.settle_seconds
            if too_soon and any(_creates(self.preview.get(feature.key)) for feature in features):
                self._unconfirmed_since = features_made_at
            self.seen.update(survey(self._site, self._backlog))
        self._remove_own_twins()

    def late_twins(self) -> list[str]:
        """As problems, those of a run that began along with this one. Only a query finds its Features."""
        if self._unconfirmed_since is None or self.seen.twins:
            return []
        self._site.let_queries_catch_up(self._unconfirmed_since)
        ours, known = backlog_id(self._site.name), set(self.seen.ids.values())
        features = self._site.board.marked_features()
        if any(each.marker and each.marker.backlog == ours and each.id not in known for each in features):
            self.seen.update(survey(self._site, self._backlog))
            self._remove_own_twins()
        return twin_problems(self.seen.twins)

    def problems(self) -> list[str]:
        items = self._backlog.by_key()
        by_cause: dict[str, list[str]] = {}
        for key, cause in self._failures.items():
            by_cause.setdefault(cause, []).append(key)
        found = [
            tr_plural(
                "{titles} could not be written: {cause}",
                "{titles} could not be written: {cause}",
                len(keys),
                titles=tr_list([f'"{shorten(items[key].title, 50)}"' for key in keys], 1),
                cause=cause,
            )
            for cause, keys in by_cause.items()
        ]
        return [*found, *filter(None, [self._unsealed]), *twin_problems(self.seen.twins)]

    def _record(self, plan: str = "") -> None:
        keys = self._backlog.by_key()
        ids = {key: id_ for key, id_ in self.seen.ids.items() if key in keys}
        self.writer.recorder.record(self._backlog, ids, plan=plan)

    def _create(self, kind: ItemType) -> None:
        items = [i for i in self._in_build_order if i.type is kind and _creates(self.preview.get(i.key))]
        for _ in range(ROUNDS):
            unknown: list[Item] = []
            missing = [item for item in items if item.key not in self.seen.ids]
            for item in missing:
                if item.parent_key and item.parent_key not in self.seen.items:
                    self._failures[item.key] = tr("its parent is not on the board.")
            for batch in batches([i for i in missing if not i.parent_key or i.parent_key in self.seen.items]):
                outcomes = self.writer.send([self._creation(item) for item in batch])
                for item, outcome in zip(batch, outcomes, strict=True):
                    self._settle(item, self.preview[item.key].change, outcome)
                    unknown += [item] if outcome.result == "unknown" else []
                self._report()
            if not unknown:
                return
            self.seen.update(survey(self._site, self._backlog))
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
        recorder = self.writer.recorder
        marker = recorder.stamped(Marker(backlog_id(self._site.name), item.key, written=written))
        if feature:
            place = self._for_features.but(area=self._elsewhere.get(item.key, self._for_features.area))
            return Create(item.type, values, marker, place, recorder.files(item.type))
        return Create(
            item.type,
            values,
            marker,
            under_its_parent(self.placement, item, self.seen, elsewhere=item.key in self._elsewhere),
            activity=item.activity,
        )

    def _update(self, items: list[Item]) -> None:
        """Each try reads and compares again, so it does not matter whether the one before was saved."""
        steps = self._comparison.steps(self.seen, preview=False, only=items) if self._total else {}
        items = [item for item in items if item.key in steps and steps[item.key].marker]
        for attempt in range(ROUNDS):
            if attempt and items:
                self._site.pause(tr("an update was not confirmed, so its item is read again"))
            items = [item for batch in batches(items) for item in self._try_updating(batch)]

    def _try_updating(self, batch: Sequence[Item]) -> list[Item]:
        """Gives those to try again."""
        self.writer.refresh([item.key for item in batch])
        steps = self._comparison.steps(self.seen, preview=False, only=batch)
        sent: list[tuple[Item, Update]] = []
        for item in batch:
            if not (step := steps.get(item.key)):
                self._failures.pop(item.key, None)
            elif step.marker:
                sent.append((item, self._change(item, step, step.marker)))
            else:
                landed = item.key in self._failures and step.change.action == "unchanged"
                self._settle(item, (self.preview[item.key] if landed else step).change, Outcome("saved"))
        again = []
        for (item, write), outcome in zip(sent, self.writer.send([write for _, write in sent]), strict=True):
            self._settle(item, steps[item.key].change, outcome)
            again += [item] if worth_another_try(write, outcome) else []
        self._report()
        return again

    def _change(self, item: Item, step: Step, marker: Marker) -> Update:
        recorder = self.writer.recorder
        files = recorder.files(item.type) if item.type is ItemType.FEATURE and not item.adopted else {}
        values = with_ids(step.values, self.seen)
        return Update(
            self.seen.items[item.key], item.type, recorder.stamped(marker), values, step.comment, files
        )

    def _settle(self, item: Item, change: Change, outcome: Outcome) -> None:
        if outcome.result != "saved":
            self._failures[item.key] = outcome.message or tr("the board did not confirm the write.")
            return
        self._failures.pop(item.key, None)
        self._pending.discard(item.key)
        earlier = self.changes.get(item.key)
        if not earlier or earlier.action == "unchanged":
            self.changes[item.key] = change

    def _report(self) -> None:
        if self._total:
            self._site.listener(Written(self._total - len(self._pending), self._total))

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
                self._site.listener(
                    Notice(tr("A write landed twice; #{id} went to the recycle bin.", id=twin.id))
                )


def twin_problems(twins: list[BoardItem]) -> list[str]:
    if not twins:
        return []
    ids = ", ".join(f"#{twin.id}" for twin in twins)
    return [
        tr(
            "The board has twins of this backlog's items, from a simultaneous run or a copy: {ids}. "
            "Delete them, or remove their backlog-squad link to keep them as your own.",
            ids=ids,
        )
    ]


def _creates(step: Step | None) -> bool:
    return bool(step and step.change.action == "create")
