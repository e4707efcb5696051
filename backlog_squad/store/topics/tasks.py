"""The tasks that agents take on at the table."""

from backlog_squad.store.topics.records import (
    Task,
    TaskStatus,
)
from backlog_squad.store.topics.rows import Rows, clamp, to_json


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
