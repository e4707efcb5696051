"""Writes through `$batch`. An entry is sent again only when the server has said that it was not saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from backlog_squad.boards.azure import reading, wire
from backlog_squad.boards.azure.address import segment
from backlog_squad.boards.azure.patches import create_patch, update_patch
from backlog_squad.boards.azure.process import Process
from backlog_squad.boards.azure.queries import read_items
from backlog_squad.boards.azure.transport import (
    ATTEMPTS,
    JSON_PATCH,
    THROTTLED,
    Call,
    Refusal,
    Transport,
    Unconfirmed,
)
from backlog_squad.boards.conventions import SHARED_TAG, check_tags, distinct_tags, tags_after
from backlog_squad.core.board import Create, Outcome, Update
from backlog_squad.core.errors import BoardError
from backlog_squad.core.events import Listener, Notice

Tags = tuple[str, ...]

_NO_NEW_TAGS = ("TF401289", "TF401243")
_CONFLICT = (409, 412)


@dataclass
class _Entry:
    write: Create | Update
    wanted_tags: Tags
    test_links: bool
    sent_tags: Tags = ()
    status: int = 0
    message: str = ""
    outcome: Outcome | None = None
    """None while the entry is still to be sent."""


class BatchWriter:
    """Remembers what the server turned out not to allow, so that only the first batch pays to learn it."""

    def __init__(self, transport: Transport, process: Process, listener: Listener) -> None:
        self._transport = transport
        self._address = transport.address
        self._process = process
        self._listener = listener
        self._refused_tags: set[Tags] = set()
        self._reported_tags: set[str] = set()
        self._test_links = True

    def write(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        entries = [_Entry(write, _new_tags(write), self._test_links) for write in writes]
        for attempt in range(ATTEMPTS):
            if pending := [entry for entry in entries if not entry.outcome]:
                self._send(pending)
                self._reconsider([entry for entry in pending if not entry.outcome], attempt)
        return [entry.outcome or Outcome("refused", message=entry.message) for entry in entries]

    def _send(self, entries: list[_Entry]) -> None:
        """Gives an outcome to each entry that was, or may have been, saved."""
        body = [self._request(entry, number) for number, entry in enumerate(entries, 1)]
        try:
            replies = self._replies(body)
        except Unconfirmed as failure:
            for entry in entries:
                entry.outcome = Outcome("unknown", message=str(failure))
            return
        saved: list[tuple[_Entry, wire.WorkItem]] = []
        for entry, reply in zip(entries, replies, strict=True):
            if reply.code == 200 and (item := _work_item(reply.body)):
                saved.append((entry, item))
                continue
            entry.status = reply.code
            entry.message = self._transport.complaint(reply.code, reply.body).message
            if not 400 <= reply.code < 500 or reply.code == 408:
                entry.outcome = Outcome("unknown", message=entry.message)
        # No server is bound to expand the links of an item in a batch's reply.
        bare = [item.id for _, item in saved if not item.relations]
        whole = {item.id: item for item in read_items(self._transport, bare)}
        for entry, item in saved:
            self._saved(entry, whole.get(item.id, item))

    def _request(self, entry: _Entry, number: int) -> dict[str, Any]:
        write, process, address = entry.write, self._process, self._address
        entry.sent_tags = self._allowed(entry.wanted_tags)
        if isinstance(write, Create):
            path = f"{address.wit}/workitems/${segment(process.types[write.type].name)}"
            patch = create_patch(write, entry.sent_tags, process, address)
            patch.insert(0, {"op": "add", "path": "/id", "value": str(-number)})
        else:
            path = f"/_apis/wit/workitems/{write.item.id}"
            patch = update_patch(write, entry.sent_tags, process, address, test_links=entry.test_links)
        uri = f"{path}?$expand=relations&api-version={self._transport.version}"
        return {"method": "PATCH", "uri": uri, "headers": {"Content-Type": JSON_PATCH}, "body": patch}

    def _replies(self, body: list[dict[str, Any]]) -> list[wire.BatchEntry]:
        try:
            content = self._transport.send(Call("POST", "/_apis/wit/$batch", body, repeatable=False))
        except Refusal as refusal:
            if refusal.status != 400:
                raise
            # A batch is no transaction: one that is refused as a whole may have saved its first entries.
            raise Unconfirmed(refusal.complaint.message) from None
        try:
            replies = wire.Listing[wire.BatchEntry].model_validate_json(content).value
        except ValidationError:
            replies = []
        if len(replies) != len(body):
            said = replies[-1].body if replies else content.decode(errors="replace")
            detail = self._transport.complaint(replies[-1].code if replies else 200, said).message
            raise Unconfirmed(f"Azure DevOps answered {len(replies)} of {len(body)} writes ({detail}).")
        return replies

    def _saved(self, entry: _Entry, item: wire.WorkItem) -> None:
        entry.outcome = Outcome("saved", reading.board_item(item, self._process, self._address))
        self._test_links &= entry.test_links
        if dropped := sorted({*entry.wanted_tags} - {*entry.sent_tags} - self._reported_tags):
            self._reported_tags.update(dropped)
            text = (
                f"Carrying on without the tags {', '.join(dropped)}: this account may not create tags. "
                'It needs the permission "Create tag definition", or someone who has it to use each tag once.'
            )
            self._listener(Notice(text, warning=True))

    def _reconsider(self, refused: list[_Entry], attempt: int) -> None:
        """Leaves without an outcome only the entries that another try can help."""
        ids = [entry.write.item.id for entry in refused if isinstance(entry.write, Update)]
        live = {item.id: item for item in read_items(self._transport, ids)}
        for entry in refused:
            before = entry.write.item.native if isinstance(entry.write, Update) else None
            if before and _version(before) != _version(live.get(before.id)):
                entry.outcome = Outcome("stale", message="the item has changed since it was read.")
            elif entry.status == 429:
                if attempt + 1 == ATTEMPTS:
                    raise BoardError(f"{THROTTLED}, and still does. Run the same command in five minutes.")
                self._transport.back_off(attempt, THROTTLED)
            elif entry.sent_tags and any(code in entry.message for code in _NO_NEW_TAGS):
                self._refused_tags.add(entry.sent_tags)
            elif before and entry.test_links and entry.status in (400, 412):
                # The item is as we read it, so the fault may be a server that cannot test links.
                entry.test_links = False
            elif before and entry.status in _CONFLICT:
                entry.outcome = Outcome("stale", message=entry.message)
            else:
                entry.outcome = Outcome("refused", message=entry.message)

    def _allowed(self, wanted: Tags) -> Tags:
        """Tags that already exist need no permission, so ours and the user's are also tried apart."""
        theirs = tuple(tag for tag in wanted if tag != SHARED_TAG)
        ours = tuple(tag for tag in wanted if tag == SHARED_TAG)
        return next((tags for tags in (wanted, theirs, ours) if tags and tags not in self._refused_tags), ())


def _new_tags(write: Create | Update) -> Tags:
    if isinstance(write, Create):
        check_tags(write.placement.tags)
        return tuple(distinct_tags([SHARED_TAG, *write.placement.tags]))
    before = reading.tags(write.item.native)
    return tuple(tag for tag in tags_after(write, before) if tag not in before)


def _work_item(body: str) -> wire.WorkItem | None:
    try:
        return wire.WorkItem.model_validate_json(body)
    except ValidationError:
        return None


def _version(item: wire.WorkItem | None) -> object:
    """Links between items change without a new revision."""
    return item and (item.rev, [(link.rel, link.target) for link in item.relations or ()])
