"""The person's yes. Only a front end that a person operates may import this module."""

from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from backlog_squad.core.errors import SquadError
from backlog_squad.core.messages import tr
from backlog_squad.formats.result import RunResult
from backlog_squad.reports.counts import changes_text
from backlog_squad.runs.frame import INTERRUPTED, NOT_PUBLISHED
from backlog_squad.service.apply import apply_plan
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.store.topics.records import Attachment, Authorization
from backlog_squad.table.draft_state import (
    compared,
    draft_of,
    failure,
    gaps_of,
    is_local,
    keep,
    plan_of,
    seal_of,
)
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import RunningJob, Workshop
from backlog_squad.table.limits import MAX_FILE
from backlog_squad.table.names import PERSON
from backlog_squad.table.news import already_decided
from backlog_squad.table.own_words import refuse_while_undecided
from backlog_squad.table.person import Person
from backlog_squad.table.publish_preview import Preview, preview_publishing
from backlog_squad.table.requester import Requester
from backlog_squad.table.table import Table


def waiting_request(table: Table, request_id: int) -> Authorization:
    request = table.authorization(request_id)
    if request.state != "pending":
        raise TableError(f"{already_decided(request)} {request.answer}".strip())
    return request


def allow(table: Table, request_id: int, answer: str = "") -> Authorization:
    """For the requests that their agent then acts on. The other kinds are carried out by their approval."""
    kind = waiting_request(table, request_id).kind
    if kind == "publish":
        raise TableError(tr("A request to publish is approved from its plan. Review the plan first."))
    if kind == "answer":
        raise TableError(tr("A proposed answer is approved with your name, which the decision then carries."))
    return Person(table).allow(request_id, answer)


def preview_request(workshop: Workshop, request_id: int) -> Preview:
    """What an agent asks to publish, if the board has not moved since."""
    preview = preview_publishing(workshop, waiting_request(workshop.table, request_id).topic, PERSON)
    waiting_request(workshop.table, request_id)
    return preview


def start_publishing(
    workshop: Workshop, topic: str, seal: str, request_id: int | None = None, answer: str = ""
) -> RunningJob:
    job = _approve(workshop, topic, seal, request_id, answer)
    return workshop.in_background(job, lambda job: _write(job, seal))


def publish(workshop: Workshop, topic: str, seal: str, request_id: int | None = None) -> RunResult:
    with workshop.doing(_approve(workshop, topic, seal, request_id, "")) as job:
        return _write(job, seal)


def _approve(workshop: Workshop, topic: str, seal: str, request_id: int | None, answer: str) -> RunningJob:
    """`request_id` is the request that the person was answering, which must still be waiting.

    Also grants, and spends, every agent's request for this same plan.
    """
    table, person = workshop.table, Person(workshop.table)
    askers: list[str] = []

    def first() -> None:
        if request_id is not None:
            waiting_request(table, request_id)
        draft = draft_of(table, topic)
        refuse_while_undecided(draft)
        if seal != seal_of(draft):
            raise TableError(
                tr("The plan has changed since you saw it, so nothing was written. Review it again.")
            )
        person.call_squad(topic, tr("Publish this plan to {board}.", board=_board_name(draft)))
        for request in table.pending(topic):
            if request.kind == "publish" and request.subject == seal:
                person.allow(request.id, answer if request.id == request_id else "")
                Requester(table, request.requester).use(request.id, "publish", seal)
                askers.append(request.requester)

    job = workshop.begin(topic, "publish", PERSON, first)
    job.audience += askers
    return job


def _write(job: RunningJob, seal: str) -> RunResult:
    before = compared(job, draft_of(job.table, job.topic))
    if seal != seal_of(before):
        raise TableError(
            tr("The board has changed since you saw the plan, so nothing was written. Review it again.")
        )
    draft = before.but(publishing=True, half_published=True, compared=False)
    keep(job, draft)
    result = apply_plan(job.context, plan_of(draft), local=is_local(draft))
    if result.status == "failed":
        keep(job, draft.but(half_published=before.half_published))
    if result.status == "failed" or result.exit_status == INTERRUPTED:
        raise failure(result)
    _announce(job, draft, result)
    # If the board cannot be read just now, whatever next touches the draft compares it.
    with suppress(SquadError):
        compared(job, draft_of(job.table, job.topic))
    return result


def _announce(job: RunningJob, draft: TopicDraft, result: RunResult) -> None:
    # Only the table knows that the draft is older than its spec.
    problems = dict.fromkeys([*result.problems, *(gaps_of(draft) if draft.behind else ())])
    done = changes_text(result.counts() | {"unchanged": 0}) or tr("nothing was changed")
    text = (
        tr("Published, but incomplete, to {board}: {done}.", board=_board_name(draft), done=done)
        if problems
        else tr("Published to {board}: {done}.", board=_board_name(draft), done=done)
    )
    news = {"run": result.run, "status": "incomplete" if problems else "complete"}
    with _copy_of_report(job, result) as report, job.saving():
        draft = draft.but(
            placed=result.placed,
            edited=draft.edited and bool(problems),
            half_published=tr(NOT_PUBLISHED) in problems,
            published_report=report,
        )
        keep(job, draft)
        lines = [text, *(each for each in problems if each != tr(NOT_PUBLISHED))]
        if result.counts()["conflicts"]:
            lines.append(
                tr("A conflict leaves the board's text as it is. Choose between the two under Status.")
            )
        job.say(lines, "published", news, file=report)


def _board_name(draft: TopicDraft) -> str:
    return tr("local board") if is_local(draft) else plan_of(draft).board


def _copy_of_report(job: RunningJob, result: RunResult) -> AbstractContextManager[Attachment | None]:
    """The data folder keeps only the latest reports, and each comparison with the board adds one."""
    if not result.report or (path := Path(result.report)).stat().st_size > MAX_FILE:
        return nullcontext()
    return job.table.files.adding(f"report-{result.run}.html", path.read_bytes())
