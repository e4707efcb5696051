"""The person's decisions. Only a front end that a person operates may import this module.

A decision is saved in the draft before the squad revises for it, so a model's failure loses no answer.
"""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime

from backlog_squad.backlog.answering import Subjects, with_decisions
from backlog_squad.core.messages import tr
from backlog_squad.store.topics.records import Authorization
from backlog_squad.table.draft_state import compared, draft_of, keep, plan_of, with_backlog
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.limits import checked_line
from backlog_squad.table.names import PERSON
from backlog_squad.table.on_board import with_answers_heard
from backlog_squad.table.person import Person
from backlog_squad.table.proposals import proposal_of
from backlog_squad.table.publishing import waiting_request
from backlog_squad.table.requester import Requester
from backlog_squad.table.squad_requests import catch_up


def start_answer(workshop: Workshop, topic: str, texts: Mapping[str, str], author: str) -> RunningJob:
    """`texts` are by the id of a question, or of a requirement that nobody asked about."""
    _record(workshop, topic, texts, checked_line(author, "name"))
    return workshop.in_background(workshop.begin(topic, "draft", PERSON), catch_up)


def start_approved_answer(workshop: Workshop, request_id: int, approver: str, reply: str = "") -> RunningJob:
    return workshop.in_background(_approve(workshop, request_id, approver, reply), catch_up)


def approve_answer(workshop: Workshop, request_id: int, approver: str) -> None:
    with workshop.doing(_approve(workshop, request_id, approver, "")) as job:
        catch_up(job)


def _approve(workshop: Workshop, request_id: int, approver: str, reply: str) -> RunningJob:
    table, request = workshop.table, waiting_request(workshop.table, request_id)
    if request.kind != "answer" or not (proposal := request.payload):
        raise TableError(tr("Request {id} does not propose an answer.", id=request.id))

    def spend() -> None:
        _refuse_if_outdated(workshop, request)
        Person(table).allow(request.id, reply)
        Requester(table, request.requester).use(request.id, "answer", request.subject)

    author = f"{checked_line(approver, 'name')} / {request.requester}"
    _record(workshop, request.topic, {proposal["id"]: proposal["answer"]}, author, spend)
    job = workshop.begin(request.topic, "draft", PERSON)
    job.audience.append(request.requester)
    return job


def _refuse_if_outdated(workshop: Workshop, request: Authorization) -> None:
    shown, backlog = request.payload or {}, plan_of(draft_of(workshop.table, request.topic)).backlog
    if proposal_of(backlog, shown["id"], shown["answer"]) != shown:
        raise TableError(
            tr(
                "{id} has changed, or has been answered, since this was proposed. Refuse the request, "
                "and answer under Questions.",
                id=shown["id"],
            )
        )


def _record(
    workshop: Workshop,
    topic: str,
    texts: Mapping[str, str],
    author: str,
    first: Callable[[], None] = lambda: None,
) -> None:
    with workshop.doing(workshop.begin(topic, "edit", PERSON)) as job:
        # This refuses a stale draft, where the answers could never be published.
        draft = compared(job, draft_of(job.table, job.topic))
        backlog = with_answers_heard(job, draft)
        today = datetime.fromtimestamp(job.table.now(), UTC).date().isoformat()
        subjects = Subjects(backlog)
        decisions = [subjects.decision(id_, text, author, today) for id_, text in texts.items()]
        with job.saving():
            first()
            keep(job, with_backlog(draft, with_decisions(backlog, [*backlog.decisions, *decisions])))
            for decision in decisions:
                Person(job.table).call_squad(job.topic, f"{decision.subject}: {decision.signed}")
