"""What `status` found: the one value behind its terminal output, its JSON and its page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.status import BacklogStatus, Card, FeatureStatus, State
from backlog_squad.formats.board import Phase
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import Placed

_STATE_OF: dict[Phase, State] = {"new": "todo", "started": "doing", "done": "done"}


def cards_of(backlog: Backlog, placed: Mapping[str, Placed]) -> dict[str, Card]:
    return {
        item.key: Card(
            at.id, at.url, at.title, _STATE_OF[at.phase], at.estimate, at.parent_key, bool(item.adopted)
        )
        for item in backlog.items
        if (at := placed.get(item.key)) and at.phase != "removed"
    }


@dataclass(frozen=True)
class StatusResult:
    backlog: Backlog
    board: str
    date: str
    status: BacklogStatus
    conflicts: Sequence[tuple[Card, Sequence[Field]]]
    warnings: Sequence[str]
    report: str | None = None

    def summary(self) -> dict[str, Any]:
        """The public JSON of `status`."""
        status = self.status
        cards = (card for each in status.features for card in (each.feature, *each.stories))
        return {
            "backlog": self.backlog.name,
            "requirements": [
                {"id": each.requirement.id, "state": each.state, "stories": [s.id for s in each.stories]}
                for each in status.requirements
            ],
            "questions": [
                {
                    "id": each.question.id,
                    "text": each.question.text,
                    "requirement_ids": list(each.question.requirement_ids),
                    "answer": each.answer.text if each.answer else None,
                }
                for each in status.questions
            ],
            "conflicts": [{"id": card.id, "fields": list(map(str, names))} for card, names in self.conflicts],
            "features": list(map(_feature, status.features)),
            "adopted": [card.id for card in cards if card and card.adopted],
            "decisions_in_doubt": [{"subject": each.subject, "text": each.text} for each in status.in_doubt],
            "warnings": list(self.warnings),
            "report": self.report,
        }


def _feature(each: FeatureStatus) -> dict[str, Any]:
    return {
        "id": each.feature.id if each.feature else None,
        "title": each.feature.title if each.feature else None,
        "stories": [story.id for story in each.stories],
        "points": each.points(),
        "points_done": each.points("done"),
    }
