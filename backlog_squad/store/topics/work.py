"""Authorizations and tasks."""

from backlog_squad.store.topics.records import (
    Authorization,
    AuthorizationKind,
    AuthorizationState,
    Payload,
    Task,
    TaskStatus,
)
from backlog_squad.store.topics.rows import Rows, clamp, to_json


class Authorizations(Rows):
    def add(
        self,
        topic: str,
        requester: str,
        kind: AuthorizationKind,
        subject: str,
        text: str,
        payload: Payload | None,
        now: float,
    ) -> int:
        return self._insert(
            "INSERT INTO authorizations (topic, requester, kind, subject, text, payload, created) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(topic, requester, kind, subject, text, to_json(payload), now),
        )

    def find(self, authorization_id: int) -> Authorization | None:
        query = "SELECT * FROM authorizations WHERE id = ?"
        return self._first(Authorization, query, clamp(authorization_id))

    def in_state(self, state: AuthorizationState, topic: str | None = None) -> list[Authorization]:
        query = "SELECT * FROM authorizations WHERE state = ? AND topic = coalesce(?, topic) ORDER BY id"
        return self._read(Authorization, query, state, topic)

    def save(self, authorization: Authorization) -> Authorization:
        self._run(
            "UPDATE authorizations SET state = ?, decided_by = ?, answer = ? WHERE id = ?",
            *(authorization.state, authorization.decided_by, authorization.answer, authorization.id),
        )
        return authorization

    def erase(self, topic: str, by: str, answer: str) -> None:
        """Refuse what is still open and drop the content. The rows stay, to tell a requester the outcome."""
        self._run(
            "UPDATE authorizations SET subject = '', text = '', payload = NULL, answer = '' WHERE topic = ?",
            topic,
        )
        self._run(
            "UPDATE authorizations SET state = 'refused', decided_by = ?, answer = ? "
            "WHERE topic = ? AND state IN ('pending', 'allowed')",
            *(by, answer, topic),
        )


class Tasks(Rows):
    def add(self, topic: str, title: str, description: str, created_by: str) -> int:
        return self._insert(
            "INSERT INTO tasks (topic, title, description, created_by) VALUES (?, ?, ?, ?)",
            *(topic, title, description, created_by),
        )

    def find(self, task_id: int) -> Task | None:
        return self._first(Task, "SELECT * FROM tasks WHERE id = ?", clamp(task_id))

    def matching(self, topic: str | None, status: TaskStatus | None) -> list[Task]:
        return self._read(
            Task,
            "SELECT * FROM tasks WHERE topic = coalesce(?, topic) AND status = coalesce(?, status) "
            "ORDER BY id",
            *(topic, status),
        )

    def save(self, task: Task) -> Task:
        instructions = to_json([instruction.model_dump() for instruction in task.instructions])
        self._run(
            "UPDATE tasks SET status = ?, owner = ?, blocked_by = ?, note = ?, instructions = ?, "
            "approval_id = ? WHERE id = ?",
            *(task.status, task.owner, task.blocked_by, task.note, instructions, task.approval_id, task.id),
        )
        return task
