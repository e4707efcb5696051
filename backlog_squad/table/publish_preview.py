"""What publishing would do, and an agent's request for it. Nothing here writes to the board."""

from collections import Counter

from backlog_squad.backlog.finding import Finding
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.formats.board import Placement
from backlog_squad.formats.result import Change
from backlog_squad.store.topics.drafts import TopicDraft
from backlog_squad.store.topics.records import Authorization
from backlog_squad.table.agent import Agent
from backlog_squad.table.draft_state import compared, draft_of, gaps_of, plan_of, seal_of
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import Workshop
from backlog_squad.table.own_words import refuse_while_undecided


class Adoption(Value):
    """An item of people's that publishing would take in."""

    key: str
    id: int
    requirement_ids: tuple[str, ...]
    reason: str


class Preview(Value):
    seal: str
    """An approval names it, and so approves this and nothing else."""
    backlog: str
    board: str
    placement: Placement
    counts: dict[str, int]
    changes: tuple[Change, ...]
    adoptions: tuple[Adoption, ...]
    gaps: tuple[str, ...]
    errors: tuple[Finding, ...]
    """The checks that fail."""
    outline: bool
    """Some of what would be written came from the rule-based outline."""
    report: str | None


def preview_of(draft: TopicDraft) -> Preview:
    refuse_while_undecided(draft)
    plan = plan_of(draft)
    items = plan.backlog.by_key()
    return Preview(
        seal=seal_of(draft) or "",
        backlog=plan.backlog.name,
        board=plan.board,
        placement=plan.placement,
        counts=dict(Counter(change.action for change in plan.changes)),
        changes=plan.changes,
        adoptions=tuple(
            Adoption(key=i.key, id=i.adopted, requirement_ids=i.requirement_ids, reason=i.adopted_because)
            for i in (items[change.key] for change in plan.changes if change.action == "adopt")
            if i.adopted
        ),
        gaps=gaps_of(draft),
        errors=tuple(finding for finding in draft.findings if finding.kind == "error"),
        outline=any(items[change.key].outline for change in plan.changes),
        report=draft.report,
    )


def preview_publishing(workshop: Workshop, topic: str, asked_by: str) -> Preview:
    """Reads the board. A request to publish that no longer matches it is voided."""
    with workshop.doing(workshop.begin(topic, "compare", asked_by)) as work:
        return preview_of(compared(work, draft_of(work.table, topic)))


def ask_to_publish(workshop: Workshop, agent: Agent, topic: str, reason: str) -> Authorization:
    with workshop.doing(workshop.begin(topic, "compare", agent.name, lambda: agent.join(topic))) as work:
        preview = preview_of(compared(work, draft_of(work.table, topic)))
        if not preview.changes:
            raise TableError(tr("There is nothing to publish: the board already matches the draft."))
        shown = preview.model_dump(include={"backlog", "board", "counts"})
        with work.saving():
            return agent.ask_to_publish(topic, reason, preview.seal, shown)
