"""Reading and keeping a topic's draft. Saving it refuses any request to publish an older version."""

from backlog_squad.backlog.assignment import gaps
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Item
from backlog_squad.checks.findings import findings_of
from backlog_squad.core.errors import Interrupted, SquadError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import digest
from backlog_squad.formats.plan import Plan
from backlog_squad.formats.result import RunResult
from backlog_squad.runs.frame import INTERRUPTED, LOCAL_BOARD
from backlog_squad.service.plan import Planned, refresh_plan
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.table.errors import NotFound
from backlog_squad.table.jobs import RunningJob
from backlog_squad.table.squad import SquadMember
from backlog_squad.table.table import Table


def draft_of(table: Table, topic: str) -> TopicDraft:
    if draft := table.store.drafts.find(name := table.existing(topic)):
        return draft
    raise NotFound(tr("#{name} has no spec yet. Give it one, and the squad will draft a backlog.", name=name))


def plan_of(draft: TopicDraft) -> Plan:
    if draft.plan:
        return draft.plan
    raise NotFound(tr("The spec has not been drafted yet. Draft it first."))


def is_local(draft: TopicDraft) -> bool:
    """A plan that was drafted for the local board stays there, even once Azure is configured."""
    return plan_of(draft).board == LOCAL_BOARD


def gaps_of(draft: TopicDraft) -> tuple[str, ...]:
    behind = tr(
        "The draft is older than the topic's spec ({source}) or its options. Draft it again.",
        source=draft.source,
    )
    return (*([behind] if draft.behind else []), *gaps(plan_of(draft).backlog))


def is_on_board(draft: TopicDraft) -> bool:
    """Whether its backlog has been published, in whole or in part, from here or from anywhere."""
    return bool(draft.plan and (draft.plan.base or draft.publishing))


def seal_of(draft: TopicDraft) -> str | None:
    """A fingerprint of what would be written: the plan, its changes, and those items on the board."""
    if not (plan := draft.plan) or not draft.compared:
        return None
    changes = (change.model_dump_json() + plan.seen.get(change.key, "") for change in plan.changes)
    return digest(plan.fingerprint(), *changes, length=32)


def stamp_of(item: Item) -> str:
    """Comes back with an edit, so that one made from an older view of the item overwrites nothing."""
    return digest(item.model_dump_json())


def keep(job: RunningJob, draft: TopicDraft, why: str = "") -> None:
    with job.saving():
        job.table.store.drafts.save(job.topic, draft)
        SquadMember(job.table).void_publishing(
            job.topic, seal_of(draft), why or tr("The draft has changed since it was asked.")
        )


def with_plan(draft: TopicDraft, planned: Planned) -> TopicDraft:
    """The draft that holds this new plan. Raises what kept the plan from being made."""
    result = planned.result
    if not planned.plan:
        raise failure(result)
    return draft.but(
        plan=planned.plan,
        findings=result.findings,
        placed=result.placed,
        report=result.report,
        compared=True,
        publishing=False,
        half_published=draft.half_published and _is_partly_written(planned.plan),
    )


def with_backlog(draft: TopicDraft, backlog: Backlog) -> TopicDraft:
    """The draft after a change that a person made, which the board has yet to be compared with."""
    plan = plan_of(draft).but(backlog=backlog)
    findings = tuple(findings_of(backlog, backlog.language))
    return draft.but(plan=plan, findings=findings, edited=True, compared=False)


def _is_partly_written(plan: Plan) -> bool:
    return bool(plan.base and plan.changes)


def failure(result: RunResult) -> BaseException:
    return Interrupted() if result.exit_status == INTERRUPTED else SquadError("\n".join(result.problems))


def compared(job: RunningJob, draft: TopicDraft) -> TopicDraft:
    """The draft, set against the board as it is now, and kept."""
    draft = with_plan(draft, refresh_plan(job.context, plan_of(draft), local=is_local(draft)))
    keep(job, draft, tr("The board has changed since it was asked."))
    return draft


def ready_to_change(job: RunningJob) -> TopicDraft:
    """After an interrupted publication, read the board first: an edit would change the plan's
    fingerprint, by which the items that were already written are recognised."""
    draft = draft_of(job.table, job.topic)
    return compared(job, draft) if draft.publishing else draft
