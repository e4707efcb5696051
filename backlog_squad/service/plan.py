"""`plan`: what publishing would do, for a spec or for a plan that is being refined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from backlog_squad.backlog.assignment import Revision, gaps
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.backlog.publishing import publishable
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.drafting.job import Job
from backlog_squad.formats.plan import PLAN_VERSION, Plan, listing
from backlog_squad.formats.result import RunResult
from backlog_squad.runs.drafting import prepare
from backlog_squad.runs.frame import Run, execute, open_board
from backlog_squad.runs.options import Options
from backlog_squad.runs.plans import load_plan, spec_files, validate_plan
from backlog_squad.runs.rewording import wordings
from backlog_squad.runs.squad import check_models, crew_for, run_squad
from backlog_squad.sync.compare import state_fingerprint
from backlog_squad.sync.publish import Publisher, twin_problems
from backlog_squad.wiring import Context


@dataclass(frozen=True)
class Planned:
    result: RunResult
    plan: Plan | None
    """None when there is nothing that may be applied."""


def plan_spec(context: Context, options: Options) -> Planned:
    plans: list[Plan] = []

    def work(run: Run) -> None:
        if publisher := prepare(run, options):
            plans.append(preview(run, publisher))

    with open_board(context, options.local) as board:
        check_models(context, options, board)
        result = execute(
            context, board, "plan", options.backlog_name, work, preview=True, strict=options.strict
        )
    return Planned(result, plans[0] if plans else None)


def save_plan(plan: Plan, path: Path, specs: Sequence[Path]) -> None:
    plan = plan.but(spec_files=spec_files(specs, path.parent))
    path.write_text(plan.to_json(), encoding="utf-8")


def preview(run: Run, publisher: Publisher) -> Plan:
    run.changes = [step.change for step in publisher.preview.values()]
    changes = tuple(change for change in run.changes if change.action != "unchanged")
    run.problems += twin_problems(run.seen.twins) + publisher.beyond_limits()
    return Plan(
        version=PLAN_VERSION,
        board=run.site.board.address,
        changes=changes,
        placement=publisher.placement,
        backlog=run.backlog,
        base=run.seen.base,
        seen={key: state_fingerprint(item) for key, item in run.seen.items.items()},
        listed=listing(changes),
        drafted=wordings(run.backlog),
    )


def refresh_plan(context: Context, plan: Plan, *, local: bool = False) -> Planned:
    """An edited plan, checked again and compared with the board as it is now."""
    return _replan(context, plan, local, None, ())


def revise_plan(context: Context, plan: Plan, options: Options, revisions: Sequence[Revision]) -> Planned:
    """The plan after its agents have made these revisions, and any that follow from them."""
    return _replan(context, plan, options.local, options, revisions)


class _Requests:
    def __init__(self, revisions: Sequence[Revision]) -> None:
        self._revisions = revisions

    def expect(self, job: Job, stage: Stage) -> None:
        """A request is carried out at once, so there is nothing to remember."""

    def after(self, job: Job, stage: Stage) -> Iterator[Sequence[Revision]]:
        if due := [revision for revision in self._revisions if revision.stage is stage]:
            yield due


def _replan(
    context: Context, plan: Plan, local: bool, options: Options | None, revisions: Sequence[Revision]
) -> Planned:
    plans: list[Plan] = []

    def work(run: Run) -> None:
        load_plan(run, plan)
        if options:
            crew = crew_for(run.context, options, run.site.board)
            crew.check(AGENT.values())
            if any(crew.is_outline(AGENT[revision.stage]) for revision in revisions):
                raise UsageError(tr("A revision needs a language model. Set GEMINI_API_KEY or LLM_MODEL."))
            run_squad(run, options, crew, Draft(run.backlog), [_Requests(revisions)])
            run.backlog = publishable(run.backlog, run.seen.ids)
        run.problems += gaps(run.backlog)
        plans.append(preview(run, run.publisher(plan.placement)))

    with open_board(context, local) as board:
        validate_plan(plan, board)
        result = execute(context, board, "plan", plan.backlog.name, work, preview=True)
    return Planned(result, plans[0] if plans else None)
