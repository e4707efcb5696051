"""An outside agent's powers. Nothing here allows a request: only `Person` does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from backlog_squad.core.messages import tr
from backlog_squad.store.topics.records import Authorization, Message, Task, Topic
from backlog_squad.table.attachments import file_name, file_subject, read_approved
from backlog_squad.table.errors import OverLimit, TableError
from backlog_squad.table.inbox import AgentInbox, Delivery
from backlog_squad.table.limits import MAX_CHAIN, checked_line, checked_text
from backlog_squad.table.names import EVERYONE, PERSON, agent_name, new_agent_name, topic_name
from backlog_squad.table.news import task_status
from backlog_squad.table.presence import AgentStatus
from backlog_squad.table.requester import Requester
from backlog_squad.table.table import Table

Erasure = Literal["reset_topic", "delete_topic"]
ReportedStatus = Literal["working", "blocked", "done", "failed", "open"]


class Agent(Requester):
    def __init__(self, table: Table, agent_id: str) -> None:
        super().__init__(table, agent_name(agent_id))

    def register(self, description: str = "") -> AgentStatus:
        """Take a seat, or come back to it with the same topics, cursor and tasks."""
        description = checked_line(description, "description", required=False)
        with self._store.change():
            self._store.agents.connect(new_agent_name(self.name), description, self._table.now())
            return self._table.agent(self.name)

    def disconnect(self) -> AgentStatus:
        with self._store.change():
            self._store.agents.disconnect(self.name)
            return self._table.agent(self.name)

    def step_away(self) -> None:
        """Stop showing as listening or working, as when the agent's client has gone."""
        with self._store.change():
            self._store.agents.set_presence(self.name, seen=0, listening_until=0)

    async def wait(self, cursor: int | None, timeout: float) -> Delivery:
        return await AgentInbox(self._table, self.name).wait(cursor, timeout)

    def current_topic(self) -> str:
        if topic := self._table.agent(self.name).current_topic:
            return topic
        raise TableError(f"{self.name} has no current topic. Name one, or call switch_conversation.")

    def join(self, topic: str) -> None:
        with self._acting():
            self._enter(topic)

    def switch(self, topic: str) -> Topic:
        """Join a topic and make it the current one. The agent stays in its other topics."""
        with self._acting():
            self._store.agents.set_current_topic(self.name, self._enter(topic))
            return self._table.topic(topic)

    def create_topic(self, title: str) -> Topic:
        with self._acting():
            return self.switch(super().create_topic(title).name)

    def release(self, topic: str) -> AgentStatus:
        with self._acting():
            self._store.topics.leave(self._table.existing(topic), self.name)
            return self._table.agent(self.name)

    def ask_to_erase(self, topic: str, kind: Erasure, reason: str) -> Authorization:
        return self._request(topic, kind, f"#{topic_name(topic)}", reason)

    def erase(self, topic: str, kind: Erasure, authorization_id: int) -> None:
        with self._acting():
            self.use(authorization_id, kind, f"#{topic_name(topic)}")
            erased = self._erase(topic, keep_topic=kind == "reset_topic")
        self._discard(erased)

    def ask_to_share(
        self, topic: str, name: str | None, sha256: str | None, reason: str, path: str | None = None
    ) -> Authorization:
        """Nothing is read here. The agent supplies the hash, so it can share only what it could read."""
        if not (name := name or path) or not sha256:
            raise TableError("To share a file, give file_name and its content, or path and sha256.")
        name, sha256 = file_name(name), sha256.strip().lower()
        if not re.fullmatch("[0-9a-f]{64}", sha256):
            raise TableError("sha256 must be the 64 hexadecimal digits of the file's SHA-256.")
        if path is not None and not (path.isprintable() and Path(path).is_absolute()):
            raise TableError("The path must be absolute, with no control characters.")
        payload = {"name": name, "sha256": sha256, "path": path}
        return self._request(topic, "share_file", file_subject(name, sha256), reason, payload)

    def share(self, authorization_id: int, content: bytes | None = None, text: str = "") -> Message:
        """Post the approved file in the topic where it was asked for: `content`, or the approved path."""
        text = checked_text(text, "message", required=False)
        request = self._allowed(authorization_id, "share_file")
        approved = request.payload or {}
        if content is None:
            if not approved["path"]:
                raise TableError(f"Request {request.id} names no path, so send the file's content.")
            content = read_approved(Path(approved["path"]))
        with self._table.files.adding(approved["name"], content) as file, self._acting():
            self.use(request.id, "share_file", file_subject(file.name, file.sha256))
            return self._say(self._enter(request.topic), text, self._called_by(text), "file", attachment=file)

    def claim(self, task_id: int) -> Task:
        """Of all the agents that try, one gets the task. Its owner may safely claim it again."""
        with self._acting():
            task = self._live_task(task_id)
            if task.owner == self.name:
                return task
            if task.owner:
                raise TableError(f"Task {task.id} was already claimed by {task.owner}.")
            if task.status != "open":
                raise TableError(f"Task {task.id} is {task.status}.")
            self._enter(task.topic)
            return self._report(
                task.but(status="working", owner=self.name), tr("Task {id} was claimed.", id=task.id), []
            )

    def update_task(self, task_id: int, status: ReportedStatus, note: str = "") -> Task:
        """Report on a task of one's own. `open` hands it back for another agent to claim."""
        note = checked_text(note, "note", required=False)
        with self._acting():
            task = self._task_in_hand(task_id).but(
                status=status,
                note=note,
                owner=None if status == "open" else self.name,
                blocked_by=self.name if status == "blocked" else None,
            )
            to = {"working": None, "open": EVERYONE}.get(status, task.created_by)
            return self._report(task, task_status(task, note), [to])

    def request_approval(self, task_id: int, question: str) -> Authorization:
        """Hold a task of one's own until the person answers."""
        with self._acting():
            task = self._task_in_hand(task_id)
            request = self._request(task.topic, "task", str(task.id), question, {"task_id": task.id})
            self._store.tasks.save(
                task.but(status="awaiting_approval", blocked_by=None, approval_id=request.id)
            )
            return request

    def refuse_approval(self, authorization_id: int, reason: str = "") -> Authorization:
        """Say no to a step of a task that this agent created."""
        with self._acting():
            request = self._table.authorization(authorization_id)
            if request.state != "pending":
                raise TableError(f"Request {request.id} was already {request.state}.")
            if request.kind != "task" or self._table.task(int(request.subject)).created_by != self.name:
                raise TableError(f"Request {request.id} is not about a task that {self.name} created.")
            self._before_waking(request.topic)
            return self._decide(request, "refused", reason)

    def cancel_task(self, task_id: int, reason: str = "") -> Task:
        with self._acting():
            task = self._live_task(task_id)
            if task.created_by != self.name:
                raise TableError(
                    f"Only the person or its creator can cancel task {task.id}. "
                    "Its owner can set it to failed, or to open to hand it back."
                )
            return self._cancel(task, reason)

    def _task_in_hand(self, task_id: int) -> Task:
        task = self._live_task(task_id)
        if task.owner != self.name:
            raise TableError(f"Task {task.id} belongs to {task.owner or 'nobody yet: claim it first'}.")
        if task.blocked_by == PERSON:
            raise TableError(f"The person blocked task {task.id}, and only they can let it go on.")
        if task.status == "awaiting_approval":
            raise TableError(f"Task {task.id} waits for the person's answer to request {task.approval_id}.")
        return task

    @contextmanager
    def _acting(self) -> Iterator[None]:
        with self._store.change():
            if self._table.agent(self.name).presence == "disconnected":
                raise TableError(
                    f"{self.name} was disconnected. Stop, and register again only when asked to."
                )
            self._store.agents.set_presence(self.name, self._table.now())
            yield

    def _enter(self, topic: str) -> str:
        """Acting in a topic joins it, so that the agent can be answered there."""
        name = super()._enter(topic)
        self._store.topics.join(name, self.name)
        return name

    def _before_waking(self, topic: str) -> None:
        length = self._store.chain() + 1
        if length > MAX_CHAIN:
            raise OverLimit(
                f"Agents have called on each other {MAX_CHAIN} times since the person last spoke, so this "
                "was not done. Write to @you alone, and wait for an answer."
            )
        self._store.set_chain(length)
        if length == MAX_CHAIN:
            text = tr(
                "Agents have called on each other {n} times. Write a message to let them go on.", n=MAX_CHAIN
            )
            self._say(topic, text, [PERSON], "notice")
