"""From our writes to JSON Patch documents."""

from collections.abc import Mapping, Sequence
from typing import Any

from backlog_squad.boards.azure import reading, wire
from backlog_squad.boards.azure.address import Address
from backlog_squad.boards.azure.placement import placed_fields
from backlog_squad.boards.azure.process import Process
from backlog_squad.boards.conventions import tags_after
from backlog_squad.core.board import Create, Update, Values
from backlog_squad.core.marker import Field

Patch = list[dict[str, Any]]

_LINKS = {Field.PARENT: wire.PARENT, Field.PREDECESSORS: wire.PREDECESSOR}
_NUMBERS = {Field.ESTIMATE: float, Field.PRIORITY: int}
_LINK_COMMENT_LIMIT = 255


def create_patch(create: Create, tags: Sequence[str], process: Process, address: Address) -> Patch:
    """Marker, links and files go in with the fields, so an item never exists without them."""
    type_ = process.types[create.type]
    fields: dict[str, object] = {**placed_fields(process, type_, create.placement)}
    for name, value in create.values.items():
        if value and name in type_.references:
            fields[type_.references[name]] = _typed(name, value)
    if tags:
        fields[reading.TAGS] = "; ".join(tags)
    marker = _link(wire.HYPERLINK, address.marker(create.marker.backlog), comment=create.marker.encode())
    _, links = _relink([], create.values, create.files, address)
    return [*(_set(name, value) for name, value in fields.items()), marker, *links]


def update_patch(
    update: Update, tags: Sequence[str], process: Process, address: Address, *, test_links: bool
) -> Patch:
    """`tags` are those that may be added.

    Links are removed by position, and a link that a person adds shifts the others without moving
    `rev`. With `test_links`, the patch fails if a position no longer holds the link that we mean.
    """
    item: wire.WorkItem = update.item.native
    relations = item.relations or []
    stale, links = _relink(relations, update.values, update.files, address)
    stale += [position for position, link in enumerate(relations) if reading.is_marker(link)]
    stale.sort(reverse=True)

    patch: Patch = [{"op": "test", "path": "/rev", "value": update.item.rev}]
    if test_links:
        patch += [{"op": "test", "path": f"/relations/{n}/url", "value": relations[n].url} for n in stale]
    references = process.types[update.type].references | process.type_of(item).references
    for name, value in update.values.items():
        if value and name in references:
            patch.append(_set(references[name], _typed(name, value)))
        elif references.get(name) in item.fields:
            patch.append({"op": "remove", "path": f"/fields/{references[name]}"})
    before = reading.tags(item)
    after = [tag for tag in tags_after(update, before) if tag in before or tag in tags]
    if after != before:
        # On this field `add` merges, so only `replace` can take a tag away.
        patch.append(_set(reading.TAGS, "; ".join(after)) | {"op": "replace" if before else "add"})
    if update.comment:
        patch.append(_set("System.History", update.comment))
    patch += [{"op": "remove", "path": f"/relations/{position}"} for position in stale]
    marker = _link(wire.HYPERLINK, address.marker(update.marker.backlog), comment=_marker_text(update))
    return [*patch, marker, *links]


def _marker_text(update: Update) -> str:
    text = update.marker.encode()
    comments = reading.our_comments(update.item.native) + bool(update.comment)
    tallied = f"{text}{reading.COMMENT_TALLY}{comments}"
    # Without the tally our comments pass for a person's, which only makes undo more careful.
    return tallied if comments and len(tallied) <= _LINK_COMMENT_LIMIT else text


def _relink(
    relations: list[wire.Relation], values: Values, files: Mapping[str, str], address: Address
) -> tuple[list[int], Patch]:
    """The positions to remove and the links to add. A link that is already right is left alone."""
    stale: list[int] = []
    added: Patch = []

    def missing(held: dict[int, str], wanted: list[str]) -> list[str]:
        stale.extend(position for position, target in held.items() if target not in wanted)
        return [target for target in wanted if target not in held.values()]

    for name, rel in _LINKS.items():
        if name in values:
            held = {n: link.target for n, link in enumerate(relations) if link.rel == rel}
            wanted = [id_ for id_ in values[name].split(",") if id_]
            added += [_link(rel, address.item(int(id_))) for id_ in missing(held, wanted)]
    for file_name, file_id in files.items():
        held = {
            n: link.target
            for n, link in enumerate(relations)
            if link.rel == wire.ATTACHMENT and link.text("name") == file_name
        }
        if missing(held, [file_id]):
            added.append(_link(wire.ATTACHMENT, address.attachment(file_id, file_name), name=file_name))
    return stale, added


def _typed(name: Field, value: str) -> object:
    return _NUMBERS[name](value) if name in _NUMBERS else value


def _set(reference: str, value: object) -> dict[str, Any]:
    return {"op": "add", "path": f"/fields/{reference}", "value": value}


def _link(rel: str, url: str, **attributes: str) -> dict[str, Any]:
    return {"op": "add", "path": "/relations/-", "value": {"rel": rel, "url": url, "attributes": attributes}}
