"""Chooses the models of a run, and sets the squad to work on its draft."""

from collections.abc import Mapping, Sequence

from backlog_squad.backlog.adoption import Candidate
from backlog_squad.backlog.assignment import gaps
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT
from backlog_squad.boards.board import Board
from backlog_squad.context.library import Library
from backlog_squad.core.errors import BadReply, BudgetSpent, ModelUnavailable
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.drafting.crew import Crew
from backlog_squad.drafting.job import Job, Supervisor
from backlog_squad.runs.adopting import (
    with_adopted_features,
)
from backlog_squad.runs.frame import LOCAL_BOARD, Run
from backlog_squad.runs.options import Options
from backlog_squad.sync.placing import areas_of
from backlog_squad.wiring import OUTLINE, Context


def crew_for(context: Context, options: Options, board: Board) -> Crew:
    """With no key, the outline stands in on the local board only: it reaches Azure when asked for."""
    keyless = OUTLINE if board.address == LOCAL_BOARD else None
    return Crew(context, options.flow.roles, keyless=keyless, max_requests=options.max_requests)


def check_models(context: Context, options: Options, board: Board) -> None:
    crew = crew_for(context, options, board)
    crew.check(options.flow.cast())
    if any(map(crew.is_outline, AGENT.values())):
        hint = (
            "" if context.setup.model else (" " + tr("Set GEMINI_API_KEY or LLM_MODEL for the real squad."))
        )
        context.listener(
            Notice(tr("Drafting with the rule-based outline: no language model is used.{hint}", hint=hint))
        )


def run_squad(
    run: Run,
    options: Options,
    crew: Crew,
    draft: Draft,
    supervisors: Sequence[Supervisor],
    candidates: Mapping[int, Candidate] | None = None,
) -> bool:
    """Whether the squad got to its end. It is an error for it to stop before it has drafted anything."""
    context, before = run.context, draft.backlog().content_digest()
    rules = options.flow.rules
    job = Job(
        options.spec,
        draft,
        crew,
        rules.but(judge=rules.judge and not crew.is_outline("jaiminho")),
        options.stack,
        context.listener,
        context.clock,
        supervisors,
        Library(options.background.passages),
        options.repository,
        areas=areas_of(options.placement, draft.head.requirements, draft.head.set_aside),
        candidates=with_adopted_features(draft.backlog(), candidates or {}),
    )
    try:
        context.setup.pipeline(job)
    except (ModelUnavailable, BudgetSpent, BadReply) as error:
        if not run.progressed and draft.backlog().content_digest() == before:
            raise
        run.problems.append(str(error))
        return False
    finally:
        run.backlog = draft.backlog()
        run.progressed |= run.backlog.content_digest() != before
    run.problems += job.difficulties[:5] if gaps(run.backlog) else []
    return True
