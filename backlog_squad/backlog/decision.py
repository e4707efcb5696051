"""What the squad asked, and what people decided."""

from collections.abc import Iterable

from pydantic import Field

from backlog_squad.core.spec import Requirement, Value


class Question(Value):
    id: str
    """Such as Q3. It is never given to another question."""
    text: str
    key: str
    """The item that asked it."""
    requirement_ids: tuple[str, ...]


class Decision(Value):
    """Material like the spec's own words: it is part of the version of its requirements."""

    text: str
    author: str
    date: str
    requirement_ids: tuple[str, ...]
    question: str = ""
    """The id of the question that it answers, if anybody asked."""
    comment: str = ""
    """The ids of the work item and of the comment that say it, as in 4712/90. Empty if made in a draft."""
    comment_version: int = 0
    typed: str = ""
    """The id as the comment has it. After a renumbering, that may be another requirement's."""
    changed: dict[str, str] = Field(default_factory=dict)
    """By requirement id, the version that it was made for, where the spec has a later one."""
    lost: tuple[Requirement, ...] = ()
    """Its requirements that the spec no longer has. If one returns, the decision applies to it again."""

    @property
    def subject(self) -> str:
        return self.question or ", ".join(self.requirement_ids) or ", ".join(gone.id for gone in self.lost)

    @property
    def signed(self) -> str:
        signature = ", ".join(filter(None, [self.author, self.date]))
        return f"{self.text} ({signature})" if signature else self.text

    @property
    def in_doubt(self) -> bool:
        """The spec has changed under it, so a person should look at it again."""
        return bool(self.changed or self.lost)


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """A question's last answer stands. Decisions on a requirement add up, but replace those in doubt."""
    standing: dict[str, list[Decision]] = {}
    for decision in decisions:
        earlier = [] if decision.question else standing.get(decision.subject, [])
        kept = [each for each in earlier if not each.in_doubt and each.text != decision.text]
        standing[decision.subject] = [*(earlier if decision.in_doubt else kept), decision]
    return [decision for each in standing.values() for decision in each]


def decided_on(decisions: Iterable[Decision]) -> dict[str, list[Decision]]:
    """Those in force, by requirement id."""
    found: dict[str, list[Decision]] = {}
    for decision in in_force(decisions):
        for id_ in decision.requirement_ids:
            found.setdefault(id_, []).append(decision)
    return found
