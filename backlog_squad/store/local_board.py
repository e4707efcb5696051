"""The tables of the local board."""

import json
import sqlite3
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path

from pydantic import Field, model_validator

from backlog_squad.core.spec import Value
from backlog_squad.store.database import Database

_MIGRATIONS = [
    [
        """CREATE TABLE items (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            rev INTEGER NOT NULL,
            type TEXT NOT NULL,
            backlog TEXT NOT NULL,
            parent INTEGER REFERENCES items,
            recycled INTEGER NOT NULL DEFAULT 0,
            content TEXT NOT NULL
        )""",
        "CREATE INDEX items_by_backlog ON items (backlog)",
        "CREATE INDEX items_by_parent ON items (parent)",
        """CREATE TABLE predecessors (
            item INTEGER NOT NULL REFERENCES items,
            predecessor INTEGER NOT NULL REFERENCES items,
            PRIMARY KEY (item, predecessor)
        )""",
        "CREATE TABLE files (id TEXT PRIMARY KEY, name TEXT NOT NULL, content BLOB NOT NULL)",
    ],
    # Comments became objects. Old rows are read as they are, but an older release cannot read new ones.
    [],
]

# Links to an item in the recycle bin are kept but not shown.
_SELECT = """
SELECT id, rev, type, backlog, content,
    (SELECT id FROM items WHERE id = item.parent AND NOT recycled) AS parent,
    (SELECT json_group_array(id) FROM items WHERE parent = item.id AND NOT recycled) AS children,
    (SELECT json_group_array(id) FROM predecessors JOIN items ON id = predecessor
        WHERE predecessors.item = item.id AND NOT recycled) AS predecessors
FROM items AS item WHERE NOT recycled AND
"""


class LocalComment(Value):
    """Its id is its place among the item's comments, counted from 1. So a deleted one stays."""

    text: str
    """HTML."""
    author: str = ""
    date: str = "1970-01-01T00:00:00Z"
    """Ours, and those of a file of version 1, have no author and no date of their own."""
    version: int = 1
    deleted: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, stored: object) -> object:
        return {"text": stored} if isinstance(stored, str) else stored


class Content(Value):
    """All that a revision covers. As on Azure, links between items lie outside it."""

    fields: dict[str, str] = Field(default_factory=dict)
    written: dict[str, str] = Field(default_factory=dict)
    """A digest of each field as we last wrote it."""
    marker: str = ""
    state: str = "New"
    other_fields: dict[str, str] = Field(default_factory=dict)
    tags: tuple[str, ...] = ()
    comments: tuple[LocalComment, ...] = ()
    attachments: dict[str, str] = Field(default_factory=dict)
    """File name to file id."""


class LocalItem(Value):
    id: int = 0
    """Zero until it is saved."""
    rev: int = 0
    type: str
    backlog: str = ""
    content: Content
    parent: int | None = None
    predecessors: tuple[int, ...] = ()
    children: tuple[int, ...] = ()
    """Follows from the others' `parent`; saving does not change it."""


class LocalItems:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _MIGRATIONS)

    def close(self) -> None:
        self._database.close()

    def transaction(self) -> AbstractContextManager[object]:
        return self._database.transaction()

    def by_id(self, ids: Collection[int]) -> dict[int, LocalItem]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def of_backlog(self, backlog: str) -> dict[int, LocalItem]:
        return self._select("backlog = ?", backlog)

    def of_type(self, name: str) -> dict[int, LocalItem]:
        return self._select("type = ?", name)

    def under(self, item_id: int) -> dict[int, LocalItem]:
        """Its descendants, at any depth."""
        below = (
            "WITH RECURSIVE below (id) AS (SELECT id FROM items WHERE parent = ? AND NOT recycled UNION "
            "SELECT items.id FROM items JOIN below ON parent = below.id WHERE NOT recycled) "
            "SELECT id FROM below"
        )
        return self._select(f"id IN ({below})", item_id)

    def save(self, item: LocalItem) -> int:
        """Gives the item's id. The revision moves only if the content changed."""
        content = item.content.model_dump_json(exclude_defaults=True)
        with self._database.transaction() as connection:
            cursor = connection.execute(
                "INSERT INTO items (id, rev, type, backlog, parent, content) VALUES (?, 1, ?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET rev = rev + (content != excluded.content), "
                "backlog = excluded.backlog, parent = excluded.parent, content = excluded.content",
                (item.id or None, item.type, item.backlog, item.parent, content),
            )
            item_id = item.id or cursor.lastrowid or 0
            connection.execute("DELETE FROM predecessors WHERE item = ?", (item_id,))
            links = [(item_id, predecessor) for predecessor in item.predecessors]
            connection.executemany("INSERT INTO predecessors VALUES (?, ?)", links)
        return item_id

    def recycle(self, item_id: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE items SET recycled = 1 WHERE id = ?", (item_id,))

    def restore(self, item_id: int) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE items SET recycled = 0 WHERE id = ?", (item_id,))

    def add_file(self, file_id: str, name: str, content: bytes) -> None:
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO files VALUES (?, ?, ?)", (file_id, name, content))

    def file(self, file_id: str) -> bytes | None:
        rows = self._database.rows("SELECT content FROM files WHERE id = ?", file_id)
        return bytes(rows[0]["content"]) if rows else None

    def _select(self, condition: str, parameter: str | int) -> dict[int, LocalItem]:
        rows = self._database.rows(f"{_SELECT} {condition} ORDER BY id", parameter)
        return {row["id"]: self._database.parse(_item, row) for row in rows}


def _item(row: sqlite3.Row) -> LocalItem:
    return LocalItem(
        id=row["id"],
        rev=row["rev"],
        type=row["type"],
        backlog=row["backlog"],
        content=Content.model_validate_json(row["content"]),
        parent=row["parent"],
        predecessors=tuple(sorted(json.loads(row["predecessors"]))),
        children=tuple(sorted(json.loads(row["children"]))),
    )
