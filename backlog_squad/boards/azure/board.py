"""An Azure DevOps project as a Board."""

from collections.abc import Collection, Iterator, Sequence

from pydantic import ValidationError

from backlog_squad.backlog.item import ItemType
from backlog_squad.boards import peoples_items
from backlog_squad.boards.azure import queries, reading, wire
from backlog_squad.boards.azure.address import parse_address, segment
from backlog_squad.boards.azure.browser_urls import target_of
from backlog_squad.boards.azure.credentials import Credentials
from backlog_squad.boards.azure.discussion import peoples_comments
from backlog_squad.boards.azure.item_sources import item_sources
from backlog_squad.boards.azure.links import Form, link_changes
from backlog_squad.boards.azure.marker_link import longest_marker, marker_links
from backlog_squad.boards.azure.patches import field_patch
from backlog_squad.boards.azure.placement import check_fields, check_parent, explain_refusal, project_path
from backlog_squad.boards.azure.places import places_in
from backlog_squad.boards.azure.process import AREA, Process
from backlog_squad.boards.azure.transport import (
    BYTES,
    JSON_PATCH,
    PRIVATE_FILE,
    Refusal,
    RestCall,
    Transport,
    Unconfirmed,
)
from backlog_squad.boards.azure.wiki import wiki_sources
from backlog_squad.boards.azure.writing import ItemWriter
from backlog_squad.boards.conventions import check_tags, comment_html
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import BoardError, SquadError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import (
    BoardItem,
    Comment,
    Create,
    Layout,
    Outcome,
    Phase,
    Placement,
    Places,
    Trace,
    Update,
)
from backlog_squad.formats.marker import Field
from backlog_squad.intake.source import Source


