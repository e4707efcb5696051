"""A publication in miniature, on the real board, which is then taken back."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import replace

from backlog_squad.backlog.backlog import Backlog, backlog_id
from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.board import Board
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import BoardError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.formats.board import BoardItem, Create, Placement, Update, Values
from backlog_squad.formats.marker import Field, Marker
from backlog_squad.formats.record import RECORD_FILE, RECORD_VERSION, Record
from backlog_squad.sync.fingerprints import fingerprint
from backlog_squad.sync.markup import text_html
from backlog_squad.sync.writer import ROUNDS

_TITLE = "backlog-squad rehearsal"
_TEXT = 'Only a rehearsal: ação, "a" < b & c.\n- It goes to the recycle bin.\n```\nGET /x\n```'
_REPORT = translatable("Save a trace with `doctor --write --trace FILE`, and attach it to a bug report.")


class Rehearsal:
    """Each step gives what it confirmed, or raises BoardError with what to do."""

    def __init__(self, board: Board, placement: Placement, clock: Clock) -> None:
        self._board = board
        self._placement = placement
        self._clock = clock
        self._backlog = Backlog(name=f"{_TITLE} {uuid.uuid4()}", language="en")
        self._id = backlog_id(self._backlog.name)
        self._items: dict[ItemType, BoardItem] = {}
        self._marker = Marker(self._id, "", written={name: fingerprint(name, "1") for name in Field})
        self._record = b""
        self._in_doubt = False
        """Whether an item may have been created without our learning its id."""

    def steps(self) -> Iterator[tuple[str, Callable[[], str]]]:
        """Each needs those before it. Whatever happens, `clean_up` must follow."""
        yield "create", self._create
        yield "update", self._update
        yield translatable("link"), self._link
        yield translatable("read"), self._read

    def clean_up(self) -> str:
        items = {item.id: item for item in self._items.values()}
        try:
            if self._in_doubt:
                self._clock.sleep(self._board.settle_seconds)
                items |= self._board.find(self._id)
            # A child is newer than its parent, and goes first.
            left = {id_: cause for id_ in sorted(items, reverse=True) if (cause := self._delete(items[id_]))}
        except BoardError as error:
            raise BoardError(
                tr('{error} Delete any items called "{title}" by hand.', error=error, title=_TITLE)
            ) from None
        if left:
            raise BoardError(
                tr(
                    "Delete {numbers} by hand: {left} Runs do not need to delete, but `undo` does: "
                    'it takes the permission "Delete and restore work items".',
                    numbers=_numbers(list(left)),
                    left=next(iter(left.values())),
                )
            )
        done = (
            tr("{numbers} went to the recycle bin.", numbers=_numbers(list(items)))
            if items
            else tr("Nothing was found.")
        )
        if self._in_doubt and len(items) == len(self._items):
            return tr(
                '{done} An item that was not confirmed may still appear as "{title}". If so, delete it.',
                done=done,
                title=_TITLE,
            )
        return done

    def _create(self) -> str:
        files = self._next_record()
        parent = self._placement.parent
        for kind in ItemType:
            values = {Field.TITLE: _TITLE, Field.DESCRIPTION: text_html("Only a rehearsal.")}
            values |= {Field.PARENT: str(parent)} if parent else {}
            marker = replace(self._marker, key=kind.value)
            parent = self._save(Create(kind, values, marker, self._placement, files)).id
            files = {}
        return tr(
            "{numbers}, with their markers and a record.",
            numbers=_numbers([item.id for item in self._items.values()]),
        )

    def _update(self) -> str:
        files = self._next_record()
        self._change(ItemType.FEATURE, {Field.TITLE: f"{_TITLE}, updated"}, files=files)
        if self._items[ItemType.FEATURE].files != files:
            raise BoardError(
                tr("The new record did not take the place of the old one. {report}", report=tr(_REPORT))
            )
        held = self._board.layout()[ItemType.STORY].fields
        values = {Field.DESCRIPTION: text_html(_TEXT), Field.CRITERIA: text_html(_TEXT)}
        values |= {Field.ESTIMATE: "3", Field.PRIORITY: "1"}
        comment = "<p>backlog-squad: only a rehearsal.</p>"
        self._change(ItemType.STORY, {name: values[name] for name in values if name in held}, comment)
        return tr("Fields, markers and the record were changed, and a comment was left.")

    def _link(self) -> str:
        for parent in ("", str(self._items[ItemType.FEATURE].id)):
            self._change(ItemType.STORY, {Field.PARENT: parent})
        return tr("A link to a parent was removed and put back.")

    def _read(self) -> str:
        """As a colleague's machine would, knowing only the backlog's name."""
        expected = {item.id: item.marker for item in self._items.values()}
        for _ in range(ROUNDS):
            if {id_: item.marker for id_, item in self._board.find(self._id).items()} == expected:
                break
            self._clock.sleep(self._board.settle_seconds)
        else:
            raise BoardError(
                tr(
                    "A search for the markers did not find the items, so another machine would "
                    "create them again. If this server's queries are slow, raise "
                    "AZURE_SETTLE_SECONDS. Otherwise: {report}",
                    report=tr(_REPORT),
                )
            )
        if self._board.download(self._marker.record) != self._record:
            raise BoardError(tr("The record could not be read back. {report}", report=tr(_REPORT)))
        return tr("A search found the items by their markers, and the record came back whole.")

    def _next_record(self) -> dict[str, str]:
        generation = self._marker.generation + 1
        self._record = Record(version=RECORD_VERSION, generation=generation, backlog=self._backlog).pack()
        file_id = self._board.upload(RECORD_FILE, self._record)
        self._marker = replace(self._marker, generation=generation, record=file_id)
        return {RECORD_FILE: file_id}

    def _change(
        self, kind: ItemType, values: Values, comment: str = "", files: dict[str, str] | None = None
    ) -> None:
        id_ = self._items[kind].id
        if not (item := self._board.read([id_]).get(id_)):
            raise BoardError(
                tr('#{id} cannot be read. The token\'s owner needs "View work items in this node".', id=id_)
            )
        self._save(Update(item, kind, replace(self._marker, key=kind.value), values, comment, files or {}))

    def _save(self, write: Create | Update) -> BoardItem:
        name = self._board.layout()[write.type].name
        self._in_doubt = isinstance(write, Create)
        [outcome] = self._board.write([write])
        self._in_doubt &= outcome.result == "unknown"
        if outcome.result == "refused":
            raise BoardError(
                tr(
                    "The {name} was refused: {message} If that is a rule of the project, meet it "
                    "with --field or --area. Otherwise: {report}",
                    name=name,
                    message=outcome.message,
                    report=tr(_REPORT),
                )
            )
        if not (item := outcome.item):
            raise BoardError(
                tr(
                    "The {name} was not confirmed: {message} Try again. If it recurs: {report}",
                    name=name,
                    message=outcome.message,
                    report=tr(_REPORT),
                )
            )
        self._items[write.type] = item
        wrong = [
            n.value
            for n, v in write.values.items()
            if fingerprint(n, v) != fingerprint(n, item.values.get(n, ""))
        ]
        if wrong := wrong + ([] if item.marker == write.marker else ["marker"]):
            raise BoardError(
                tr(
                    "The {name} came back with another {wrong}. {report}",
                    name=name,
                    wrong=f" {tr('and')} ".join(wrong),
                    report=tr(_REPORT),
                )
            )
        return item

    def _delete(self, item: BoardItem) -> str:
        """Why it is still there, if it is."""
        for _ in range(ROUNDS):
            if (outcome := self._board.delete(item)).result != "unknown":
                break
        return "" if outcome.result == "saved" else outcome.message or tr("it was not confirmed.")


def _numbers(ids: list[int]) -> str:
    return ", ".join(f"#{id_}" for id_ in sorted(ids))
