"""What `--check` found: the one value behind its Markdown, its JSON and its exit status."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.decision import Decision
from backlog_squad.backlog.impact import ItemEffect, RequirementEdit
from backlog_squad.formats.board import BoardItem
from backlog_squad.formats.marker import Field

Mark = Literal["started", "closed", "edited", "adopted"]


@dataclass(frozen=True)
class Affected:
    change: ItemEffect
    on_board: BoardItem
    marks: Sequence[Mark]

    @property
    def title(self) -> str:
        return self.on_board.values.get(Field.TITLE, "")


@dataclass(frozen=True)
class CheckResult:
    backlog: Backlog
    published: bool
    edits: Sequence[RequirementEdit]
    affected: Sequence[Affected]
    in_doubt: Sequence[Decision]
    """The decisions that this spec would change a requirement under."""
    unfinished: Sequence[str]
    """Where the board falls short of the spec that it last followed, a sentence each."""
    warnings: Sequence[str]
    refusal: str = ""
    """What a run would stop with."""

    @property
    def would_change(self) -> bool:
        return bool(self.edits or self.unfinished)

    def summary(self) -> dict[str, Any]:
        """The public JSON of `--check`."""
        return {
            "backlog": self.backlog.name,
            "published": self.published,
            "would_change": self.would_change,
            "requirements": list(map(_requirement, self.edits)),
            "items": list(map(_item, self.affected)),
            "decisions_in_doubt": [{"subject": each.subject, "text": each.text} for each in self.in_doubt],
            "unfinished": list(self.unfinished),
            "problems": [self.refusal] if self.refusal else [],
            "warnings": list(self.warnings),
        }


def _requirement(edit: RequirementEdit) -> dict[str, Any]:
    return {
        "change": edit.kind,
        "old": {"id": edit.old.id, "text": edit.old.text} if edit.old else None,
        "new": {"id": edit.new.id, "text": edit.new.text} if edit.new else None,
        "parts": [{"part": each.part, "old": each.old, "new": each.new} for each in edit.parts],
    }


def _item(each: Affected) -> dict[str, Any]:
    return {
        "id": each.on_board.id,
        "type": each.change.item.type.value,
        "title": each.title,
        "url": each.on_board.url or None,
        "requirement_ids": [edit.latest.id for edit in each.change.edits],
        "effect": each.change.effect,
        "marks": list(each.marks),
    }
