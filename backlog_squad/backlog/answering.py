"""Takes people's answers into a backlog, and flags the items that they concern."""

from collections.abc import Sequence

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.questions import with_question_ids
from backlog_squad.backlog.replies import Ids
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.text import printable, shorten

ANSWER_LIMIT = 4_000


class Subjects:
    """What an answer may be about: a question or a requirement, however its id is typed."""

    def __init__(self, backlog: Backlog) -> None:
        self._about: dict[str, tuple[str, tuple[str, ...]]] = {
            each.id: ("", (each.id,)) for each in backlog.requirements
        }
        self._about |= {each.id: (each.id, each.requirement_ids) for each in backlog.questions}
        self.ids = Ids(self._about)
        self._open = [question.id for question in backlog.open_questions()]

    def decision(self, id_: str, text: str, author: str, date: str) -> Decision:
        if not (about := self._about.get(self.ids.meant_by(id_) or "")):
            still_open = (
                tr("Open questions: {open}.", open=tr_list(self._open))
                if self._open
                else tr("No question is open.")
            )
            raise UsageError(
                tr(
                    "{id} is no question or requirement here. {still_open}",
                    id=shorten(printable(id_), 40),
                    still_open=still_open,
                )
            )
        question, ids = about
        return Decision(
            text=_one_line(text), author=author, date=date, question=question, requirement_ids=ids
        )


def reworded(decision: Decision, text: str, author: str, date: str) -> Decision:
    """Its comment was edited. It stays with its requirements, whatever their ids are by now."""
    text = _one_line(text)
    return (
        decision if text == decision.text else decision.but(text=text, author=author, date=date, changed={})
    )


def _one_line(text: str) -> str:
    """So that no part of it can pass for the opening of another answer."""
    if not 0 < len(text := " ".join(printable(text).split())) <= ANSWER_LIMIT:
        raise UsageError(
            tr("An answer must have 1 to {answer_limit:,} characters.", answer_limit=ANSWER_LIMIT)
        )
    return text


def with_decisions(backlog: Backlog, decisions: Sequence[Decision]) -> Backlog:
    """The backlog with these in place of its own. A question whose answer was withdrawn is open again."""
    if tuple(decisions) == backlog.decisions:
        return backlog
    after = backlog.but(decisions=tuple(decisions))
    earlier, versions = backlog.versions(), after.versions()
    items = {
        item.key: lifecycle.requirements_changed(item, earlier, versions)
        if item.status == "active" and item.type is not ItemType.TASK
        else item
        for item in backlog.items
    }
    withdrawn = backlog.answers().keys() - after.answers().keys()
    for question in backlog.questions:
        if question.id in withdrawn and (asker := items.get(question.key)):
            items[asker.key] = asker.but(questions=(*asker.questions, question.text))
    return with_question_ids(after.but(items=tuple(items.values())))
