"""Plans: reading one, applying it, and changing it by hand or by an agent before it is applied."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from backlog_squad.backlog.assignment import Revision, gaps
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.backlog.tidy import tidy
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import listed, shorten
from backlog_squad.drafting.job import Job
from backlog_squad.formats.plan import PLAN_VERSION, Plan, misplaced_edits, mistakes
from backlog_squad.formats.result import RunResult
from backlog_squad.formats.versioned import FormatError, load_versioned
from backlog_squad.intake.encoding import decoded
from backlog_squad.runs.frame import LOCAL_BOARD, Run, execute, open_board
from backlog_squad.runs.options import Options
from backlog_squad.runs.rewording import with_rewordings
from backlog_squad.service.run import Planned, crew_for, preview, run_squad
from backlog_squad.sync.compare import adopt, state_fingerprint
from backlog_squad.sync.publish import Publisher, publishable
from backlog_squad.sync.survey import Survey, survey
from backlog_squad.wiring import Context

PLAN_SIZE_LIMIT = 100 * 2**20
_PLAN_AGAIN = "Nothing was written. Make the plan again."


def read_plan(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            content = file.read(PLAN_SIZE_LIMIT + 1)
        if len(content) > PLAN_SIZE_LIMIT:
            raise FormatError(f"is larger than {PLAN_SIZE_LIMIT // 2**20} MB")
        if (text := decoded(content)) is None:
            raise FormatError("is not text. Save it as UTF-8")
        return with_rewordings(load_versioned(Plan, text, PLAN_VERSION))
    except OSError as error:
        raise UsageError(f"Cannot read the plan {path}: {error.strerror}.") from error
    except FormatError as error:
        raise UsageError(f"The plan {path} {error}.") from error


def apply_plan(context: Context, plan: Plan, *, local: bool = False) -> RunResult:
    """Write exactly this plan, or nothing. It needs no model."""

    def work(run: Run) -> None:
        resuming = _load(run, plan)
        if not resuming and not run.seen.record:
            run.site.pause("another run's items may not show in a query yet")
            resuming = _load(run, plan)
        publisher = run.publisher(plan.placement, plan.fingerprint())
        if not resuming:
            _refuse_if_items_changed(run, plan, publisher)
        if publisher.creates():
            run.site.board.probe(plan.placement)
        run.problems += gaps(run.backlog)
        run.publish(publisher)

    with open_board(context, local) as board:
        _validate(plan, board)
        return execute(context, board, "apply", plan.backlog.name, work)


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
        _load(run, plan)
        if options:
            crew = crew_for(run.context, options, run.site.board)
            crew.check(AGENT.values())
            if any(crew.is_outline(AGENT[revision.stage]) for revision in revisions):
                raise UsageError("A revision needs a language model. Set GEMINI_API_KEY or LLM_MODEL.")
            run_squad(run, options, crew, Draft(run.backlog), [_Requests(revisions)])
            run.backlog = publishable(run.backlog, run.seen)
        run.problems += gaps(run.backlog)
        plans.append(preview(run, run.publisher(plan.placement)))

    with open_board(context, local) as board:
        _validate(plan, board)
        result = execute(context, board, "plan", plan.backlog.name, work, preview=True)
    return Planned(result, plans[0] if plans else None)


def _validate(plan: Plan, board: Board) -> None:
    if plan.board != board.address:
        remedy = "Pass --local" if plan.board == LOCAL_BOARD else "Set AZURE_ORG and AZURE_PROJECT to match"
        raise UsageError(
            f"This plan is meant for {shorten(plan.board, 200)}, and the configured board is "
            f"{board.address}. {remedy}, or make the plan again."
        )
    if found := misplaced_edits(plan) + mistakes(plan.backlog, plan.seen):
        more = [f"and {len(found) - 20} more"] if found[20:] else []
        raise UsageError("\n- ".join(["The plan cannot be applied:", *found[:20], *more]))


def _load(run: Run, plan: Plan) -> bool:
    """Put the plan's backlog in the run. Gives whether the board has already begun to receive it."""
    layout = run.site.board.layout()
    run.seen = seen = survey(run.site)
    resuming = bool(seen.record and seen.record.plan == plan.fingerprint())
    if not resuming and seen.base != plan.base:
        raise UsageError(f"This plan is stale: another run has changed the backlog since. {_PLAN_AGAIN}")
    run.backlog = publishable(adopt(tidy(_with_dropped(plan.backlog, seen)), seen, layout), seen)
    return resuming


def _with_dropped(backlog: Backlog, seen: Survey) -> Backlog:
    """A published item that was taken out of the plan becomes obsolete. It is never forgotten."""
    planned = backlog.by_key()
    recorded = seen.record.backlog.items if seen.record else ()
    published = [item for item in recorded if item.key in seen.ids]
    if retyped := [item.key for item in published if planned.get(item.key, item).type is not item.type]:
        raise UsageError(f"The plan changes the type of {listed(retyped)}, which is fixed once published.")
    dropped = (
        item.but(status="obsolete") if item.status == "active" else item
        for item in recorded
        if item.key not in planned
    )
    return backlog.but(items=(*backlog.items, *dropped), awaiting=())


def _refuse_if_items_changed(run: Run, plan: Plan, publisher: Publisher) -> None:
    """Only the items that the plan writes make it stale, or the deletion of a parent of theirs."""
    items = run.backlog.by_key()
    changes = [*plan.changes, *(step.change for step in publisher.preview.values())]
    concerned = {change.key for change in changes if change.action != "unchanged"} & items.keys()
    now = {key: state_fingerprint(item) for key, item in run.seen.items.items()}
    changed = {key for key in concerned if now.get(key) != plan.seen.get(key)}
    changed |= {key for key in concerned if items[key].standing == "deleted"}
    if changed:
        titles = listed([f'"{shorten(items[key].title, 40)}"' for key in sorted(changed)], 5)
        raise UsageError(f"This plan is stale: {titles} changed on the board since. {_PLAN_AGAIN}")
