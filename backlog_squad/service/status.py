"""`status`: where a backlog stands, from the board alone."""

from dataclasses import replace
from datetime import UTC, datetime

from backlog_squad.backlog.status import status_of
from backlog_squad.core.messages import tr
from backlog_squad.formats.status import StatusResult, cards_of
from backlog_squad.reports.html import render_status
from backlog_squad.runs.frame import reports_folder
from backlog_squad.runs.published import published
from backlog_squad.store.database import write_private
from backlog_squad.store.store import scope_of
from backlog_squad.sync.discussion import hear
from backlog_squad.sync.edits import placed
from backlog_squad.sync.resolving import open_conflicts
from backlog_squad.wiring import Context


def backlog_status(context: Context, *, name: str | None = None, local: bool = False) -> StatusResult:
    """Writes nothing to the board. Its page replaces the last one of this backlog."""
    with published(context, name, local=local) as found:
        heard = hear(found.board, found.seen, found.backlog, quickly=True)
        conflicts = open_conflicts(found.seen, found.board.layout())
    cards = cards_of(heard.backlog, placed(heard.backlog, found.seen))
    result = StatusResult(
        backlog=heard.backlog,
        board=found.board.address,
        date=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        status=status_of(heard.backlog, cards),
        conflicts=[(cards[conflict.key], list(conflict.fields)) for conflict in conflicts],
        warnings=heard.warnings,
    )
    path = reports_folder(context.setup.home) / f"status-{scope_of(result.board, result.backlog.name)}.html"
    try:
        write_private(path, render_status(result).encode(errors="replace"))
    except OSError as error:
        return replace(
            result, warnings=[*result.warnings, tr("The page could not be saved: {error}", error=error)]
        )
    return replace(result, report=str(path))
