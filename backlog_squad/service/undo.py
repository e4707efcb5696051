"""Takes back one run."""

from collections.abc import Callable, Sequence

from backlog_squad.core.errors import Aborted, UsageError
from backlog_squad.core.text import shorten
from backlog_squad.formats.result import Change, RunResult
from backlog_squad.runs.frame import LOCAL_BOARD, Run, execute, open_board, open_store
from backlog_squad.store import runs
from backlog_squad.sync.survey import survey
from backlog_squad.sync.undo import Undo
from backlog_squad.wiring import Context

Confirm = Callable[[runs.PastRun, Sequence[Change]], bool]


def undo_run(
    context: Context, run_id: str | None, confirm: Confirm, *, local: bool = False, name: str | None = None
) -> RunResult:
    def work(run: Run) -> None:
        run.site.board.layout()
        run.seen = survey(run.site)
        undo = Undo(run.site, run.seen, target.id)
        try:
            expected = undo.preview()
            if not confirm(target, expected):
                raise Aborted("Nothing was undone.")
            undo.run(expected)
        finally:
            run.progressed = undo.writer.wrote
            run.changes = undo.changes.values()
            if run.seen.record:
                backlog = run.seen.observed(run.seen.record.backlog)
                left = tuple(item for item in backlog.items if item.key in run.seen.ids)
                run.backlog = backlog.but(items=left).in_spec_order()
        run.problems += undo.problems
        if not run.problems:
            run.store.runs.mark_undone(target.id, run.id)

    with open_board(context, local) as board:
        with open_store(context) as store:
            target = _target(store.runs, run_id, board.address, name)
        return execute(context, board, "undo", target.name, work)


def _target(history: runs.Runs, run_id: str | None, board: str, name: str | None) -> runs.PastRun:
    run = history.get(run_id) if run_id else history.last_to_undo(board, name)
    if not run:
        which = f' of "{shorten(name, 60)}"' if name else ""
        missing = f"no run {shorten(run_id, 40)}" if run_id else f"no run{which} to undo on {board}"
        raise UsageError(
            f"This machine's history has {missing}. Undo needs the data folder that the run used; "
            "`history` lists what is in this one."
        )
    if run.board != board:
        remedy = "Pass --local." if run.board == LOCAL_BOARD else "Set AZURE_ORG and AZURE_PROJECT to match."
        raise UsageError(f"Run {run.id} wrote to {run.board}, and the configured board is {board}. {remedy}")
    if run.command == "undo":
        raise UsageError("An undo cannot be undone. Run the spec again to create the backlog again.")
    if run.undone_by or not run.wrote:
        cause = f"was already undone by {run.undone_by}" if run.undone_by else "wrote nothing"
        raise UsageError(f"Run {run.id} {cause}, so there is nothing to undo.")
    return run
