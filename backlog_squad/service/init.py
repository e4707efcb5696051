"""What `init` needs to know of the board."""

from backlog_squad.core.errors import SquadError, UsageError
from backlog_squad.core.spec import Spec
from backlog_squad.formats.board import Placement, Places
from backlog_squad.runs.frame import LOCAL_BOARD, open_board
from backlog_squad.sync.identity import name_for
from backlog_squad.sync.placing import probe_areas
from backlog_squad.wiring import Context


def board_places(context: Context, *, local: bool) -> Places:
    with open_board(context, local) as board:
        return board.places()


def suggested_name(context: Context, spec: Spec, *, local: bool) -> str:
    with open_board(context, local) as board:
        return name_for(spec, board)


def try_placement(context: Context, placement: Placement, *, local: bool) -> str:
    """Raises for a value that is wrong for everyone. Gives a warning where the cause may be this machine's:
    an account that may not write, or a local board that lacks the team's Epic."""
    with open_board(context, local) as board:
        try:
            probe_areas(board, placement)
        except SquadError as error:
            if isinstance(error, UsageError) and board.address != LOCAL_BOARD:
                raise
            return str(error)
    return ""
