"""Sends writes to a board: journal first, then the board, then the journal again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import WRITES_PER_CALL, Create, Outcome, Update
from backlog_squad.formats.marker import Field
from backlog_squad.sync.recorder import Recorder
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey

ROUNDS = 6
"""How often a write is tried in one run when it turns out to be stale or was lost."""

Entry = TypeVar("Entry")


def batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    for start in range(0, len(entries), WRITES_PER_CALL):
        yield entries[start : start + WRITES_PER_CALL]


def worth_another_try(write: Update, outcome: Outcome) -> bool:
    # A dependency that changes direction is refused as a cycle until the other Story has let go.
    if outcome.result == "refused":
        return Field.PREDECESSORS in write.values
    return outcome.result != "saved"


class Writer:
    """Keeps `seen` current as writes are saved."""

    def __init__(self, site: Site, seen: Survey) -> None:
        self.recorder = Recorder(site, seen)
        self.wrote = False
        """Whether anything was, or may have been, saved."""
        self._site = site
        self._seen = seen

    def refresh(self, keys: Sequence[str]) -> None:
        """Read these again just before writing, since a changed link does not move an item's `rev`."""
        items = self._seen.items
        ids = {key: items[key].id for key in keys if key in items}
        fresh = self._site.board.read(ids.values())
        for key, id_ in ids.items():
            if id_ in fresh:
                items[key] = fresh[id_]
            else:
                del items[key]

    def send(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        if not writes:
            return []
        self._site.clock.check()
        ours_to_hold = writes[0].type is ItemType.FEATURE and not writes[0].marker.adopted
        if writes[1:] and not ours_to_hold and not self.recorder.attached():
            # Our Features are meant to hold the record. Of any other items, one is enough.
            return self._send(writes[:1]) + self._send(writes[1:])
        return self._send(writes)

    def _send(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        if not self.recorder.attached():
            # Until a file is attached only its uploader can read it, and anyone must be able to continue.
            writes = [
                replace(write, files={**write.files, **self.recorder.record_file()}) for write in writes
            ]
        numbers = self._site.journal.intend(writes)
        had_written, self.wrote = self.wrote, True
        outcomes = self._site.board.write(writes)
        self.wrote = had_written or any(outcome.result in ("saved", "unknown") for outcome in outcomes)
        if any(outcome.result == "saved" for outcome in outcomes):
            self.recorder.keep()
        self._site.journal.settle(numbers, outcomes)
        for write, outcome in zip(writes, outcomes, strict=True):
            if outcome.item:
                self._seen.note(write.marker.key, outcome.item)
        return outcomes

    def stamp(self, holders: Sequence[Item]) -> list[Outcome]:
        """One try at giving these items the latest record, and nothing else."""
        recorder, outcomes = self.recorder, []
        for batch in batches(holders):
            self.refresh([item.key for item in batch])
            outcomes += self.send(
                [
                    Update(
                        self._seen.items[item.key],
                        item.type,
                        recorder.stamped(marker),
                        files=recorder.record_file() if item.adopted else recorder.files(item.type),
                    )
                    for item in batch
                    if (marker := self._seen.marker(item.key)) and not recorder.is_held_by(item)
                ]
            )
        return outcomes

    def attach(self, features: Sequence[Item]) -> None:
        """Put the record on a Feature before other items name it, so that they need not hold it."""
        for feature in features:
            if not self.recorder.attached() and self._seen.marker(feature.key):
                self.stamp([feature])

    def seal(self, touched: set[str]) -> str:
        """Give the latest record to the items that should hold it. Gives why that failed, if it did."""
        cause = ""
        for attempt in range(ROUNDS):
            if not (due := self.recorder.holders_due(touched)):
                self.recorder.keep()
                return ""
            if attempt:
                self._site.pause(tr("an update was not confirmed, so its item is read again"))
            cause = next((outcome.message for outcome in self.stamp(due) if outcome.message), cause)
        return tr("The backlog's record on the board could not be updated: {cause}", cause=cause)