class AzureBoard:
    """Makes no request until it is used. A bearer `token` takes the place of the `pat`.

    Azure delays a throttled request by up to 30 s, so a shorter `timeout` turns waits into unknown outcomes.
    """

    def __init__(
        self,
        org: str,
        project: str,
        *,
        pat: str | None = None,
        token: str | None = None,
        clock: Clock,
        listener: Listener,
        timeout: float = 90.0,
        settle_seconds: float = 2.0,
    ) -> None:
        self._address = parse_address(org, project)
        self.address = str(self._address)
        self.settle_seconds = settle_seconds
        self._transport = Transport(self._address, Credentials(pat, token), clock, listener, timeout)
        self._process = Process(self._transport)
        self._writer = ItemWriter(self._transport, self._process, listener)

    def close(self) -> None:
        self._transport.close()

    def trace(self, sink: Trace) -> None:
        self._transport.trace = sink

    def layout(self) -> Layout:
        return self._process.layout

    def probe(self, placement: Placement) -> None:
        check_tags(placement.tags)
        check_fields(self._process, placement)
        if placement.parent is not None:
            self._check_parent(placement.parent)
        # Every type is tried, so that one message names all the options that are needed.
        if errors := [error for kind in ItemType if (error := self._try_creating(kind, placement))]:
            raise type(errors[0])("\n".join(map(str, errors)))

    def places(self) -> Places:
        self.layout()
        return places_in(self._transport, self._process)

    def find(self, backlog: str, known: Collection[int] = ()) -> dict[int, BoardItem]:
        known = set(known)
        found: dict[int, BoardItem] = {}
        asked: set[int] = set()
        ids = self._candidates(backlog) | known
        while ids:
            asked |= ids
            for item in queries.read_items(self._transport, ids):
                if item.id in known or marker_links(item, backlog):
                    found[item.id] = self._board_item(item)
            ids = {child for item in found.values() for child in item.children} - asked
        return {
            id_: item
            for id_, item in found.items()
            if id_ in known or (item.marker and item.marker.backlog == backlog)
        }

    def read(self, ids: Collection[int]) -> dict[int, BoardItem]:
        self.layout()
        return {item.id: self._board_item(item) for item in queries.read_items(self._transport, ids)}

    def marked_features(self) -> list[BoardItem]:
        ids = queries.with_hyperlinks(self._transport, [self.layout()[ItemType.FEATURE].name])
        return [item for item in self.read(ids).values() if item.marker and item.in_project]

    def peoples_items(self, placement: Placement, limit: int) -> dict[int, BoardItem]:
        """Queries give only ids, so they narrow the search before any item is read."""
        if placement.parent is not None:
            self._check_parent(placement.parent)
            below = queries.descendants(self._transport, placement.parent)
            ids = below & self._features_and_stories(["removed"], None)
            return peoples_items.among_descendants(self._newest_first(ids), limit)
        self.layout()
        area = placement.area and project_path(self._process, AREA, placement.area)
        ids = self._features_and_stories(("done", "removed"), area)
        return peoples_items.in_area(self._newest_first(ids), self._newest_first, limit)

    def discussion(self, item: BoardItem) -> list[Comment]:
        self.layout()
        return peoples_comments(self._transport, item.native)

    def comment(self, item: BoardItem, text: str) -> None:
        self.layout()
        self._writer.comment(item.native, comment_html(text))

    def unedited(self, item: BoardItem, kind: ItemType) -> frozenset[Field]:
        try:
            history = queries.history(self._transport, item.id)
        except Refusal:
            return frozenset()
        return reading.last_written_by_us(item, self._process.type_of(item.native), history)

    def write(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        self.layout()
        return self._writer.write(writes)

    def delete(self, item: BoardItem) -> Outcome:
        call = RestCall("DELETE", f"{self._address.wit}/workitems/{item.id}", repeatable=False)
        try:
            self._transport.send(call)
        except Unconfirmed as failure:
            return Outcome("unknown", message=str(failure))
        except Refusal as refusal:
            # The status alone does not tell an item that is gone from one that we may not delete.
            if self.read([item.id]):
                return Outcome("refused", message=refusal.complaint.message)
        return Outcome("saved")

    def upload(self, name: str, content: bytes) -> str:
        """Safe to repeat: a copy that no item links to is seen by nobody."""
        call = RestCall("POST", f"{self._address.wit}/attachments", content, {"fileName": name}, BYTES)
        try:
            return self._transport.fetch(wire.UploadedFile, call).id
        except Refusal as refusal:
            raise BoardError(
                tr(
                    "Azure DevOps would not store {name} ({count:.1f} MB): {message} Ask an "
                    "administrator about the limits on attachments.",
                    name=name,
                    count=len(content) / 2**20,
                    message=refusal.complaint.message,
                )
            ) from None

    def download(self, file_id: str) -> bytes | None:
        try:
            # The id comes from a marker, which anyone on the board can edit.
            path = f"{self._address.wit}/attachments/{wire.UploadedFile(id=file_id).id}"
            return self._transport.send(RestCall("GET", path, accept=BYTES))
        except ValidationError:
            return None
        except Refusal as refusal:
            if refusal.status in (400, 404) or PRIVATE_FILE in refusal.complaint.message:
                return None
            raise

    def sources(self, url: str) -> Iterator[Source]:
        target = target_of(url, self._address)
        if isinstance(target, int):
            return item_sources(self._transport, target, self.download)
        return wiki_sources(self._transport, target)

    def _board_item(self, item: wire.WorkItem) -> BoardItem:
        return reading.board_item(item, self._process, self._address)

    def _newest_first(self, ids: Collection[int]) -> Iterator[BoardItem]:
        return map(self._board_item, queries.read_items(self._transport, ids, newest_first=True))

    def _check_parent(self, parent_id: int) -> None:
        self.layout()
        check_parent(self._process, parent_id, next(queries.read_items(self._transport, [parent_id]), None))

    def _features_and_stories(self, but: Collection[Phase], area: str | None) -> set[int]:
        """Each type is asked for by itself, since each has its own states."""
        ids: set[int] = set()
        for name, kind in self._process.kinds.items():
            if kind in peoples_items.LEVELS:
                states = [
                    state for state, phase in self._process.type_named(name).phases.items() if phase in but
                ]
                ids |= queries.of_type(self._transport, name, states, area)
        return ids

    def _candidates(self, backlog: str) -> set[int]:
        """The link query matches only the exact URL, which changes when a project is renamed. So
        Features are also looked for by WIQL, and on a server without the link query, every type is."""
        layout = self.layout()
        try:
            linked = queries.linked_to(self._transport, self._address.marker(backlog))
        except Refusal:
            return queries.with_hyperlinks(self._transport, [type_.name for type_ in layout.values()])
        return linked | queries.with_hyperlinks(self._transport, [layout[ItemType.FEATURE].name])

    def _try_creating(self, kind: ItemType, placement: Placement) -> SquadError | None:
        """Tags are left out, since a run carries on without those that it may not create."""
        type_ = self._process.types[kind]
        values = {Field.TITLE: "backlog-squad check", Field.DESCRIPTION: "<p>Never saved.</p>"}
        if kind is ItemType.STORY:
            values[Field.CRITERIA] = values[Field.DESCRIPTION]
        if kind is ItemType.FEATURE and placement.parent:
            values[Field.PARENT] = str(placement.parent)
        trial = Create(kind, values, longest_marker(), placement)
        patch = field_patch(trial, (), self._process) + link_changes(trial, self._address).patch(
            Form.IDENTITY
        )
        path = f"{self._address.wit}/workitems/${segment(type_.name)}"
        try:
            self._transport.send(RestCall("POST", path, patch, {"validateOnly": "true"}, JSON_PATCH))
        except Refusal as refusal:
            sent = {operation["path"].removeprefix("/fields/") for operation in patch}
            return explain_refusal(refusal, type_, placement, sent)
        return None
