"""What every seat at the table can do, and the steps that their own powers are built from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from backlog_squad.core.messages import tr
from backlog_squad.store.topics.records import (
    Attachment,
    Authorization,
    AuthorizationState,
    Instruction,
    Message,
    Payload,
    Task,
    Topic,
)
from backlog_squad.store.topics.topics import NO_TOPIC
from backlog_squad.table.errors import OverLimit, TableError
from backlog_squad.table.limits import MAX_INSTRUCTIONS, checked_line, checked_payload, checked_text
from backlog_squad.table.names import EVERYONE, PERSON, SQUAD, SQUAD_MAILBOX, address, find_marks, topic_name
from backlog_squad.table.news import decided, task_status
from backlog_squad.table.table import Table


class Seat:
    def __init__(self, table: Table, name: str) -> None:
        self.name = name
        self._table = table
        self._store = table.store

    def create_topic(self, title: str) -> Topic:
        title = checked_line(title, "topic's title").lstrip("# ")
        if not (name := topic_name(title)):
            raise TableError(tr("A topic's title needs a letter or a digit."))
        with self._acting():
            if self._store.topics.exists(name):
                raise TableError(tr("The topic #{name} already exists.", name=name))
            self._store.topics.add(name, title, self.name)
            self._enter(name)
            return self._table.topic(name)

    def post(
        self,
        topic: str,
        text: str,
        *,
        to: Sequence[str] = (),
        kind: str = "text",
        payload: Payload | None = None,
        key: str | None = None,
        attachment: Attachment | None = None,
    ) -> Message:
        """Say something to whoever the text mentions, and to `to`.

        A repeat with the same `key` returns the first message and posts nothing, so a retry is safe.
        """
        text = checked_text(text, "message")
        kind, payload = checked_line(kind, "kind"), checked_payload(payload)
        key = checked_line(key, "key") if key else None
        with self._acting():
            topic = self._enter(topic)
            if key and (earlier := self._store.messages.with_key(topic, self.name, key)):
                if earlier.text != text:
                    raise TableError(
                        f'You already posted message {earlier.seq} with the key "{key}", so this was not '
                        "posted. Use a new key only if you have something to add."
                    )
                return earlier
            called = [*to, *self._called_by(text)]
            return self._say(topic, text, called, kind, payload, attachment=attachment, key=key)

    def call_squad(self, topic: str, text: str) -> Message:
        """Record that this seat sets the squad to work. For an agent, it counts as a mention would."""
        text = checked_text(text, "request")
        with self._acting():
            topic = self._enter(topic)
            self._before_waking(topic)
            return self._say(topic, text, [], "request")

    def create_task(self, topic: str, title: str, description: str = "") -> Task:
        """Open a task and tell the topic's agents, of which one can claim it."""
        title = checked_line(title, "task's title")
        description = checked_text(description, "description", required=False)
        with self._acting():
            task = self._table.task(self._store.tasks.add(self._enter(topic), title, description, self.name))
            return self._report(task, task_status(task, title), [EVERYONE])

    def add_instruction(self, task_id: int, text: str) -> Task:
        instruction = Instruction(author=self.name, text=checked_text(text, "instruction"))
        with self._acting():
            task = self._live_task(task_id)
            if len(task.instructions) >= MAX_INSTRUCTIONS:
                raise OverLimit(
                    tr(
                        "Task {id} has reached its {max_instructions} instructions.",
                        id=task.id,
                        max_instructions=MAX_INSTRUCTIONS,
                    )
                )
            task = task.but(instructions=(*task.instructions, instruction))
            news = tr("Task {id} has a new instruction: {text}", id=task.id, text=instruction.text)
            return self._report(task, news, [task.owner])

    @contextmanager
    def _acting(self) -> Iterator[None]:
        """One action: its checks and its writes are a single transaction."""
        with self._store.change():
            yield

    def _enter(self, topic: str) -> str:
        """The stored name of the topic that this seat is about to act in."""
        return self._table.existing(topic)

    def _called_by(self, text: str) -> Sequence[str]:
        return find_marks(text).mentions

    def _before_waking(self, topic: str) -> None:
        """Called before a message that will set an agent or the squad to work."""

    def _say(
        self,
        topic: str,
        text: str,
        called: Sequence[str | None],
        kind: str,
        payload: Payload | None = None,
        *,
        attachment: Attachment | None = None,
        key: str | None = None,
        closing: bool = False,
    ) -> Message:
        """`closing` marks the news that a task or a request ended. That cannot start a loop between
        agents, so it does not count towards MAX_CHAIN."""
        members = self._store.topics.members(topic)
        to, unreached = address([name for name in called if name], members, self.name)
        if kind in ("task", "authorization", "notice"):
            # A task's owner or creator, or a request's author, is told even after leaving the topic.
            to, unreached = [*to, *unreached], []
        mailboxes = {SQUAD_MAILBOX if name in SQUAD else name for name in to if name != PERSON}
        if mailboxes and not closing:
            self._before_waking(topic)
        message = Message(
            seq=0,
            topic=topic,
            author=self.name,
            kind=kind,
            text=text,
            payload=payload,
            to=tuple(to),
            unreached=tuple(unreached),
            away=self._away(to) if kind in ("text", "file") else (),
            references=tuple(filter(self._store.topics.exists, find_marks(text).topics)),
            attachment=attachment,
            created=datetime.fromtimestamp(self._table.now(), UTC),
        )
        return self._store.messages.add(message, mailboxes, key)

    def _away(self, names: Sequence[str]) -> tuple[str, ...]:
        agents = (self._table.agent(name) for name in names if name not in (PERSON, *SQUAD))
        return tuple(agent.id for agent in agents if agent.presence in ("away", "disconnected"))

    def _live_task(self, task_id: int) -> Task:
        task = self._table.task(task_id)
        if task.ended:
            raise TableError(tr("Task {id} has ended: it is {status}.", id=task.id, status=task.status))
        return task

    def _report(self, task: Task, news: str, to: Sequence[str | None]) -> Task:
        """Save a task and say in its topic what happened to it."""
        payload = {"task_id": task.id, "status": task.status}
        self._say(task.topic, news, to, "task", payload, closing=task.ended)
        return self._store.tasks.save(task)

    def _stop_task(self, task: Task) -> Task:
        """Save a task that was blocked or cancelled. Its request for approval lapses with it."""
        if task.approval_id and (request := self._table.authorization(task.approval_id)).state == "pending":
            answer = task_status(task)
            self._store.authorizations.save(request.but(state="refused", decided_by=self.name, answer=answer))
        return self._report(task, task_status(task, task.note), [task.owner])

    def _cancel(self, task: Task, reason: str) -> Task:
        note = checked_text(reason, "reason", required=False)
        return self._stop_task(task.but(status="cancelled", blocked_by=None, note=note))

    def _decide(self, request: Authorization, state: AuthorizationState, answer: str) -> Authorization:
        answer = checked_text(answer, "answer", required=False)
        if request.kind == "task" and request.state == "pending":
            self._store.tasks.save(self._table.task(int(request.subject)).but(status="working"))
        request = request.but(state=state, decided_by=self.name, answer=answer)
        payload = {"authorization_id": request.id, "kind": request.kind, "state": state}
        self._say(
            request.topic, decided(request), [request.requester], "authorization", payload, closing=True
        )
        return self._store.authorizations.save(request)

    def _erase(self, topic: str, *, keep_topic: bool) -> list[Attachment]:
        """Erase a topic's rows. Gives the files to `_discard` once the transaction has committed."""
        topics, old = self._store.topics, self._table.topic(topic)
        if (job := self._store.jobs.find(old.name)) and (job.kind, job.state) == ("publish", "running"):
            raise TableError(
                tr(
                    "#{name} is being published, and erasing it would leave half a backlog on the board. "
                    "Wait for that to end, or stop it.",
                    name=old.name,
                )
            )
        files = self._store.messages.attachments(old.name)
        concerned, news = self._concerned_with(old), self._news_of_erasing(old.name, keep_topic)
        self._store.authorizations.erase(old.name, self.name, tr("The topic was erased."))
        topics.remove(old.name)
        if keep_topic:
            topics.add(old.name, old.title, old.created_by)
            for member in old.members:
                topics.join(old.name, member)
            self._say(old.name, news, concerned, "notice", {"reset": old.name}, closing=True)
        else:
            for member in old.members:
                topics.leave(old.name, member)
            if concerned:
                topics.allow_messages_without_topic()
                self._say(NO_TOPIC, news, concerned, "notice", {"deleted": old.name}, closing=True)
        return files

    def _concerned_with(self, topic: Topic) -> list[str]:
        """The other agents that are in a topic, or that wait for something there."""
        tasks = [task for task in self._table.tasks(topic.name) if not task.ended]
        requests = [*self._table.pending(topic.name), *self._table.granted()]
        names = {
            *topic.members,
            *(name for task in tasks for name in (task.owner, task.created_by)),
            *(request.requester for request in requests if request.topic == topic.name),
        }
        return [agent.id for agent in self._table.agents() if agent.id in names and agent.id != self.name]

    def _news_of_erasing(self, topic: str, keep_topic: bool) -> str:
        if not keep_topic:
            return tr(
                "#{topic} was deleted, with its tasks and requests. Stop any work on them.", topic=topic
            )
        news = tr("The topic was reset. Its messages, files, draft, requests and tasks are gone.")
        if (draft := self._store.drafts.find(topic)) and draft.half_published:
            return (
                news
                + " "
                + tr("Its publication was left half done. To finish it, draft the spec and publish.")
            )
        return news

    def _discard(self, files: list[Attachment]) -> None:
        for file in files:
            self._table.files.remove(file)
        self._store.forget_erased()
