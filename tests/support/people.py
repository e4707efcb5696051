"""What a person does on a board, with one interface for the local board and the Azure stand-in."""

import html
import re
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

from backlog_squad.boards.conventions import timestamp
from backlog_squad.boards.local import LocalBoard
from backlog_squad.formats.marker import Field, Marker, decode_marker
from backlog_squad.store.local_board import Content, LocalComment, LocalItem
from tests.support.azure.links import CHILD, PARENT, PREDECESSOR
from tests.support.azure.processes import CRITERIA, NUMBERS, PRIORITY
from tests.support.azure.server import AzureStandIn

BOARDS = ("local", "azure")
AREA, SPRINT = "System.AreaPath", "System.IterationPath"
_LOCAL_TYPES = {"epic": "Epic", "feature": "Feature", "story": "User Story", "task": "Task", "bug": "Bug"}
_CATEGORIES = {"epic": "Epic", "feature": "Feature", "story": "Requirement", "task": "Task", "bug": "Bug"}
AUTHOR = "Product Owner"


@dataclass(frozen=True)
class Card:
    """An item as a person sees it."""

    id: int
    rev: int
    type: str
    """One of "epic", "feature", "story", "task" or "bug", whatever the process calls it."""
    title: str
    description: str
    criteria: str
    estimate: float | None
    priority: int | None
    state: str
    assignee: str
    area: str
    sprint: str
    tags: tuple
    parent: int | None
    children: tuple
    predecessors: tuple
    comments: tuple
    attachments: tuple
    marker: Marker | None

    @property
    def key(self):
        return self.marker and self.marker.key


def plain(markup):
    """The words that a person reads in a field or a comment."""
    return " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", markup)).split())


@contextmanager
def board_and_people(kind, folder):
    """`kind` is one of BOARDS. On Azure, `people.azure` is the stand-in."""
    if kind == "local":
        with closing(LocalBoard(folder / "board.sqlite")) as board:
            yield board, people_at(board)
    else:
        with AzureStandIn() as azure:
            yield azure.board(), people_at(azure)


def people_at(place):
    """`place` is a LocalBoard or an AzureStandIn."""
    return LocalPeople(place) if isinstance(place, LocalBoard) else AzurePeople(place)


class People:
    """Both kinds also have: item, edit (any Field but the links), close, start, assign, tag, comment
    (HTML; gives the comment's id), edit_comment and delete_comment (by the item's id and that one),
    delete, restore, move (to another parent, or None), wait_for (a predecessor), add,
    unmark (remove our marker), detach (remove
    its attachments), set (a field, by its reference name) and copy (with its links, but not its children)."""

    def resolve(self, item_id):
        self.set(item_id, "System.State", "Resolved")

    def remove(self, item_id):
        self.set(item_id, "System.State", "Removed")

    def items(self, type=None):
        """In order of id, without the recycle bin."""
        return [card for card in self._cards() if type in (None, card.type)]

    def comments(self, item_id):
        return list(self.item(item_id).comments)

    def add_child(self, parent_id, title="A person's own task"):
        below = {"epic": "feature", "feature": "story"}.get(self.item(parent_id).type, "task")
        return self.add(below, title, parent_id)


