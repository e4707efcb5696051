"""Makes each new record of a backlog, and says which items should hold it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.formats.marker import Marker
from backlog_squad.formats.record import NOTE_FILE, RECORD_FILE, RECORD_VERSION, FollowedSpec, Record
from backlog_squad.sync import facts
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey

_SPECS_REMEMBERED = 500


class Recorder:
    def __init__(self, site: Site, seen: Survey) -> None:
        self._site = site
        self._seen = seen
        # Any machine can work these two out from the board, so they alone are no reason to upload.
        self._record = seen.record and seen.record.but(delivered=seen.delivered, conflicts=seen.conflicts)
        self._file_id = seen.file_id
        self._uploaded = False
        self._note: tuple[str, str] | None = None

    def record(
        self,
        backlog: Backlog,
        ids: dict[str, int],
        *,
        plan: str = "",
        specs: Sequence[FollowedSpec] | None = None,
    ) -> None:
        """Upload a record if there is anything new to say. Markers written from now on point at it."""
        old = self._record or Record(
            version=RECORD_VERSION, generation=self._seen.generation, backlog=backlog
        )
        same = old.backlog.content_digest() == backlog.content_digest()
        items = {key: item for key, item in self._seen.items.items() if key in ids}
        new = old.but(
            backlog=backlog,
            ids=ids,
            delivered=facts.deliveries(backlog, items, old.delivered, self._site.board.layout()),
            conflicts=facts.conflicts(items, old.conflicts),
            specs=self._followed(old.specs if specs is None else specs, backlog),
            undone=tuple(sorted({*old.undone, *self._seen.ids.values()} - {*ids.values()})),
            plan=plan or (old.plan if same else ""),
        )
        # A file that no item holds may be gone, or be another account's, so it goes up again.
        usable = self._uploaded or self.attached() or not any(map(self._seen.marker, self._seen.items))
        if self._record and same and usable and new.but(backlog=old.backlog) == old:
            return
        generation = old.generation + 1
        self._record = new.but(
            generation=generation,
            earlier=(*old.earlier, *filter(None, [self._file_id])),
            floor=old.floor
            if self._record and _known_to_features(old) == _known_to_features(new)
            else generation,
        )
        self._file_id, self._uploaded = self._site.board.upload(RECORD_FILE, self._record.pack()), True

    @property
    def has_news(self) -> bool:
        return self._uploaded

    def keep(self) -> None:
        """The latest record is now the one in force."""
        if self._record and self._seen.file_id != self._file_id:
            self._site.journal.keep_record(self._file_id, self._record)
            self._seen.record, self._seen.file_id = self._record, self._file_id
            self._seen.delivered = self._record.delivered

    def stamped(self, marker: Marker) -> Marker:
        return replace(marker, generation=self._latest.generation, record=self._file_id)

    def record_file(self) -> dict[str, str]:
        return {RECORD_FILE: self._file_id}

    def files(self, kind: ItemType) -> dict[str, str]:
        note = self._latest.backlog.note
        if kind is not ItemType.FEATURE or not note:
            return self.record_file()
        if not self._note or self._note[0] != note:
            self._note = note, self._site.board.upload(NOTE_FILE, note.encode())
        return self.record_file() | {NOTE_FILE: self._note[1]}

    def attached(self) -> bool:
        return any(item.files.get(RECORD_FILE) == self._file_id for item in self._seen.items.values())

    def is_held_by(self, item: Item) -> bool:
        found = self._seen.items.get(item.key)
        named = found and found.marker and found.marker.record == self._file_id
        return bool(
            found and named and found.files.get(RECORD_FILE) == self._file_id and self._has_files(item)
        )

    def holders_due(self, touched: Collection[str]) -> list[Item]:
        """The Features above what was touched, and those whose files are too old or were deleted.

        If none would hold the record, one open item does: a server may discard an unattached file.
        It is an adopted item only where we have none of our own.
        """
        record = self._latest
        items, roots = record.backlog.by_key(), set()
        for key in items.keys() & set(touched):
            while parent := items[key].parent_key:
                key = parent
            roots.add(key)
        markers = {key: marker for key in items if (marker := self._seen.marker(key))}
        holders = sorted((items[key] for key in markers), key=lambda item: bool(item.adopted))
        features = [item for item in holders if item.type is ItemType.FEATURE and not item.adopted]
        due = [
            f
            for f in features
            if f.key in roots or markers[f.key].generation < record.floor or not self._has_files(f)
        ]
        if not due and not any(
            map(self.is_held_by, record.backlog.features() if features else items.values())
        ):
            due = (features or holders)[:1]
        return [item for item in due if not self.is_held_by(item)]

    @property
    def _latest(self) -> Record:
        assert self._record, "a record comes before any write"
        return self._record

    def _has_files(self, item: Item) -> bool:
        needs_note = item.type is ItemType.FEATURE and not item.adopted and self._latest.backlog.note
        return self._seen.items[item.key].files.keys() >= {
            RECORD_FILE,
            NOTE_FILE if needs_note else RECORD_FILE,
        }

    def _followed(self, specs: Sequence[FollowedSpec], backlog: Backlog) -> tuple[FollowedSpec, ...]:
        version = backlog.spec_version()
        if specs and specs[-1].version == version:
            return tuple(specs)
        earlier = [spec for spec in specs if spec.version != version][-_SPECS_REMEMBERED:]
        return (*earlier, FollowedSpec(version=version, since=self._site.clock.today().isoformat()))


def _known_to_features(record: Record) -> tuple[str, set[int]]:
    features = record.backlog.features()
    return record.backlog.note, {record.ids[item.key] for item in features if item.key in record.ids}
