"""`answer`: leaves the comment that a person could have typed, so that the board remembers it."""

from dataclasses import dataclass

from backlog_squad.backlog.answering import Subjects
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.formats.board import BoardItem
from backlog_squad.runs.published import Published, published
from backlog_squad.sync.phrases import phrase
from backlog_squad.wiring import Context


@dataclass(frozen=True)
class Answered:
    decision: Decision
    item: BoardItem
    """Where the comment is."""


def answer(
    context: Context, id_: str, text: str, *, name: str | None = None, local: bool = False
) -> Answered:
    with published(context, name, local=local) as found:
        decision = Subjects(found.backlog).decision(id_, text, author="", date="")
        item = _place_for(decision, found)
        opening = phrase("answer" if decision.question else "decision", found.backlog.language)
        found.board.comment(item, f"{opening} {decision.subject}: {decision.text}")
    return Answered(decision, item)


def _place_for(decision: Decision, found: Published) -> BoardItem:
    """The item that asked, else a Story of the requirement, else its Feature."""
    asker = next((each.key for each in found.backlog.questions if each.id == decision.question), "")
    citing = (
        item.key
        for kind in (ItemType.STORY, ItemType.FEATURE)
        for item in found.backlog.live(kind)
        if not set(decision.requirement_ids).isdisjoint(item.requirement_ids)
    )
    for key in (asker, *citing):
        if (item := found.seen.items.get(key)) and item.in_project:
            return item
    raise UsageError(
        tr("No item on the board is about {subject}. Run the spec first.", subject=decision.subject)
    )
