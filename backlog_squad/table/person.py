"""The person's powers. Only a front end that a person operates may import this module."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from backlog_squad.core.messages import tr
from backlog_squad.store.topics.records import Authorization, Message, Payload, Task, Topic
from backlog_squad.table.errors import TableError
from backlog_squad.table.limits import MAX_SELECTED, checked_line, checked_payload, checked_text
from backlog_squad.table.names import EVERYONE, PERSON
from backlog_squad.table.news import already_decided, with_note
from backlog_squad.table.seat import Seat
from backlog_squad.table.table import Table


class Person(Seat):
    def __init__(self, table: Table) -> None:
        super().__init__(table, PERSON)

    def reset_topic(self, topic: str) -> Topic:
        """Erase the messages, files, draft, requests and tasks. The name and the members stay."""
        with self._acting():
            erased = self._erase(topic, keep_topic=True)
        self._discard(erased)
        return self._table.topic(topic)

    def delete_topic(self, topic: str) -> None:
        with self._acting():
            erased = self._erase(topic, keep_topic=False)
        self._discard(erased)

    def invite(self, topic: str, agent_id: str) -> Topic:
        """Bring an agent into a topic, and tell it so."""
        with self._acting():
            topic, agent = self._enter(topic), self._table.agent(agent_id)
            if topic not in agent.topics:
                self._store.topics.join(topic, agent.id)
                self._say(
                    topic,
                    tr("{agent} was added to #{topic}.", agent=agent.id, topic=topic),
                    [agent.id],
                    "notice",
                )
            return self._table.topic(topic)

    def disconnect(self, agent_id: str) -> None:
        """End the agent's wait. It can do nothing more until it registers again.

        Its requests are refused, and its tasks are free for another agent. A person's block stays.
        """
        with self._acting():
            name = self._table.agent(agent_id).id
            self._store.agents.disconnect(name)
            held = self._table.held_by(name)
            for request in held.requests:
                self._decide(request, "refused", tr("{name} was disconnected.", name=name))
            for task in held.tasks:
                blocked = task.blocked_by == PERSON
                free = (
                    task.but(owner=None) if blocked else task.but(owner=None, status="open", blocked_by=None)
                )
                news = tr("Task {id} was taken from {name}, who was disconnected.", id=task.id, name=name)
                self._report(free, news, [name, None if blocked else EVERYONE])

    def post_about(self, topic: str, text: str, keys: Sequence[str], key: str | None = None) -> Message:
        """`keys` are the selected items of the draft, which a mention of the squad is then about."""
        if len(keys) > MAX_SELECTED:
            raise TableError(
                tr("A message can be about at most {max_selected} items.", max_selected=MAX_SELECTED)
            )
        about = [checked_line(each, "item's key") for each in keys]
        return self.post(topic, text, payload={"keys": about} if about else None, key=key)

    def attach(self, topic: str, name: str, content: bytes, text: str = "") -> Message:
        text = checked_text(text, "message", required=False)
        with self._table.files.adding(name, content) as attachment, self._acting():
            return self._say(self._enter(topic), text, self._called_by(text), "file", attachment=attachment)

    def record_change(self, topic: str, text: str, difference: Payload) -> Message:
        """Show an edit of the draft in the history, waking nobody."""
        with self._acting():
            return self._say(self._enter(topic), text, [], "change", checked_payload(difference))

    def allow(self, authorization_id: int, answer: str = "") -> Authorization:
        with self._acting():
            request = self._table.authorization(authorization_id)
            if request.state != "pending":
                raise TableError(already_decided(request))
            return self._decide(request, "allowed", answer)

    def refuse(self, authorization_id: int, answer: str = "") -> Authorization:
        """Refuse a request, or take back a yes that has not been used."""
        with self._acting():
            request = self._table.authorization(authorization_id)
            if request.state not in ("pending", "allowed"):
                raise TableError(already_decided(request))
            return self._decide(request, "refused", answer)

    def unblock_task(self, task_id: int, answer: str = "") -> Task:
        """This grants no request: a step that a task asks for is allowed by that request's own id."""
        with self._acting():
            task = self._live_task(task_id)
            if task.status != "blocked":
                raise TableError(tr("Task {id} is not blocked.", id=task.id))
            note = checked_text(answer, "answer", required=False)
            task = task.but(status="working" if task.owner else "open", blocked_by=None, note=note)
            return self._report(
                task, with_note(tr("Task {id} may go on", id=task.id), note), [task.owner or EVERYONE]
            )

    def block_task(self, task_id: int, reason: str = "") -> Task:
        """Hold a task until `unblock_task`. No agent can lift this."""
        note = checked_text(reason, "reason", required=False)
        with self._acting():
            task = self._live_task(task_id).but(status="blocked", blocked_by=PERSON, note=note)
            return self._stop_task(task)

    def cancel_task(self, task_id: int, reason: str = "") -> Task:
        with self._acting():
            return self._cancel(self._live_task(task_id), reason)

    @contextmanager
    def _acting(self) -> Iterator[None]:
        with self._store.change():
            self._store.set_chain(0)
            yield

    def _called_by(self, text: str) -> Sequence[str]:
        """With no mention, the person is speaking to the topic's agents."""
        return super()._called_by(text) or [EVERYONE]
