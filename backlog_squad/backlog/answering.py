"""Takes people's answers into a backlog, and flags the items that they concern."""

import re
from collections.abc import Iterator, Sequence

from backlog_squad.backlog import lifecycle
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.item import ItemType
from backlog_squad.backlog.questions import with_question_ids
from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import fold, listed, printable, shorten

ANSWER_LIMIT = 4_000

_OPENING = re.compile(
    r"^[ \t>*_]*(?:answer|resposta|respuesta|decision|decis[aã]o|decisión)"
    r"(?: (?:to|on|for|para|sobre|a|à|da|de))?[ \t]+"
    r"([^\n:]{0,60}?\d[^\n:]{0,20}?)[*_ \t]*(?::|\s[-–—]\s)[*_]*",
    re.IGNORECASE | re.MULTILINE,
)


def answers_in(comment: str) -> Iterator[tuple[str, str]]:
    """The id and the text of each answer. One runs from its opening line to the next such line."""
    parts = _OPENING.split(comment)[1:]
    return zip(parts[::2], map(str.strip, parts[1::2]), strict=True)


class Subjects:
    """What an answer may be about: a question or a requirement, however its id is typed."""

    def __init__(self, backlog: Backlog) -> None:
        self._about: dict[str, tuple[str, tuple[str, ...]]] = {
            _loosely(each.id): ("", (each.id,)) for each in backlog.requirements
        }
        self._about |= {_loosely(each.id): (each.id, each.requirement_ids) for each in backlog.questions}
        self._open = [question.id for question in backlog.open_questions()]

    def decision(self, id_: str, text: str, author: str, date: str) -> Decision:
        if not (about := self._about.get(_loosely(id_))):
            still_open = f"Open questions: {listed(self._open)}." if self._open else "No question is open."
            raise UsageError(
                f"{shorten(printable(id_), 40)} is no question or requirement here. {still_open}"
            )
        if not 0 < len(text := " ".join(printable(text).split())) <= ANSWER_LIMIT:
            raise UsageError(f"An answer must have 1 to {ANSWER_LIMIT:,} characters.")
        return Decision(text=text, author=author, date=date, question=about[0], requirement_ids=about[1])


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


def _loosely(id_: str) -> str:
    return re.sub(r"[\s_#\[\]-]", "", fold(id_))
