"""What the table keeps. Each record serialises to the JSON that the page and the MCP tools show."""

from datetime import datetime
from typing import Any, Literal

from backlog_squad.core.spec import Value

Payload = dict[str, Any]
AuthorizationKind = Literal[
    "question", "share_file", "reset_topic", "delete_topic", "publish", "task", "answer"
]
AuthorizationState = Literal["pending", "allowed", "refused", "used"]
TaskStatus = Literal["open", "working", "awaiting_approval", "blocked", "done", "failed", "cancelled"]


class Topic(Value):
    id: int
    """Never reused, and new after a reset: what was cached under another id is gone."""
    name: str
    """What follows the `#` in a reference."""
    title: str
    created_by: str
    members: tuple[str, ...]
    message_count: int
    last_seq: int


class Attachment(Value):
    id: str
    name: str
    """For display only. It is never part of a path."""
    size: int
    sha256: str


class Message(Value):
    seq: int
    """Rises across the whole table and is never reused."""
    topic: str
    """Empty in the news that a topic was deleted, whose payload names it."""
    author: str
    kind: str
    text: str
    payload: Payload | None
    to: tuple[str, ...]
    unreached: tuple[str, ...]
    """Names that were mentioned but are not in the topic."""
    away: tuple[str, ...] = ()
    """Those in `to` who were away or disconnected. They get it when they next wait."""
    references: tuple[str, ...]
    """The topics that the text refers to."""
    attachment: Attachment | None
    created: datetime


class AgentRecord(Value):
    id: str
    description: str
    connected: bool
    current_topic: str | None
    topics: tuple[str, ...]
    seen: float
    listening_until: float
    unread_since: float | None
    """When the oldest message that it has not acknowledged was posted."""
    has_work: bool


class Authorization(Value):
    id: int
    topic: str
    requester: str
    kind: AuthorizationKind
    subject: str
    """What exactly is asked for. An authorization serves this subject and no other."""
    text: str
    """The requester's own words."""
    payload: Payload | None
    state: AuthorizationState
    decided_by: str | None
    answer: str
    created: datetime


class Instruction(Value):
    author: str
    text: str


class Task(Value):
    id: int
    topic: str
    title: str
    description: str
    created_by: str
    status: TaskStatus
    owner: str | None
    blocked_by: str | None
    note: str
    instructions: tuple[Instruction, ...]
    approval_id: int | None
    """The task's latest request for approval."""

    @property
    def ended(self) -> bool:
        return self.status in ("done", "failed", "cancelled")