class LocalPeople(People):
    def __init__(self, board):
        self._items = board.items
        self._minutes = count(1)

    def item(self, item_id):
        return self._card(self._stored(item_id))

    def edit(self, item_id, field, value):
        self._change(item_id, fields=self._stored(item_id).content.fields | {Field(field).value: str(value)})

    def close(self, item_id):
        self._change(item_id, state="Closed")

    def start(self, item_id):
        self._change(item_id, state="Active")

    def assign(self, item_id, name="dev@example.com"):
        self.set(item_id, "System.AssignedTo", name)

    def set(self, item_id, reference, value):
        if reference == "System.State":
            self._change(item_id, state=value)
        else:
            others = self._stored(item_id).content.other_fields
            self._change(item_id, other_fields=others | {reference: value})

    def copy(self, item_id, title=None):
        item = self._stored(item_id)
        fields = item.content.fields | ({"title": title} if title else {})
        content = item.content.but(fields=fields, state="New", comments=())
        return self._items.save(item.but(id=0, content=content))

    def detach(self, item_id):
        self._change(item_id, attachments={})

    def tag(self, item_id, tag):
        self._change(item_id, tags=(*self._stored(item_id).content.tags, tag))

    def comment(self, item_id, text, author=AUTHOR):
        comments = (
            *self._stored(item_id).content.comments,
            LocalComment(text=text, author=author, date=self._now()),
        )
        self._change(item_id, comments=comments)
        return len(comments)

    def edit_comment(self, item_id, comment_id, text):
        self._change_comment(item_id, comment_id, text=text)

    def delete_comment(self, item_id, comment_id):
        self._change_comment(item_id, comment_id, deleted=True)

    def delete(self, item_id):
        self._items.recycle(item_id)

    def restore(self, item_id):
        self._items.restore(item_id)

    def move(self, item_id, parent_id):
        self._items.save(self._stored(item_id).but(parent=parent_id))

    def wait_for(self, item_id, predecessor_id):
        item = self._stored(item_id)
        self._items.save(item.but(predecessors=(*item.predecessors, predecessor_id)))

    def add(self, type, title, parent_id=None, description="", area=None):
        fields = {"title": title} | ({"description": description} if description else {})
        content = Content(fields=fields, other_fields={AREA: area} if area else {})
        return self._items.save(LocalItem(type=_LOCAL_TYPES[type], content=content, parent=parent_id))

    def unmark(self, item_id):
        item = self._stored(item_id)
        self._items.save(item.but(backlog="", content=item.content.but(marker="")))

    def _stored(self, item_id):
        return self._items.by_id([item_id])[item_id]

    def _change(self, item_id, **changes):
        item = self._stored(item_id)
        self._items.save(item.but(content=item.content.but(**changes)))

    def _change_comment(self, item_id, comment_id, **changes):
        comments = list(self._stored(item_id).content.comments)
        old = comments[comment_id - 1]
        comments[comment_id - 1] = old.but(version=old.version + 1, date=self._now(), **changes)
        self._change(item_id, comments=tuple(comments))

    def _now(self):
        """A minute passes with each comment, and with each change to one."""
        return timestamp(datetime(2026, 1, 1, 9, tzinfo=UTC) + timedelta(minutes=next(self._minutes)))

    def _cards(self):
        stored = [item for name in _LOCAL_TYPES.values() for item in self._items.of_type(name).values()]
        return [self._card(item) for item in sorted(stored, key=lambda item: item.id)]

    def _card(self, item):
        content, fields = item.content, item.content.fields
        return Card(
            id=item.id,
            rev=item.rev,
            type=next(kind for kind, name in _LOCAL_TYPES.items() if name == item.type),
            title=fields["title"],
            description=fields.get("description", ""),
            criteria=fields.get("criteria", ""),
            estimate=float(fields["estimate"]) if fields.get("estimate") else None,
            priority=int(fields["priority"]) if fields.get("priority") else None,
            state=content.state,
            assignee=content.other_fields.get("System.AssignedTo", ""),
            area=content.other_fields.get(AREA, ""),
            sprint=content.other_fields.get(SPRINT, ""),
            tags=tuple(sorted(content.tags)),
            parent=item.parent,
            children=item.children,
            predecessors=item.predecessors,
            comments=tuple(comment.text for comment in content.comments if not comment.deleted),
            attachments=tuple(sorted(content.attachments)),
            marker=decode_marker(content.marker),
        )


