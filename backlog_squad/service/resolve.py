"""Ends the conflict on one work item."""

from collections.abc import Callable

from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.formats.board import shown_address
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import Change, RunResult
from backlog_squad.runs.frame import Run, execute, open_board
from backlog_squad.sync.resolving import Choice, OpenConflict, Resolution, open_conflicts
from backlog_squad.sync.survey import fetch_record, survey
from backlog_squad.wiring import Context

Choose = Callable[[OpenConflict], Choice]


def resolve_conflict(
    context: Context, item_id: int, choose: Choose, *, name: str | None = None, local: bool = False
) -> RunResult:
    """`choose` is shown both sides, and may raise to leave the conflict open."""

    def work(run: Run) -> None:
        layout = run.site.board.layout()
        run.seen = survey(run.site)
        if run.seen.record:
            run.backlog = run.seen.observed(run.seen.record.backlog)
        if not any(item.id == item_id for item in run.seen.items.values()):
            raise UsageError(
                tr('#{item_id} is not an item of the backlog "{name}".', item_id=item_id, name=run.site.name)
            )
        conflicts = {conflict.item.id: conflict for conflict in open_conflicts(run.seen, layout)}
        if not (conflict := conflicts.get(item_id)):
            others = (
                (" " + tr("These have one: {names}.", names=tr_list([f"#{id_}" for id_ in conflicts])))
                if conflicts
                else ""
            )
            raise UsageError(
                tr(
                    "#{item_id} has no open conflict, so nothing was changed.{others}",
                    item_id=item_id,
                    others=others,
                )
            )
        choice = choose(conflict)
        resolution = Resolution(run.site, run.seen, conflict, choice)
        try:
            resolution.write()
        finally:
            run.progressed = resolution.wrote
        title = run.seen.items[conflict.key].values.get(Field.TITLE, "")
        kept = Change(key=conflict.key, action="unchanged", title=title)
        run.changes = [kept if choice == "keep" else kept.but(action="update", fields=tuple(conflict.fields))]

    with open_board(context, local) as board:
        return execute(context, board, "resolve", name or _backlog_of(board, item_id), work)


def _backlog_of(board: Board, item_id: int) -> str:
    if not (item := board.read([item_id]).get(item_id)):
        raise UsageError(
            tr(
                "There is no work item #{item_id} on {address}.",
                item_id=item_id,
                address=shown_address(board.address),
            )
        )
    if not item.marker:
        raise UsageError(
            tr(
                "#{item_id} has no backlog-squad marker, so it has no conflict with the squad.",
                item_id=item_id,
            )
        )
    # A marker holds only a digest of the name, and the record that an old one points at may be gone.
    markers = [other.marker for other in board.find(item.marker.backlog).values() if other.marker]
    return fetch_record(board, max([item.marker, *markers], key=lambda each: each.generation)).backlog.name
