"""Takes back one run."""

from collections.abc import Callable, Sequence

from backlog_squad.core.errors import Aborted, UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import shown_address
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
                raise Aborted(tr("Nothing was undone."))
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
        if run_id:
            missing = tr("This machine's history has no run {id}.", id=shorten(run_id, 40))
        elif name:
            missing = tr(
                'This machine\'s history has no run of "{name}" to undo on {board}.',
                name=shorten(name, 60),
                board=shown_address(board),
            )
        else:
            missing = tr("This machine's history has no run to undo on {board}.", board=shown_address(board))
        advice = tr("Undo needs the data folder that the run used; `history` lists what is in this one.")
        raise UsageError(f"{missing} {advice}")
    if run.board != board:
        remedy = (
            tr("Pass --local.")
            if run.board == LOCAL_BOARD
            else tr("Set AZURE_ORG and AZURE_PROJECT to match.")
        )
        raise UsageError(
            tr(
                "Run {id} wrote to {board}, and the configured board is {other_board}. {remedy}",
                id=run.id,
                board=shown_address(run.board),
                other_board=shown_address(board),
                remedy=remedy,
            )
        )
    if run.command == "undo":
        raise UsageError(tr("An undo cannot be undone. Run the spec again to create the backlog again."))
    if run.undone_by:
        raise UsageError(
            tr(
                "Run {id} was already undone by {other}, so there is nothing to undo.",
                id=run.id,
                other=run.undone_by,
            )
        )
    if not run.wrote:
        raise UsageError(tr("Run {id} wrote nothing, so there is nothing to undo.", id=run.id))
    return run
