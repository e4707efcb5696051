"""The person's yes. Only a front end that a person operates may import this module."""

from collections import Counter
from contextlib import suppress

from backlog_squad.core.errors import SquadError
from backlog_squad.formats.result import Action, RunResult
from backlog_squad.runs.frame import INTERRUPTED
from backlog_squad.service.apply import apply_plan
from backlog_squad.store.topics.records import Authorization
from backlog_squad.table.draft_state import compared, draft_of, failure, is_local, keep, plan_of, seal_of
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.names import PERSON
from backlog_squad.table.person import Person
from backlog_squad.table.publish_preview import Preview, preview_publishing
from backlog_squad.table.requester import Requester
from backlog_squad.table.table import Table

_DONE: dict[Action, str] = {
    "create": "created",
    "update": "updated",
    "obsolete": "marked obsolete",
    "conflict": "in conflict",
}


def waiting_request(table: Table, request_id: int) -> Authorization:
    request = table.authorization(request_id)
    if request.state != "pending":
        raise TableError(f"Request {request.id} was already {request.state}. {request.answer}".strip())
    return request


def allow(table: Table, request_id: int, answer: str = "") -> Authorization:
    if waiting_request(table, request_id).kind == "publish":
        raise TableError("A request to publish is approved from its plan. Review the plan first.")
    return Person(table).allow(request_id, answer)


def preview_request(workshop: Workshop, request_id: int) -> Preview:
    """What an agent asks to publish, if the board has not moved since."""
    preview = preview_publishing(workshop, waiting_request(workshop.table, request_id).topic, PERSON)
    waiting_request(workshop.table, request_id)
    return preview


def start_publishing(workshop: Workshop, topic: str, seal: str) -> RunningJob:
    return workshop.in_background(_approve(workshop, topic, seal), lambda job: _write(job, seal))


def publish(workshop: Workshop, topic: str, seal: str) -> RunResult:
    with workshop.doing(_approve(workshop, topic, seal)) as job:
        return _write(job, seal)


def _approve(workshop: Workshop, topic: str, seal: str) -> RunningJob:
    """Also grants, and spends, every agent's request for this same plan."""
    table, person = workshop.table, Person(workshop.table)
    askers: list[str] = []

    def first() -> None:
        draft = draft_of(table, topic)
        if seal != seal_of(draft):
            raise TableError(
                "The plan has changed since you saw it, so nothing was written. Review it again."
            )
        person.call_squad(topic, f"Publish this plan to {plan_of(draft).board}.")
        for request in table.pending(topic):
            if request.kind == "publish" and request.subject == seal:
                person.allow(request.id)
                Requester(table, request.requester).use(request.id, "publish", seal)
                askers.append(request.requester)

    job = workshop.begin(topic, "publish", PERSON, first)
    job.audience += askers
    return job


def _write(job: RunningJob, seal: str) -> RunResult:
    draft = compared(job, draft_of(job.table, job.topic))
    if seal != seal_of(draft):
        raise TableError(
            "The board has changed since you saw the plan, so nothing was written. Review it again."
        )
    draft = draft.but(publishing=True, compared=False)
    keep(job, draft)
    result = apply_plan(job.context, plan_of(draft), local=is_local(draft))
    if result.status == "failed" or result.exit_status == INTERRUPTED:
        raise failure(result)
    counts = Counter(change.action for change in result.changes)
    done = ", ".join(f"{counts[action]} {word}" for action, word in _DONE.items() if counts[action])
    verdict = "Published" if result.status == "complete" else "Published, but incomplete,"
    text = f"{verdict} to {result.board}: {done or 'nothing was changed'}."
    draft = draft.but(placed=result.placed, edited=draft.edited and result.status != "complete")
    with job.saving():
        keep(job, draft)
        job.say([text, *result.problems], "published", {"run": result.run, "status": result.status})
    # If the board cannot be read just now, whatever next touches the draft compares it.
    with suppress(SquadError):
        compared(job, draft)
    return result
