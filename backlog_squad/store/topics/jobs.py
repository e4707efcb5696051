"""The latest job that worked on each topic's draft."""

from typing import Literal

from backlog_squad.core.spec import Value
from backlog_squad.store.topics.records import Payload
from backlog_squad.store.topics.rows import Rows, to_json

JobKind = Literal["draft", "revise", "edit", "compare", "publish"]
JobState = Literal["running", "done", "failed", "stopped", "interrupted"]


class TopicJob(Value):
    id: str
    topic: str
    kind: JobKind
    started_by: str
    state: JobState
    stopping: bool
    progress: Payload | None
    problem: str


class TopicJobs(Rows):
    def find(self, topic: str) -> TopicJob | None:
        return self._first(TopicJob, "SELECT * FROM jobs WHERE topic = ?", topic)

    def running(self) -> dict[str, str]:
        """Topic to the id of its job."""
        return {row[0]: row[1] for row in self._run("SELECT topic, id FROM jobs WHERE state = 'running'")}

    def start(self, topic: str, job_id: str, kind: JobKind, started_by: str) -> None:
        self._run(
            "INSERT OR REPLACE INTO jobs (topic, id, kind, started_by) VALUES (?, ?, ?, ?)",
            *(topic, job_id, kind, started_by),
        )

    def may_go_on(self, job_id: str) -> bool:
        return bool(self._run("SELECT 1 FROM jobs WHERE id = ? AND NOT stopping", job_id))

    def ask_to_stop(self, topic: str) -> None:
        self._run("UPDATE jobs SET stopping = 1 WHERE topic = ? AND state = 'running'", topic)

    def set_progress(self, job_id: str, progress: Payload) -> None:
        self._run("UPDATE jobs SET progress = ? WHERE id = ?", to_json(progress), job_id)

    def end(self, job_id: str, state: JobState, problem: str) -> None:
        self._run(
            "UPDATE jobs SET state = ?, problem = ?, progress = NULL WHERE id = ?", state, problem, job_id
        )
