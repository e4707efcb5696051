"""What the conversation says of a task or a request, by its new state."""

from backlog_squad.core.messages import tr, translatable
from backlog_squad.store.topics.records import Authorization, AuthorizationState, Task, TaskStatus

_TASK_IS: dict[TaskStatus, str] = {
    "open": translatable("Task {id} is open"),
    "working": translatable("Task {id} is working"),
    "awaiting_approval": translatable("Task {id} is awaiting approval"),
    "blocked": translatable("Task {id} is blocked"),
    "done": translatable("Task {id} is done"),
    "failed": translatable("Task {id} has failed"),
    "cancelled": translatable("Task {id} was cancelled"),
}
_REQUEST_WAS: dict[AuthorizationState, str] = {
    "allowed": translatable("Request {id} was allowed"),
    "refused": translatable("Request {id} was refused"),
}
_REQUEST_WAS_ALREADY: dict[AuthorizationState, str] = {
    "allowed": translatable("Request {id} was already allowed."),
    "refused": translatable("Request {id} was already refused."),
    "used": translatable("Request {id} was already used."),
}


def task_status(task: Task, note: str = "") -> str:
    return with_note(tr(_TASK_IS[task.status], id=task.id), note)


def decided(request: Authorization) -> str:
    return with_note(tr(_REQUEST_WAS[request.state], id=request.id), request.answer)


def already_decided(request: Authorization) -> str:
    return tr(_REQUEST_WAS_ALREADY[request.state], id=request.id)


def with_note(news: str, note: str) -> str:
    return f"{news}: {note}" if note else f"{news}."
