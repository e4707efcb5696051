"""From Azure's work items to ours."""

import html
from collections.abc import Iterable

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import Address
from backlog_squad.boards.azure.marker_link import is_marker, is_our_file, newest_marker, our_comments
from backlog_squad.boards.azure.process import AREA, ITERATION, Process, WorkItemType
from backlog_squad.boards.conventions import distinct_tags, is_our_comment, rest_fingerprint, without_obsolete
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field

TAGS = "System.Tags"

_ITEM_LINKS = (wire.PARENT, wire.CHILD, wire.PREDECESSOR, wire.SUCCESSOR)
_TEXT = (Field.TITLE, Field.DESCRIPTION, Field.CRITERIA)
_PEOPLES_SYSTEM_FIELDS = ("System.State", "System.AssignedTo", "System.WorkItemType", AREA, ITERATION)
# The server fills these by itself, some of them only when somebody first opens the backlog.
_BOOKKEEPING = (
    "System.",
    "WEF_",
    "Microsoft.VSTS.Common.StackRank",
    "Microsoft.VSTS.Common.BacklogPriority",
    "Microsoft.VSTS.Common.StateChangeDate",
)


def board_item(item: wire.WorkItem, process: Process, address: Address) -> BoardItem:
    type_ = process.type_of(item)
    values = {name: _value(item, reference) for name, reference in type_.references.items()}
    values[Field.PARENT] = ",".join(map(str, _linked(item, wire.PARENT)))
    values[Field.PREDECESSORS] = ",".join(map(str, _linked(item, wire.PREDECESSOR)))
    state = item.text("System.State")
    return BoardItem(
        id=item.id,
        rev=item.rev,
        values={name: value for name, value in values.items() if value},
        marker=newest_marker(item.links),
        url=address.page(item.id),
        kind=process.kinds.get(type_.name),
        comments=_peoples_comments(item),
        state=state,
        phase=type_.phases.get(state, "new"),
        area=_below_the_root(item.text(AREA)),
        iteration=_below_the_root(item.text(ITERATION)),
        children=_linked(item, wire.CHILD),
        links=len(item.links),
        files={link.text("name"): link.target for link in item.links if is_our_file(link)},
        markdown=frozenset(name for name, ref in type_.references.items() if item.is_markdown(ref)),
        in_project=process.holds(item),
        rest=_rest(item, type_),
        native=item,
    )


def tags(item: wire.WorkItem) -> list[str]:
    return distinct_tags(item.text(TAGS).split(";"))


def last_written_by_us(
    item: BoardItem, type_: WorkItemType, history: Iterable[wire.WorkItemUpdate]
) -> frozenset[Field]:
    """The token is usually a person's, so the author proves nothing. What does is that only we save
    a field and, in the same revision, a marker that vouches for it. One that has the field in conflict
    does not: that is an undo putting a person's text back."""
    vouched: dict[Field, str | None] = {}
    for revision in history:
        links = revision.relations or wire.RelationChanges()
        marker = newest_marker([*(links.added or ()), *(links.updated or ())])
        for name in _TEXT:
            if revision.rev <= item.rev and type_.references.get(name) in (revision.fields or ()):
                vouched[name] = marker.written.get(name, "") if marker and name not in marker.told else None
    written = item.marker.written if item.marker else {}
    return frozenset(
        name
        for name, fingerprint in vouched.items()
        if fingerprint == written.get(name, "") and not item.native.is_markdown(type_.references[name])
    )


def _below_the_root(path: str) -> str | None:
    return path if "\\" in path else None


def _value(item: wire.WorkItem, reference: str) -> str:
    if item.is_markdown(reference):
        # We never write this element, so the switch counts as an edit even if every word stayed.
        return f"<code>{html.escape(item.text(reference), quote=False)}</code>"
    return item.text(reference)


def _linked(item: wire.WorkItem, rel: str) -> tuple[int, ...]:
    return tuple(sorted(int(link.target) for link in item.links if link.rel == rel))


def _rest(item: wire.WorkItem, type_: WorkItemType) -> str:
    ours = type_.references.values()
    fields = {
        # A person comes as an object whose picture and links change by themselves.
        name: value.get("uniqueName", value.get("id")) if isinstance(value, dict) else value
        for name, value in item.fields.items()
        if name in _PEOPLES_SYSTEM_FIELDS or not (name in ours or name.startswith(_BOOKKEEPING))
    }
    links = sorted(
        (link.rel, link.target if "/_apis/wit/" in link.url else link.url)
        for link in item.links
        if not (link.rel in _ITEM_LINKS or is_marker(link) or is_our_file(link))
    )
    comments = max(int(item.fields.get("System.CommentCount", 0)) - our_comments(item), 0)
    return rest_fingerprint(fields, links, sorted(without_obsolete(tags(item))), comments)


def _peoples_comments(item: wire.WorkItem) -> int:
    """Too many costs a read of the discussion, and too few would miss what a person said."""
    ours = our_comments(item)
    total = int(item.fields.get("System.CommentCount", ours + 1))
    # With fewer comments than we left, some were deleted, and those that remain may be anyone's.
    count = total - ours if total >= ours else total
    latest = item.text("System.History")
    return max(count, int(bool(latest) and not is_our_comment(latest)))
