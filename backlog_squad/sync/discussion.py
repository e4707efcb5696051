"""Reads the answers that people left in comments on the board."""

from dataclasses import dataclass

from backlog_squad.backlog.answering import Subjects, reworded, with_decisions
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.replies import answers_in, named_without_a_colon
from backlog_squad.backlog.versions import same_version
from backlog_squad.boards.board import Board
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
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
        if (item.type is not ItemType.TASK or item.key in askers)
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


def overtaken(board: Board, seen: Survey, draft: Backlog) -> list[str]:
    """The subjects of the answers that this draft has not heard, where it changes their requirements.

    Once the draft is written, nothing would show which words and ids those answers were given for.
    """
    if not seen.record:
        return []
    shown, drafted = seen.record.backlog, {each.id: each.text for each in draft.requirements}
    changed = {r.id for r in shown.requirements if not same_version(r.text, drafted.get(r.id, ""))}
    heard = {(decision.comment, decision.comment_version) for decision in draft.decisions}
    return [
        decision.subject
        for decision in (hear(board, seen, shown).backlog.decisions if changed else ())
        if decision.comment
        and (decision.comment, decision.comment_version) not in heard
        and changed.intersection(decision.requirement_ids)
    ]


def _decisions(comments: dict[str, Comment], backlog: Backlog) -> tuple[list[Decision], list[str]]:
    subjects, decisions, warnings = Subjects(backlog), [], []
    earlier = {(decision.comment, decision.typed): decision for decision in backlog.decisions}
    for place, comment in sorted(comments.items(), key=lambda entry: (entry[1].date, entry[1].id)):
        not_taken = tr("A comment on #{place} was not taken as an answer.", place=place.partition("/")[0])
        answers = answers_in(comment.text, subjects.ids)
        for id_ in [] if answers else named_without_a_colon(comment.text, subjects.ids):
            warnings.append(
                tr("{not_taken} If it is one, put a colon after {id}.", not_taken=not_taken, id=id_)
            )
        for id_, text in answers:
            said = (text, comment.author, comment.date[:10])
            try:
                before = earlier.get((place, id_))
                decision = reworded(before, *said) if before else subjects.decision(id_, *said)
                decisions.append(decision.but(comment=place, comment_version=comment.version, typed=id_))
            except UsageError as error:
                warnings.append(f"{not_taken} {error}")
    return decisions, warnings