class AzurePeople(People):
    """Goes straight to the stand-in's data: no request is counted, and no fault or hook applies."""

    def __init__(self, azure):
        self.azure = azure
        self._project = azure.project

    def item(self, item_id):
        with self.azure.lock:
            return self._card(self._project.items[item_id])

    def edit(self, item_id, field, value):
        reference = {
            Field.TITLE: "System.Title",
            Field.DESCRIPTION: "System.Description",
            Field.CRITERIA: CRITERIA,
            Field.PRIORITY: PRIORITY,
            Field.ESTIMATE: self._estimate_field(self._project.items[item_id]),
        }[field]
        self.set(item_id, reference, int(value) if field == Field.PRIORITY and value else value)

    def set(self, item_id, reference, value):
        self._patch(item_id, {"op": "add", "path": f"/fields/{reference}", "value": value})

    def close(self, item_id):
        self.set(item_id, "System.State", self._type(self._project.items[item_id]).states[2])

    def start(self, item_id):
        self.set(item_id, "System.State", self._type(self._project.items[item_id]).states[1])

    def assign(self, item_id, name="dev@example.com"):
        self.set(item_id, "System.AssignedTo", name)

    def tag(self, item_id, tag):
        self._project.tags.setdefault(tag.lower(), tag)
        self.set(item_id, "System.Tags", tag)

    def comment(self, item_id, text, author=AUTHOR, markdown=False):
        with self.azure.lock:
            self.set(item_id, "System.History", text)
            comment = self._project.items[item_id].comments[-1]
            comment.author = author
            if markdown:
                comment.text, comment.format = text, "markdown"
            return comment.id

    def edit_comment(self, item_id, comment_id, text):
        with self.azure.lock:
            self._project.change_comment(item_id, comment_id, text=text)

    def delete_comment(self, item_id, comment_id):
        with self.azure.lock:
            self._project.change_comment(item_id, comment_id, deleted=True)

    def delete(self, item_id):
        with self.azure.lock:
            self._project.delete(item_id)

    def restore(self, item_id):
        with self.azure.lock:
            self._project.restore(item_id)

    def move(self, item_id, parent_id):
        self._patch(item_id, *self._unlink(item_id, PARENT), *self._under(parent_id))

    def add(self, type, title, parent_id=None, description="", area=None):
        """`area` is a path below the project, with either slash."""
        path = area and "\\".join([self._project.name, *area.split("/")])
        fields = {"System.Title": title, "System.Description": description, AREA: path}
        patch = [
            {"op": "add", "path": f"/fields/{name}", "value": value}
            for name, value in fields.items()
            if value
        ]
        patch += self._under(parent_id)
        process = self._project.process
        has_level = any(type_.category == _CATEGORIES[type] for type_ in process.types.values())
        with self.azure.lock:
            return self._project.create(
                process.default(_CATEGORIES[type] if has_level else "Epic").name, patch
            ).id

    def unmark(self, item_id):
        self._patch(item_id, *self._unlink(item_id, "Hyperlink"))

    def detach(self, item_id):
        self._patch(item_id, *self._unlink(item_id, "AttachedFile"))

    def copy(self, item_id, title=None):
        with self.azure.lock:
            item = self._project.items[item_id]
            fields = item.fields | {"System.Title": title or item.title}
            copied = (self._type(item).fields.keys() & fields.keys()) - {"System.State", "System.History"}
            patch = [
                {"op": "add", "path": f"/fields/{name}", "value": fields[name]} for name in sorted(copied)
            ]
            for link in item.relations:
                if link["rel"] != CHILD:
                    comment = {name: value for name, value in link["attributes"].items() if name == "comment"}
                    patch.append(
                        {"op": "add", "path": "/relations/-", "value": link | {"attributes": comment}}
                    )
            return self._project.create(item.type, patch).id

    def wait_for(self, item_id, predecessor_id):
        self.link(item_id, PREDECESSOR, self._project.item_url(predecessor_id))

    def link(self, item_id, rel, url):
        self._patch(item_id, _addition(rel, url))

    def switch_to_markdown(self, item_id, reference="System.Description"):
        self._patch(
            item_id, {"op": "add", "path": f"/multilineFieldsFormat/{reference}", "value": "Markdown"}
        )

    def move_to_another_project(self, item_id):
        with self.azure.lock:
            item = self._project.items[item_id]
            item.fields |= dict.fromkeys(("System.TeamProject", "System.AreaPath"), "Elsewhere")
            item.rev += 1

    def _patch(self, item_id, *operations):
        with self.azure.lock:
            self._project.update(item_id, operations)

    def _under(self, parent_id):
        return [_addition(PARENT, self._project.item_url(parent_id))] if parent_id else []

    def _unlink(self, item_id, rel):
        links = reversed(list(enumerate(self._project.items[item_id].ordered_relations())))
        return [{"op": "remove", "path": f"/relations/{n}"} for n, link in links if link["rel"] == rel]

    def _type(self, item):
        return self._project.process.types[item.type]

    def _estimate_field(self, item):
        candidates = (self._project.process.size_field, *NUMBERS)
        return next((name for name in candidates if name in self._type(item).fields), None)

    def _cards(self):
        with self.azure.lock:
            return [self._card(item) for _, item in sorted(self._project.items.items())]

    def _card(self, item):
        fields, category = item.fields, self._type(item).category
        comments = (link["attributes"].get("comment", "") for link in item.relations)
        marker = next(filter(None, map(decode_marker, comments)), None)
        kind = next((kind for kind, name in _CATEGORIES.items() if name == category), "story")
        files = (link["attributes"]["name"] for link in item.relations if link["rel"] == "AttachedFile")
        return Card(
            id=item.id,
            rev=item.rev,
            # On Basic, our Features are Epics.
            type="feature" if kind == "epic" and marker else kind,
            title=item.title,
            description=fields.get("System.Description", ""),
            criteria=fields.get(CRITERIA, ""),
            estimate=fields.get(self._estimate_field(item)),
            priority=fields.get(PRIORITY),
            state=fields["System.State"],
            assignee=fields.get("System.AssignedTo", ""),
            area=fields[AREA],
            sprint=fields[SPRINT],
            tags=tuple(sorted(item.tags)),
            parent=item.parent,
            children=tuple(item.linked(CHILD)),
            predecessors=tuple(item.linked(PREDECESSOR)),
            comments=tuple(comment.text for comment in item.comments if not comment.deleted),
            attachments=tuple(sorted(files)),
            marker=marker,
        )


def _addition(rel, url):
    return {"op": "add", "path": "/relations/-", "value": {"rel": rel, "url": url}}
