"""Turns writes into outcomes. A write is sent again only when the server has said that it was not saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from backlog_squad.boards.azure import queries, reading, wire
from backlog_squad.boards.azure.address import segment
from backlog_squad.boards.azure.links import Form, LinkChanges, link_changes
from backlog_squad.boards.azure.patches import comment_patch, field_patch
from backlog_squad.boards.azure.process import Process
from backlog_squad.boards.azure.sending import Parcel, PatchSender, Receipt
from backlog_squad.boards.azure.tags import TagRights, Tags, new_tags
from backlog_squad.boards.azure.transport import ATTEMPTS, THROTTLED, Transport
from backlog_squad.core.errors import BoardError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable
from backlog_squad.formats.board import Create, Outcome, Update

_BATCHES_PER_WRITE = 2
"""A bad entry can take its batch down without being named, so after this many doubts a write goes alone."""
_CONFLICT = (409, 412)
_ABOUT_CONTENT = (
    "TF401320",
    "TF401324",
    "TF401326",
    "TF401347",
    "TF51535",
    "TF201035",
    "TF201036",
    "TF401232",
)
"""Refusals of a value or of a link's target, which another way of naming links cannot help."""


@dataclass
class _Attempt:
    write: Create | Update
    before: wire.WorkItem | None
    """The item that the patch is meant for. None for a create."""
    links: LinkChanges
    form: Form
    fields_saved: bool = False
    tags: Tags = ()
    receipt: Receipt = Receipt()  # noqa: RUF009 - frozen
    outcome: Outcome | None = None
    """None while there is something to send."""

    @property
    def name(self) -> tuple[str, str]:
        return self.write.marker.backlog, self.write.marker.key


