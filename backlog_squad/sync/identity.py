"""Makes sure that a spec and the backlog of its title really belong together."""

from backlog_squad.core.backlog import Backlog, backlog_id
from backlog_squad.core.board import Board
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.core.marker import Marker
from backlog_squad.core.spec import Spec
from backlog_squad.sync.matching import match
from backlog_squad.sync.survey import Survey, fetch_record

_RELATED = 0.5
_NEARLY_EQUAL = 0.7


def related(backlog: Backlog, spec: Spec) -> bool:
    """Half of the smaller one is recognisable in the other, so a spec may grow or shrink freely."""
    return _shared(backlog, spec) >= _RELATED * min(len(backlog.requirements), len(spec.requirements))


def confirm_identity(spec: Spec, seen: Survey, board: Board) -> None:
    """For a backlog named by its spec's title. A name that the user gave is taken at their word."""
    if seen.record:
        published = seen.record.backlog
        if not related(published, spec):
            raise UsageError(
                f'The board already has a backlog called "{published.name}", and this spec looks unrelated '
                "to it. Pass --name with a new name for a separate backlog, "
                f'or --name "{published.name}" to make that one follow this spec.'
            )
        return
    for other in _other_backlogs(board, backlog_id(spec.title)):
        if _shared(other, spec) >= _NEARLY_EQUAL * max(len(other.requirements), len(spec.requirements)):
            raise UsageError(
                f'This spec is nearly the same as that of the backlog "{other.name}". Pass '
                f'--name "{other.name}" to update that one, or --name "{spec.title}" for a separate backlog.'
            )


def _shared(backlog: Backlog, spec: Spec) -> int:
    return len(match(backlog.requirements, spec.requirements, trust_ids=False))


def _other_backlogs(board: Board, own: str) -> list[Backlog]:
    markers = [item.marker for item in board.marked_features() if item.marker and item.marker.backlog != own]
    newest: dict[str, Marker] = {m.backlog: m for m in sorted(markers, key=lambda m: m.generation)}
    backlogs = []
    for marker in newest.values():
        try:
            backlogs.append(fetch_record(board, marker).backlog)
        except BoardError:
            # Another team's damaged backlog must not stop this one. A board that is down stops the next call.
            continue
    return backlogs
