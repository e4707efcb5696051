"""The table as anyone may see it: reading, and waiting for a change."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.core.text import printable, shorten
from backlog_squad.store.topics.records import Attachment, Authorization, Message, Task, TaskStatus, Topic
from backlog_squad.store.topics.store import TableStore
from backlog_squad.table.attachments import Files
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.limits import MAX_PAGE
from backlog_squad.table.names import agent_name, topic_name
from backlog_squad.table.presence import AgentStatus, status_of

Found = TypeVar("Found")

_POLL_SECONDS = 0.04


class Page(Value):
    messages: tuple[Message, ...]
    """Oldest first."""
    more: bool
    """Whether others lie further on in the direction that was asked for."""


class Held(Value):
    """What nobody else can go on with while one agent has it."""

    tasks: tuple[Task, ...]
    requests: tuple[Authorization, ...]

    @property
    def any(self) -> bool:
        return bool(self.tasks or self.requests)


async def poll(look: Callable[[], Found | None], timeout: float) -> Found | None:
    """Look until something is found. No thread is held in between, so a wait can be cancelled at once."""
    deadline = time.monotonic() + timeout
    while (found := await asyncio.to_thread(look)) is None and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
    return found


class Table:
    """Safe to share between threads. `store` and `files` are for the seats, not for front ends."""

    def __init__(self, home: Path, now: Callable[[], float] = time.time) -> None:
        self.store = TableStore(home)
        self.files = Files(home / "attachments")
        self.now = now

    def close(self) -> None:
        self.store.close()

    def revision(self) -> int:
        """Moves with every change, made by any process. Take it before reading what it stands for."""
        return self.store.revision()

    async def changed(self, since: int, timeout: float) -> int:
        """The revision, as soon as it is not `since`, or at the timeout.

        Presence can lapse with no change, so read `agents` again after a timeout too.
        """
        await poll(lambda: self.revision() != since or None, timeout)
        return await asyncio.to_thread(self.revision)

    def topics(self) -> list[Topic]:
        return self.store.topics.all()

    def topic(self, name: str) -> Topic:
        if topic := self.store.topics.find(topic_name(name)):
            return topic
        raise _no_topic(name)

    def existing(self, topic: str) -> str:
        """The stored name of a topic, however it was typed."""
        if self.store.topics.exists(name := topic_name(topic)):
            return name
        raise _no_topic(topic)

    def messages(
        self, topic: str, *, after: int | None = None, before: int | None = None, limit: int = 100
    ) -> Page:
        """The newest messages; with `before`, the page above it; with `after`, the page below it."""
        if not 1 <= limit <= MAX_PAGE:
            raise TableError(tr("A page holds 1 to {max_page} messages.", max_page=MAX_PAGE))
        nearest = self.store.messages.page(self.existing(topic), after, before, limit + 1)
        in_order = sorted(nearest[:limit], key=lambda message: message.seq)
        return Page(messages=tuple(in_order), more=len(nearest) > limit)

    def agents(self) -> list[AgentStatus]:
        return [status_of(agent, self.now()) for agent in self.store.agents.all()]

    def agent(self, agent_id: str) -> AgentStatus:
        if agent := self.store.agents.find(name := agent_name(agent_id)):
            return status_of(agent, self.now())
        raise NotFound(
            tr('No agent is registered as "{name}". An agent begins with register_agent.', name=name)
        )

    def pending(self, topic: str | None = None) -> list[Authorization]:
        """The requests that wait for the person, oldest first."""
        return self.store.authorizations.in_state("pending", self.existing(topic) if topic else None)

    def granted(self) -> list[Authorization]:
        """What agents were allowed to do and have not done yet. A yes to anything else is only an answer."""
        allowed = self.store.authorizations.in_state("allowed")
        return [each for each in allowed if each.kind in ("share_file", "reset_topic", "delete_topic")]

    def authorization(self, authorization_id: int) -> Authorization:
        if authorization := self.store.authorizations.find(authorization_id):
            return authorization
        raise NotFound(tr("There is no request {authorization_id}.", authorization_id=authorization_id))

    def tasks(self, topic: str | None = None, status: TaskStatus | None = None) -> list[Task]:
        return self.store.tasks.matching(self.existing(topic) if topic else None, status)

    def held_by(self, agent_id: str) -> Held:
        requests = (*self.pending(), *self.granted())
        return Held(
            tasks=tuple(task for task in self.tasks() if task.owner == agent_id and not task.ended),
            requests=tuple(request for request in requests if request.requester == agent_id),
        )

    def task(self, task_id: int) -> Task:
        if task := self.store.tasks.find(task_id):
            return task
        raise NotFound(
            tr("There is no task {task_id}. Its topic may have been reset or deleted.", task_id=task_id)
        )

    def attachment(self, attachment_id: str) -> tuple[Attachment, Path]:
        """An attachment, and the file that holds its content."""
        attachment = self.store.messages.attachment(printable(attachment_id))
        if attachment and (path := self.files.path(attachment)).is_file():
            return attachment, path
        raise NotFound(tr("There is no such attachment. Its topic may have been reset or deleted."))


def _no_topic(typed: str) -> NotFound:
    return NotFound(
        tr('There is no topic "{typed}". List the topics, or create it.', typed=shorten(printable(typed), 80))
    )