class ItemWriter:
    """Remembers what the server turned out not to allow, so that only the first writes pay to learn it."""

    def __init__(self, transport: Transport, process: Process, listener: Listener) -> None:
        self._transport = transport
        self._address = transport.address
        self._process = process
        self._sender = PatchSender(transport, listener)
        self._tags = TagRights(listener)
        self._form = Form.IDENTITY
        self._doubts: Counter[tuple[str, str]] = Counter()

    def write(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        attempts = [
            _Attempt(
                w,
                w.item.native if isinstance(w, Update) else None,
                link_changes(w, self._address),
                self._form,
            )
            for w in writes
        ]
        for round_ in range(ATTEMPTS):
            if not (pending := [attempt for attempt in attempts if not attempt.outcome]):
                break
            self._send(pending)
            self._judge([attempt for attempt in pending if not attempt.outcome], round_)
        return [attempt.outcome or _given_up(attempt) for attempt in attempts]

    def comment(self, item: wire.WorkItem, markup: str) -> None:
        """With no guard, since a comment takes nothing from anyone."""
        receipt = self._sender.alone(Parcel(_path(item), comment_patch(markup), creates=False))
        if receipt.refused_with:
            raise BoardError(
                tr(
                    "Azure DevOps refused the comment on #{id}: {message}",
                    id=item.id,
                    message=receipt.message,
                )
            )
        if not receipt.item:
            raise BoardError(
                tr(
                    "The comment on #{id} may have been saved: Azure DevOps did not confirm it "
                    "({message}). Look at {page} before you send it again.",
                    id=item.id,
                    message=receipt.message,
                    page=self._address.page(item.id),
                )
            )

    def _send(self, attempts: list[_Attempt]) -> None:
        batch = []
        for attempt in attempts:
            if attempt.before and attempt.links.needs_positions(attempt.form):
                fresh = queries.read_item(self._transport, attempt.before.id)
                if _version(fresh) != _version(attempt.before):
                    attempt.outcome = _stale()
                    continue
                attempt.before = fresh
            elif self._doubts[attempt.name] < _BATCHES_PER_WRITE:
                batch.append(attempt)
                continue
            attempt.receipt = self._sender.alone(self._parcel(attempt))
        for attempt, receipt in zip(batch, self._sender.together([*map(self._parcel, batch)]), strict=True):
            attempt.receipt = receipt

    def _parcel(self, attempt: _Attempt) -> Parcel:
        """Marker, links and files go in with the fields, so an item never exists without them."""
        write, before = attempt.write, attempt.before
        attempt.tags = self._tags.allowed(new_tags(write))
        patch = [] if attempt.fields_saved else field_patch(write, attempt.tags, self._process)
        patch += attempt.links.patch(attempt.form, before.links if before else ())
        if before:
            guard = {"op": "test", "path": "/rev", "value": before.rev}
            return Parcel(_path(before), [guard, *patch], creates=False)
        type_name = segment(self._process.types[write.type].name)
        return Parcel(f"{self._address.wit}/workitems/${type_name}", patch, creates=True)

    def _judge(self, attempts: list[_Attempt], round_: int) -> None:
        """Leaves without an outcome only the attempts that another try can help."""
        # A reply need not show the links, and only a read tells a refused update from a stale one.
        ids = [item.id for a in attempts if (item := a.receipt.item) and not item.links]
        ids += [a.before.id for a in attempts if a.before and a.receipt.refused_with]
        live = {item.id: item for item in queries.read_items(self._transport, ids)}
        for attempt in attempts:
            if item := attempt.receipt.item:
                self._saved(attempt, live.get(item.id, item))
            elif attempt.receipt.refused_with:
                self._refused(attempt, live.get(attempt.before.id) if attempt.before else None, round_)
            else:
                self._doubts[attempt.name] += 1
                attempt.outcome = Outcome("unknown", message=attempt.receipt.message)

    def _saved(self, attempt: _Attempt, item: wire.WorkItem) -> None:
        forced_alone = self._doubts.pop(attempt.name, 0) >= _BATCHES_PER_WRITE
        self._tags.report(new_tags(attempt.write), attempt.tags)
        if not (attempt.before and (missed := attempt.links.missed(item))):
            # What a single call refuses, a batch may still take.
            self._form = self._form if forced_alone else max(self._form, attempt.form)
            attempt.outcome = Outcome("saved", reading.board_item(item, self._process, self._address))
            return
        if attempt.links.needs_positions(attempt.form):
            # Somebody changed the links in the moment since our read, so the positions were theirs.
            if missed.removed:
                item = self._put_back(item, attempt.links.strays(queries.last_removed(self._transport, item)))
            missed = attempt.links.repairs(attempt.before, item)
        else:
            attempt.form = _next_form(missed, attempt.form)
        attempt.before, attempt.links, attempt.fields_saved = item, missed, True

    def _put_back(self, item: wire.WorkItem, lost: Sequence[wire.Relation]) -> wire.WorkItem:
        """With no guard, since the person may still be at work and an addition takes nothing from them."""
        said = ""
        for tries_left in reversed(range(ATTEMPTS)):
            held = {link.identity for link in item.links}
            if not (lost := [link for link in lost if link.identity not in held]):
                return item
            if tries_left:
                patch = LinkChanges(added=lost).patch(Form.IDENTITY)
                said = self._sender.alone(Parcel(_path(item), patch, creates=False)).message
                item = queries.read_item(self._transport, item.id) or item
        raise BoardError(
            tr(
                "While someone was linking #{id}, our update removed another link, and could not put "
                "it back ({said}). Add it again: {names}",
                id=item.id,
                said=said,
                names=printable(", ".join(link.url for link in lost)),
            )
        )

    def _refused(self, attempt: _Attempt, live: wire.WorkItem | None, round_: int) -> None:
        before, status, message = attempt.before, attempt.receipt.refused_with, attempt.receipt.message
        if before and (status in _CONFLICT or _version(before) != _version(live)):
            attempt.outcome = _stale()
        elif status == 429:
            if round_ + 1 == ATTEMPTS:
                raise BoardError(
                    tr(
                        "{throttled}, and still does. Run the same command in five minutes.",
                        throttled=tr(THROTTLED),
                    )
                )
            self._transport.back_off(round_, tr(THROTTLED))
        elif self._tags.explains(attempt.tags, message):
            pass
        elif (
            status in (400, 404)
            and not any(code in message for code in _ABOUT_CONTENT)
            and (form := _next_form(attempt.links, attempt.form)) > attempt.form
        ):
            attempt.form = form
        else:
            attempt.outcome = _given_up(attempt)


def _path(item: wire.WorkItem) -> str:
    return f"/_apis/wit/workitems/{item.id}"


def _next_form(links: LinkChanges, form: Form) -> Form:
    """The next one that makes a difference to these links, else the same."""
    if links.removed and form < Form.REMOVAL_BY_POSITION:
        return Form.REMOVAL_BY_POSITION
    return Form.ALL_BY_POSITION if links.commented else form


def _given_up(attempt: _Attempt) -> Outcome:
    message = attempt.receipt.message or tr("Azure DevOps did not change its links as it was asked to.")
    return Outcome("unknown" if attempt.fields_saved else "refused", message=message)


def _version(item: wire.WorkItem | None) -> object:
    """Links and their comments change without a new revision, and come in no fixed order."""
    return item and (item.rev, {(link.identity, link.text("comment")) for link in item.links})


def _stale() -> Outcome:
    return Outcome("stale", message=tr("the item has changed since it was read."))
