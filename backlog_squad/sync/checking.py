"""What `--check` needs to know of the board. It only reads."""

from collections.abc import Iterator, Sequence

from backlog_squad.backlog.assignment import gaps
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.impact import ItemEffect
from backlog_squad.boards.board import Board
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import shorten
from backlog_squad.formats.check import Affected, Mark
from backlog_squad.sync.compare import Comparison
from backlog_squad.sync.edits import Edits
from backlog_squad.sync.render import TEXT
from backlog_squad.sync.survey import Survey


def affected(
    effects: Sequence[ItemEffect], backlog: Backlog, seen: Survey, board: Board
) -> Iterator[Affected]:
    """Those that are on the board, with what people have done to each."""
    edits, keys = Edits(backlog, board.unedited), seen.keys()
    for effect in effects:
        item = effect.item
        if found := seen.items.get(item.key):
            ours = bool(found.marker and not item.adopted)
            marks: dict[Mark, bool] = {
                "started": found.phase == "started",
                "closed": found.closed,
                "edited": ours and bool(edits.among(TEXT, found, item.type, seen, keys)),
                "adopted": bool(item.adopted),
            }
            yield Affected(effect, found, [mark for mark, holds in marks.items() if holds])


def unfinished(backlog: Backlog, seen: Survey, board: Board) -> list[str]:
    """A run records the spec before it writes the items, so one that stopped leaves the board behind."""
    steps = Comparison(backlog, seen, board.layout(), board.unedited).steps(seen, preview=True)
    unwritten = [
        f'"{shorten(step.change.title, 50)}"'
        for step in steps.values()
        if step.change.action in ("create", "obsolete", "adopt") or not set(TEXT).isdisjoint(step.values)
    ]
    return [
        *gaps(backlog),
        *([tr("Not yet written: {unwritten}.", unwritten=tr_list(unwritten, 5))] if unwritten else []),
    ]
