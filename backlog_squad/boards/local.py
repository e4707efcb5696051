"""A board in one SQLite file. It behaves as Azure does, with no account and no network."""

import getpass
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from backlog_squad.backlog.item import TITLE_LIMIT, ItemType, utf16_length
from backlog_squad.boards import peoples_items
from backlog_squad.boards.conventions import (
    FILE_PREFIX,
    SHARED_TAG,
    check_tags,
    comment_html,
    comment_text,
    distinct_tags,
    is_our_comment,
    rest_fingerprint,
    tags_after,
    timestamp,
    without_obsolete,
)
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.formats.board import (
    EPICS_OFFERED,
    BoardItem,
    Comment,
    Create,
    Layout,
    Outcome,
    Phase,
    Placement,
    Places,
    Trace,
    TypeLayout,
    Update,
)
from backlog_squad.formats.marker import Field, decode_marker
from backlog_squad.intake.source import Source
from backlog_squad.store.local_board import Content, LocalComment, LocalItem, LocalItems

_EVERY_TYPE = frozenset({Field.TITLE, Field.DESCRIPTION, Field.PRIORITY, Field.PARENT, Field.PREDECESSORS})
_LAYOUT = {
    ItemType.FEATURE: TypeLayout("Feature", _EVERY_TYPE),
    ItemType.STORY: TypeLayout("User Story", frozenset(Field)),
    ItemType.TASK: TypeLayout("Task", _EVERY_TYPE | {Field.ESTIMATE}),
}
_KINDS = {type_.name: kind for kind, type_ in _LAYOUT.items()}
_LINKS = (Field.PARENT, Field.PREDECESSORS)
_TEXT = (Field.TITLE, Field.DESCRIPTION, Field.CRITERIA)
_PHASES: dict[str, Phase] = {
    "Active": "started",
    "Resolved": "started",
    "Closed": "done",
    "Removed": "removed",
}


class LocalBoard:
    address = "local board"
    settle_seconds = 0.0

    def __init__(self, path: Path) -> None:
        self.items = LocalItems(path)

    def close(self) -> None:
        self.items.close()

    def trace(self, sink: Trace) -> None:
        """There are no requests to tell of."""

    def layout(self) -> Layout:
        return _LAYOUT

    def probe(self, placement: Placement) -> None:
        check_tags(placement.tags)
        if placement.parent is not None and not self.items.by_id([placement.parent]):
            raise UsageError(
                tr(
                    "--parent {parent}: the local board has no such item. Leave --parent out, or set "
                    "AZURE_ORG, AZURE_PROJECT and AZURE_PAT if the item is in Azure DevOps.",
                    parent=placement.parent,
                )
            )

    def places(self) -> Places:
        epics = [item for item in _newest_first(self.items.of_type("Epic")) if not item.closed]
        return Places((), {epic.id: epic.values[Field.TITLE] for epic in epics[:EPICS_OFFERED]})

    def find(self, backlog: str, known: Collection[int] = ()) -> dict[int, BoardItem]:
        found = self.items.of_backlog(backlog)
        found |= self.items.by_id(set(known) - found.keys())
        return {id_: _board_item(item) for id_, item in found.items()}

    def read(self, ids: Collection[int]) -> dict[int, BoardItem]:
        return {id_: _board_item(item) for id_, item in self.items.by_id(ids).items()}

    def marked_features(self) -> list[BoardItem]:
        features = map(_board_item, self.items.of_type(_LAYOUT[ItemType.FEATURE].name).values())
        return [feature for feature in features if feature.marker]

    def peoples_items(self, placement: Placement, limit: int) -> dict[int, BoardItem]:
        if placement.parent is not None:
            self.probe(Placement(parent=placement.parent))
            return peoples_items.among_descendants(_newest_first(self.items.under(placement.parent)), limit)
        area = _area_names(placement.area)
        unmarked = _newest_first(self.items.of_backlog(""))
        there = (item for item in unmarked if _area_names(item.area)[: len(area)] == area)
        return peoples_items.in_area(there, lambda ids: _newest_first(self.items.by_id(ids)), limit)

    def discussion(self, item: BoardItem) -> list[Comment]:
        return [
            Comment(id_, comment.version, comment_text(comment.text), comment.author, comment.date)
            for id_, comment in _peoples_comments(self._stored(item).content).items()
        ]

    def comment(self, item: BoardItem, text: str) -> None:
        comment = LocalComment(text=comment_html(text), author=_user(), date=timestamp(datetime.now(UTC)))
        with self.items.transaction():
            stored = self._stored(item)
            content = stored.content.but(comments=(*stored.content.comments, comment))
            self.items.save(stored.but(content=content))

    def unedited(self, item: BoardItem, kind: ItemType) -> frozenset[Field]:
        content: Content = item.native
        return frozenset(
            name for name in _TEXT if content.written.get(name) == digest(content.fields.get(name, ""))
        )

    def write(self, writes: Sequence[Create | Update]) -> list[Outcome]:
        with self.items.transaction():
            return [self._create(w) if isinstance(w, Create) else self._update(w) for w in writes]

    def delete(self, item: BoardItem) -> Outcome:
        self.items.recycle(item.id)
        return Outcome("saved")

    def upload(self, name: str, content: bytes) -> str:
        file_id = str(uuid.uuid4())
        self.items.add_file(file_id, name, content)
        return file_id

    def download(self, file_id: str) -> bytes | None:
        return self.items.file(file_id)

    def sources(self, url: str) -> Iterator[Source]:
        raise UsageError(
            tr(
                "A spec can be a URL only in your Azure DevOps organization. Set AZURE_ORG, "
                "AZURE_PROJECT and AZURE_PAT, or save the document as a file."
            )
        )

    def _stored(self, item: BoardItem) -> LocalItem:
        if not (stored := self.items.by_id([item.id]).get(item.id)):
            raise BoardError(tr("#{id} is no longer on the local board.", id=item.id))
        return stored

    def _create(self, create: Create) -> Outcome:
        placement = create.placement
        once = {"System.AreaPath": placement.area, "System.IterationPath": placement.iteration}
        once["Microsoft.VSTS.Common.Activity"] = create.activity
        content = Content(
            tags=tuple(distinct_tags([SHARED_TAG, *placement.tags])),
            other_fields={name: path for name, path in once.items() if path} | placement.fields,
        )
        return self._save(LocalItem(type=_LAYOUT[create.type].name, content=content), create)

    def _update(self, update: Update) -> Outcome:
        item = self.items.by_id([update.item.id]).get(update.item.id)
        if not item or item.rev != update.item.rev:
            return Outcome("stale", message=tr("the item has changed since it was read."))
        if update.release:
            return self._release(item)
        said = [LocalComment(text=update.comment)] if update.comment else []
        content = item.content.but(
            tags=tuple(tags_after(update, list(item.content.tags))),
            comments=(*item.content.comments, *said),
        )
        return self._save(item.but(content=content), update)

    def _release(self, item: LocalItem) -> Outcome:
        content = item.content.but(marker="", written={}, attachments=_peoples_files(item.content))
        self.items.save(item.but(backlog="", content=content))
        return Outcome("saved", self.read([item.id])[item.id])

    def _save(self, item: LocalItem, write: Create | Update) -> Outcome:
        changed = {name.value: value for name, value in write.values.items() if name not in _LINKS}
        fields = {name: value for name, value in (item.content.fields | changed).items() if value}
        if not 0 < utf16_length(fields.get(Field.TITLE, "")) <= TITLE_LIMIT:
            return Outcome(
                "refused",
                message=tr("a title must have 1 to {title_limit} characters.", title_limit=TITLE_LIMIT),
            )
        links = {
            name: tuple(int(id_) for id_ in write.values[name].split(",") if id_)
            for name in _LINKS
            if name in write.values
        }
        targets = {id_ for ids in links.values() for id_ in ids}
        if missing := targets - self.items.by_id(targets).keys():
            return Outcome(
                "refused", message=tr("it links to #{min}, which does not exist.", min=min(missing))
            )

        # We write a field that stays in conflict only when an undo puts a person's text back.
        written = {
            name: "" if name in write.marker.told else digest(value) for name, value in changed.items()
        }
        content = item.content.but(
            fields=fields,
            written=item.content.written | written,
            marker=write.marker.encode(),
            attachments={**item.content.attachments, **write.files},
        )
        item_id = self.items.save(
            item.but(
                backlog=write.marker.backlog,
                content=content,
                parent=next(iter(links[Field.PARENT]), None) if Field.PARENT in links else item.parent,
                predecessors=links.get(Field.PREDECESSORS, item.predecessors),
            )
        )
        return Outcome("saved", self.read([item_id])[item_id])


