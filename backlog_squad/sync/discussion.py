"""Reads the answers that people left in comments on the board."""

from dataclasses import dataclass

from backlog_squad.backlog.answering import Subjects, answers_in, with_decisions
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.item import ItemType
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.formats.board import Comment
from backlog_squad.sync.survey import Survey


@dataclass(frozen=True)
class Heard:
    backlog: Backlog
    warnings: list[str]
    """About comments that look like an answer and could not be taken."""


def hear(board: Board, seen: Survey, backlog: Backlog, *, quickly: bool = False) -> Heard:
    """An edited comment changes its decision, and a deleted one withdraws it.

    Each discussion is a request, so `quickly` reads only those of items that asked something, and only
    where the number of comments has moved.
    """
    askers = {question.key for question in backlog.questions}
    sources = {decision.comment.partition("/")[0] for decision in backlog.decisions}
    items = {
        item.key: found
        for item in backlog.items
        if item.type is not ItemType.TASK
        and (found := seen.items.get(item.key))
        and found.in_project
        and (found.comments or str(found.id) in sources)
        and not (quickly and (item.key not in askers or found.comments == backlog.discussed.get(item.key)))
    }
    comments = {f"{found.id}/{each.id}": each for found in items.values() for each in board.discussion(found)}
    read = {str(found.id) for found in items.values()}

    def stands(decision: Decision) -> bool:
        if decision.comment.partition("/")[0] not in read:
            return True
        return decision.comment in comments and comments[decision.comment].version == decision.comment_version

    kept = list(filter(stands, backlog.decisions))
    taken = {decision.comment for decision in kept}
    new, warnings = _decisions({at: each for at, each in comments.items() if at not in taken}, backlog)
    counts = backlog.discussed | {key: found.comments for key, found in items.items()}
    return Heard(with_decisions(backlog, [*kept, *new]).but(discussed=counts), warnings)


def _decisions(comments: dict[str, Comment], backlog: Backlog) -> tuple[list[Decision], list[str]]:
    subjects, decisions, warnings = Subjects(backlog), [], []
    for place, comment in sorted(comments.items(), key=lambda entry: (entry[1].date, entry[1].id)):
        for id_, text in answers_in(comment.text):
            try:
                decision = subjects.decision(id_, text, comment.author, comment.date[:10])
                decisions.append(decision.but(comment=place, comment_version=comment.version))
            except UsageError as error:
                warnings.append(
                    f"A comment on #{place.partition('/')[0]} was not taken as an answer. {error}"
                )
    return decisions, warnings
