"""A backlog as the board has it, for the commands that need no spec and leave no history."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import shorten
from backlog_squad.formats.board import shown_address
from backlog_squad.runs.frame import open_board, open_store
from backlog_squad.store.store import scope_of
from backlog_squad.sync.identity import backlogs_on
from backlog_squad.sync.site import Site
from backlog_squad.sync.survey import Survey, survey
from backlog_squad.wiring import Context


@dataclass(frozen=True)
class Published:
    board: Board
    seen: Survey
    backlog: Backlog
    """With what people have done to each item."""


@contextmanager
def published(context: Context, name: str | None, *, local: bool = False) -> Iterator[Published]:
    """With no name, the board's only backlog."""
    with open_board(context, local) as board:
        name = name or _the_only_one(board)
        seen = look_at(context, board, name)
        if not seen.record:
            raise UsageError(
                tr(
                    '{address} has no backlog called "{name}". {choices}',
                    address=shown_address(board.address),
                    name=shorten(name, 80),
                    choices=_choices(board),
                )
            )
        yield Published(board, seen, seen.observed(seen.record.backlog))


def look_at(context: Context, board: Board, name: str) -> Survey:
    """The survey has no record if the board has no such backlog."""
    board.layout()
    scope = scope_of(board.address, name)
    with open_store(context) as store, store.exclusive(scope, name):
        return survey(Site(name, board, store.journal(scope, ""), context.clock, context.listener))


def _the_only_one(board: Board) -> str:
    names = [backlog.name for backlog in backlogs_on(board)]
    if len(names) != 1:
        raise UsageError(_choices(board))
    return names[0]


def _choices(board: Board) -> str:
    names = sorted(f'"{backlog.name}"' for backlog in backlogs_on(board))
    return (
        tr("Pass --name with one of {names}.", names=tr_list(names))
        if names
        else tr("No backlog was found on this board. Run a spec first, or pass its --name.")
    )
