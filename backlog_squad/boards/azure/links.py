"""What a write changes among an item's links, and the ways of saying so in a patch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import Address, segment
from backlog_squad.boards.azure.marker_link import (
    is_marker,
    is_our_file,
    link_comment,
    marker_links,
    our_comments,
)
from backlog_squad.formats.board import Create, Update, Values
from backlog_squad.formats.marker import Field

_BETWEEN_ITEMS = {Field.PARENT: wire.PARENT, Field.PREDECESSORS: wire.PREDECESSOR}


class Form(IntEnum):
    """How a patch names a link, safest first. A position can shift without moving the item's `rev`."""

    IDENTITY = 0
    REMOVAL_BY_POSITION = 1
    ALL_BY_POSITION = 2


@dataclass(frozen=True)
class LinkChanges:
    added: Sequence[wire.Relation] = ()
    removed: Sequence[wire.Relation] = ()
    commented: Sequence[tuple[wire.Relation, str]] = ()
    """Each link with its new comment."""

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.commented)

    def needs_positions(self, form: Form) -> bool:
        removal = self.removed and form >= Form.REMOVAL_BY_POSITION
        return bool(removal or (self.commented and form is Form.ALL_BY_POSITION))

    def patch(self, form: Form, order: Sequence[wire.Relation] = ()) -> wire.Patch:
        """`order` is the item's links as a read of that one item has just shown them."""
        position = {link.identity: n for n, link in enumerate(order)}
        patch: wire.Patch = []
        for link, text in self.commented:
            if form is Form.ALL_BY_POSITION:
                path = f"/relations/{position[link.identity]}/attributes/comment"
                patch.append({"op": "replace", "path": path, "value": text})
            else:
                patch.append(
                    _addition(link.rel, link.url, {"id": link.attributes.get("id"), "comment": text})
                )
        if form is Form.IDENTITY:
            patch += [{"op": "remove", "path": _path(link), "value": None} for link in self.removed]
        else:
            # From the end is right whether or not a removal renumbers the links after it.
            places = sorted((position[link.identity] for link in self.removed), reverse=True)
            patch += [{"op": "remove", "path": f"/relations/{place}"} for place in places]
        return patch + [_addition(link.rel, link.url, link.attributes) for link in self.added]

    def missed(self, after: wire.WorkItem) -> "LinkChanges":
        """The removals and comments that the item, as it was saved, does not show."""
        now = {link.identity: link for link in after.links}
        return LinkChanges(
            removed=[now[link.identity] for link in self.removed if link.identity in now],
            commented=[
                (same, text)
                for link, text in self.commented
                if (same := now.get(link.identity)) and same.text("comment") == link.text("comment")
            ],
        )

    def strays(self, removed: Iterable[wire.Relation]) -> list[wire.Relation]:
        """Of the links that went, those that had only taken the position of one of ours."""
        meant = {link.identity for link in self.removed}
        return [_as_new(link) for link in removed if link.identity not in meant]

    def repairs(self, before: wire.WorkItem, after: wire.WorkItem) -> "LinkChanges":
        """What was missed, and the undoing of a comment that landed on another link."""
        wanted = {link.identity: text for link, text in self.commented}
        earlier = {link.identity: link.text("comment") for link in before.links}

        def comment(link: wire.Relation) -> str:
            misplaced = link.text("comment") in wanted.values()
            return wanted.get(
                link.identity, earlier.get(link.identity, "") if misplaced else link.text("comment")
            )

        return LinkChanges(
            removed=self.missed(after).removed,
            commented=[
                (link, comment(link)) for link in after.links if comment(link) != link.text("comment")
            ],
        )


def link_changes(write: Create | Update, address: Address) -> LinkChanges:
    """A link that is already right is left alone."""
    item: wire.WorkItem | None = write.item.native if isinstance(write, Update) else None
    held = item.links if item else []
    if isinstance(write, Update) and write.release:
        return LinkChanges(removed=[link for link in held if is_marker(link) or is_our_file(link)])
    added, removed = _relinked(held, write.values, write.files, address)
    comments = our_comments(item) + bool(write.comment) if item and isinstance(write, Update) else 0
    text = link_comment(write.marker, comments)
    ours = next(iter(marker_links(item, write.marker.backlog)), None) if item else None
    removed += [link for link in held if is_marker(link) and link is not ours]
    if not ours:
        added.insert(0, _link(wire.HYPERLINK, address.marker(write.marker.backlog), text))
    return LinkChanges(added, removed, [(ours, text)] if ours and ours.text("comment") != text else [])


def _relinked(
    links: Sequence[wire.Relation], values: Values, files: Mapping[str, str], address: Address
) -> tuple[list[wire.Relation], list[wire.Relation]]:
    added: list[wire.Relation] = []
    removed: list[wire.Relation] = []

    def replace(held: list[wire.Relation], wanted: list[wire.Relation]) -> None:
        before, after = ({link.identity for link in each} for each in (held, wanted))
        added.extend(link for link in wanted if link.identity not in before)
        removed.extend(link for link in held if link.identity not in after)

    for name, rel in _BETWEEN_ITEMS.items():
        if name in values:
            wanted = [_link(rel, address.item(int(id_))) for id_ in values[name].split(",") if id_]
            replace([link for link in links if link.rel == rel], wanted)
    for file_name, file_id in files.items():
        held = [link for link in links if link.rel == wire.ATTACHMENT and link.text("name") == file_name]
        replace(held, [_link(wire.ATTACHMENT, address.attachment(file_id, file_name))])
    return added, removed


def _path(link: wire.Relation) -> str:
    if link.rel in (wire.HYPERLINK, wire.ATTACHMENT):
        return f"/relations/{link.rel.lower()}/{link.text('id')}"
    return f"/relations/{link.rel}/{link.target}"


def _as_new(link: wire.Relation) -> wire.Relation:
    """A file's name goes in its URL. A link to a commit or a pull request needs its name as well."""
    named = f"{link.url.partition('?')[0]}?fileName={segment(link.text('name'))}"
    kept = ("comment", "name") if link.rel == wire.ARTIFACT else ("comment",)
    attributes = {name: link.text(name) for name in kept if link.text(name)}
    return wire.Relation(
        rel=link.rel, url=named if link.rel == wire.ATTACHMENT else link.url, attributes=attributes
    )


def _link(rel: str, url: str, comment: str = "") -> wire.Relation:
    return wire.Relation(rel=rel, url=url, attributes={"comment": comment} if comment else {})


def _addition(rel: str, url: str, attributes: Mapping[str, object]) -> dict[str, object]:
    return {"op": "add", "path": "/relations/-", "value": {"rel": rel, "url": url, "attributes": attributes}}
