"""Delivery. A cursor is the `seq` of the last message that its reader has dealt with."""

import asyncio
from typing import Literal

from backlog_squad.core.spec import Value
from backlog_squad.store.topics.records import Message
from backlog_squad.table.errors import TableError
from backlog_squad.table.presence import LISTENING_SECONDS
from backlog_squad.table.table import Table, poll

BATCH = 20


class Delivery(Value):
    status: Literal["messages", "timeout", "disconnected"]
    messages: tuple[Message, ...] = ()
    cursor: int
    """To pass to the next wait, which acknowledges these messages."""


class Inbox:
    """The messages addressed to one reader, from all topics, in order."""

    def __init__(self, table: Table, mailbox: str) -> None:
        self._table = table
        self._store = table.store
        self._mailbox = mailbox

    def acknowledge(self, cursor: int) -> None:
        """Record that everything up to here was dealt with, for a reader that restarts with no cursor."""
        with self._store.change():
            messages = self._store.messages
            # Any other number, such as that of the reader's own last post, would skip what it has not read.
            if not 0 <= cursor <= messages.last_seq() or messages.is_for_others(cursor, self._mailbox):
                raise TableError(f"No wait of yours gave the cursor {cursor}. Wait with no cursor to resume.")
            messages.advance_cursor(self._mailbox, cursor)

    async def wait(self, cursor: int | None, timeout: float) -> Delivery:
        """The next messages after `cursor`, or with none, after the last one that was acknowledged."""
        start = await asyncio.to_thread(self._begin, cursor)
        return await poll(lambda: self._look(start), timeout) or Delivery(status="timeout", cursor=start)

    def _begin(self, cursor: int | None) -> int:
        if cursor is None:
            return self._store.messages.cursor(self._mailbox)
        self.acknowledge(cursor)
        return cursor

    def _look(self, cursor: int) -> Delivery | None:
        if messages := self._store.messages.delivered(self._mailbox, cursor, BATCH):
            return Delivery(status="messages", messages=tuple(messages), cursor=messages[-1].seq)
        return None


class AgentInbox(Inbox):
    """Also shows the agent as listening, and ends the wait when it is disconnected."""

    _renew_at = 0.0

    def _begin(self, cursor: int | None) -> int:
        with self._store.change():
            if self._table.agent(self._mailbox).presence != "disconnected":
                self._show_listening()
            return super()._begin(cursor)

    def _look(self, cursor: int) -> Delivery | None:
        if not self._store.agents.is_connected(self._mailbox):
            return Delivery(status="disconnected", cursor=cursor)
        if self._table.now() > self._renew_at:
            self._show_listening()
        return super()._look(cursor)

    def _show_listening(self) -> None:
        now = self._table.now()
        self._store.agents.set_presence(self._mailbox, now, now + LISTENING_SECONDS)
        self._renew_at = now + LISTENING_SECONDS / 3