def _board_item(item: LocalItem) -> BoardItem:
    content, comments = item.content, _peoples_comments(item.content)
    values = {name: content.fields.get(name, "") for name in Field} | {
        Field.PARENT: str(item.parent or ""),
        Field.PREDECESSORS: ",".join(map(str, item.predecessors)),
    }
    return BoardItem(
        id=item.id,
        rev=item.rev,
        values={name: value for name, value in values.items() if value},
        marker=decode_marker(content.marker),
        kind=_KINDS.get(item.type),
        comments=len(comments),
        state=content.state,
        phase=_PHASES.get(content.state, "new"),
        area=content.other_fields.get("System.AreaPath"),
        iteration=content.other_fields.get("System.IterationPath"),
        children=item.children,
        links=len(item.children) + len(item.predecessors),
        files={name: id_ for name, id_ in content.attachments.items() if name.startswith(FILE_PREFIX)},
        rest=rest_fingerprint(
            content.state,
            content.other_fields,
            sorted(without_obsolete(content.tags)),
            [comment.text for comment in comments.values()],
            _peoples_files(content),
        ),
        native=content,
    )


def _newest_first(items: dict[int, LocalItem]) -> Iterable[BoardItem]:
    return map(_board_item, reversed(items.values()))


def _peoples_comments(content: Content) -> dict[int, LocalComment]:
    numbered = enumerate(content.comments, 1)
    return {
        id_: comment for id_, comment in numbered if not (comment.deleted or is_our_comment(comment.text))
    }


def _peoples_files(content: Content) -> dict[str, str]:
    return {name: id_ for name, id_ in content.attachments.items() if not name.startswith(FILE_PREFIX)}


def _area_names(path: str | None) -> list[str]:
    """As on Azure, a path may have either slash and any case."""
    return [name.strip() for name in (path or "").casefold().replace("/", "\\").split("\\") if name.strip()]


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a user id that has no name.
        return "local user"
