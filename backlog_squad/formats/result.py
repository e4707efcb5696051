"""How a run ended: the one value behind the console summary, the JSON and the report."""

from collections import Counter
from typing import Any, Literal

import pydantic

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.finding import Finding
from backlog_squad.core.spec import Value
from backlog_squad.formats.board import Phase
from backlog_squad.formats.marker import Field

Action = Literal[
    "create", "update", "unchanged", "conflict", "obsolete", "remove", "spare", "adopt", "release"
]
Status = Literal["complete", "incomplete", "failed"]

_COUNTED: dict[Action, str] = {
    "create": "created",
    "update": "updated",
    "unchanged": "unchanged",
    "conflict": "conflicts",
    "obsolete": "obsolete",
    "remove": "removed",
    "adopt": "adopted",
}


class Change(Value):
    """What happened to one item or, in a preview, what would."""

    key: str
    action: Action
    title: str
    fields: tuple[Field, ...] = ()
    """The fields written."""
    conflicts: tuple[Field, ...] = ()
    """The fields left as a person wrote them."""
    reason: str = ""


class Placed(Value):
    """An item as the board has it, which may not be how we wrote it."""

    id: int
    url: str
    title: str
    parent_key: str | None
    """None for a Feature, and for an item that a person moved out of this backlog's tree."""
    state: str = ""
    phase: Phase = "new"
    estimate: float = 0
    edited: dict[Field, str] = pydantic.Field(default_factory=dict)
    """The description, criteria, estimate and priority as the board has them, where a person changed them."""


class Usage(Value):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """US dollars, when every model's price is known."""


class Testing(Value):
    """Every requirement is in one of these, by its id."""

    tested: tuple[str, ...] = ()
    """A scenario or a line of a checklist names it, and no error concerns it."""
    in_doubt: tuple[str, ...] = ()
    """One names it, but the checks find an error."""
    untested: tuple[str, ...] = ()


class RunResult(Value):
    run: str
    command: str
    status: Status
    exit_status: int
    board: str
    preview: bool = False
    """Nothing was written, and `changes` is what would be."""
    backlog: Backlog
    placed: dict[str, Placed] = pydantic.Field(default_factory=dict)
    """By key, for the items that are on the board."""
    changes: tuple[Change, ...] = ()
    findings: tuple[Finding, ...] = ()
    testing: Testing | None = None
    """None when the run did not get as far as the checks."""
    problems: tuple[str, ...] = ()
    """Why the run is not complete."""
    warnings: tuple[str, ...] = ()
    """What a person should hear, although it is no fault."""
    models: tuple[str, ...] = ()
    usage: Usage = Usage()
    usage_by_agent: dict[str, Usage] = pydantic.Field(default_factory=dict)
    report: str | None = None

    def counts(self) -> dict[str, int]:
        actions = Counter(change.action for change in self.changes)
        actions["update"] += actions["release"]
        return {name: actions[action] for action, name in _COUNTED.items()}

    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.kind == "error"]

    def summary(self) -> dict[str, Any]:
        """The public JSON of `run`, `plan`, `apply` and `undo`."""
        items = []
        for item in self.backlog.items:
            placed = self.placed.get(item.key)
            if placed or item.live:
                items.append(
                    {
                        "key": item.key,
                        "id": placed.id if placed else None,
                        "type": item.type.value,
                        "title": (placed or item).title,
                        "parent_key": (placed or item).parent_key,
                        "requirement_ids": list(item.requirement_ids),
                        "url": placed.url if placed else None,
                        "obsolete": item.status == "obsolete",
                    }
                    | ({"adopted": True} if item.adopted else {})
                )
        coverage = self.backlog.coverage()
        return {
            "status": self.status,
            "run": self.run,
            "backlog": self.backlog.name,
            "changes": self.counts(),
            "items": items,
            "coverage": {"total": coverage.total, "covered": coverage.covered, "missing": coverage.missing},
            "testing": self.testing and self.testing.model_dump(),
            "usage": self.usage.model_dump(),
            "report": self.report,
            "set_aside_by_agent": [{"id": id_, "reason": why} for id_, why in self.backlog.dismissed.items()],
            "reclaimed_by_agent": [{"id": id_, "reason": why} for id_, why in self.backlog.reclaimed.items()],
            "problems": self.problems,
            "warnings": self.warnings,
            "findings": [finding.model_dump(mode="json") for finding in self.findings],
        }
