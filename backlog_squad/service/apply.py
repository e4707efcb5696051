"""`apply`: writes a plan file."""

from pathlib import Path

from backlog_squad.backlog.assignment import gaps
from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.formats.plan import PLAN_VERSION, Plan, decisions_fingerprint
from backlog_squad.formats.result import RunResult
from backlog_squad.formats.versioned import FormatError, load_versioned
from backlog_squad.intake.encoding import decoded
from backlog_squad.runs.frame import Run, execute, open_board
from backlog_squad.runs.plans import changed_specs, load_plan, refuse_if_stale, validate_plan
from backlog_squad.runs.rewording import with_rewordings
from backlog_squad.runs.warnings import check_obsolete_limit, drastic_changes
from backlog_squad.sync.placing import beside_the_features, probe_areas
from backlog_squad.wiring import Context

PLAN_SIZE_LIMIT = 100 * 2**20


def read_plan(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            content = file.read(PLAN_SIZE_LIMIT + 1)
        if len(content) > PLAN_SIZE_LIMIT:
            raise FormatError(
                tr("is larger than {plan_size_limit} MB", plan_size_limit=PLAN_SIZE_LIMIT // 2**20)
            )
        if (text := decoded(content)) is None:
            raise FormatError(tr("is not text. Save it as UTF-8"))
        plan = load_versioned(Plan, text, PLAN_VERSION)
        if plan.decided != decisions_fingerprint(plan.backlog):
            raise FormatError(tr('has an edit under "decisions". Use `answer`, and make the plan again'))
        return with_rewordings(plan)
    except OSError as error:
        raise UsageError(
            tr("Cannot read the plan {path}: {why}.", path=path, why=os_reason(error))
        ) from error
    except FormatError as error:
        raise UsageError(tr("The plan {path} {error}.", path=path, error=error)) from error


def apply_plan(
    context: Context,
    plan: Plan,
    *,
    local: bool = False,
    folder: Path | None = None,
    max_obsolete: float | None = None,
    strict: bool = False,
) -> RunResult:
    """Write exactly this plan, or nothing. It needs no model. `folder` is where its file is."""

    def work(run: Run) -> None:
        resuming = load_plan(run, plan)
        if not resuming and not run.seen.record:
            run.site.pause(tr("another run's items may not show in a query yet"))
            resuming = load_plan(run, plan)
        publisher = run.publisher(plan.placement, plan.fingerprint())
        if not resuming:
            refuse_if_stale(run, plan, publisher)
            check_obsolete_limit(run.backlog, run.seen, max_obsolete)
            for warning in drastic_changes(run.backlog, run.seen):
                run.warn(warning)
        if folder and (changed := changed_specs(plan, folder)):
            run.warn(
                tr(
                    "{changed} has changed since this plan was made. Run the spec to catch up.",
                    changed=tr_list(changed),
                )
            )
        if publisher.creates():
            probe_areas(run.site.board, beside_the_features(plan.placement, run.backlog, run.seen))
        run.problems += gaps(run.backlog)
        run.publish(publisher)

    with open_board(context, local) as board:
        validate_plan(plan, board)
        return execute(context, board, "apply", plan.backlog.name, work, strict=strict)
