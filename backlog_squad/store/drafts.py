"""Drafts: model work that has been paid for, whether or not it reached a board."""

from collections.abc import Sequence
from dataclasses import dataclass

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Save
from backlog_squad.backlog.item import Item
from backlog_squad.store.database import Database

_KEPT_PER_BACKLOG = 8


@dataclass(frozen=True)
class DraftKey:
    scope: str
    base: str
    """The content digest of the published backlog that the draft started from; empty for none."""
    spec: str
    recipe: str
    """A digest of the models, flow and options that shape the result."""


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, key: DraftKey, *, any_spec: bool = False) -> Backlog | None:
        rows = self._database.rows(
            "SELECT number, head FROM drafts WHERE scope = ? AND base = ? AND recipe = ? AND (? OR spec = ?) "
            "ORDER BY number DESC LIMIT 1",
            *(key.scope, key.base, key.recipe, any_spec, key.spec),
        )
        if not rows:
            return None
        items = self._database.rows("SELECT item FROM draft_items WHERE draft = ?", rows[0]["number"])
        head = self._database.parse(Backlog.model_validate_json, rows[0]["head"])
        parsed = tuple(self._database.parse(Item.model_validate_json, row["item"]) for row in items)
        return head.but(items=parsed).in_spec_order()

    def start(self, key: DraftKey, backlog: Backlog) -> Save:
        """Replace the draft of this key, and give the function that keeps it current."""
        values = (key.scope, key.base, key.spec, key.recipe)

        def save(head: Backlog | None, items: Sequence[Item]) -> None:
            with self._database.transaction() as connection:
                if head:
                    text = head.model_dump_json(exclude={"items"})
                    connection.execute("UPDATE drafts SET head = ? WHERE number = ?", (text, number))
                # The draft may have been cleared from under a running job, which carries on in memory.
                connection.executemany(
                    "INSERT OR REPLACE INTO draft_items SELECT number, ?, ? FROM drafts WHERE number = ?",
                    [(item.key, item.model_dump_json(exclude_defaults=True), number) for item in items],
                )

        with self._database.transaction() as connection:
            connection.execute(
                "DELETE FROM drafts WHERE scope = ? AND base = ? AND spec = ? AND recipe = ?", values
            )
            connection.execute(
                "DELETE FROM drafts WHERE number IN "
                "(SELECT number FROM drafts WHERE scope = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                (key.scope, _KEPT_PER_BACKLOG - 1),
            )
            number = connection.execute(
                "INSERT INTO drafts (scope, base, spec, recipe, head) VALUES (?, ?, ?, ?, '')", values
            ).lastrowid
            save(backlog, backlog.items)
        return save

    def clear(self) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM drafts")
