"""A plan: a drafted backlog that a person can review and edit, and the board it is meant for."""

from collections.abc import Iterable

from pydantic import Field

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Value
from backlog_squad.core.text import digest
from backlog_squad.formats.board import Placement
from backlog_squad.formats.result import Change

PLAN_VERSION = 2
"""Version 2 only adds optional keys, so a plan of version 1 is read as it is."""


class SpecFile(Value):
    path: str
    """Relative to the plan file."""
    content: str
    """A fingerprint."""


class Plan(Value):
    version: int
    board: str
    changes: tuple[Change, ...] = ()
    """For the reader. Applying works them out again from `backlog`, so that edits count."""
    placement: Placement = Placement()
    backlog: Backlog
    base: str = ""
    """The content digest of the backlog that was on the board when this was drafted."""
    seen: dict[str, str] = Field(default_factory=dict)
    """Key to a fingerprint of that item as the board had it."""
    listed: dict[str, str] = Field(default_factory=dict)
    """The `listing` of `changes` as they were saved, to tell an edit there from one of `backlog`."""
    drafted: dict[str, str] = Field(default_factory=dict)
    """The `wordings` of a backlog that holds an outline, to tell a person's words from a placeholder."""
    decided: str = ""
    """A fingerprint of the decisions, set in the file. An edit of them there would revise no item."""
    spec_files: tuple[SpecFile, ...] = ()
    """So that `apply` can tell that the spec has changed since."""

    def fingerprint(self) -> str:
        return digest(self.board, self.base, self.placement.model_dump_json(), self.backlog.content_digest())

    def to_json(self) -> str:
        saved = self.but(decided=decisions_fingerprint(self.backlog))
        return saved.model_dump_json(indent=2, exclude_defaults=True) + "\n"


def decisions_fingerprint(backlog: Backlog) -> str:
    decisions = [decision.model_dump_json(exclude_defaults=True) for decision in backlog.decisions]
    return digest(*decisions) if decisions else ""


def listing(changes: Iterable[Change]) -> dict[str, str]:
    return {change.key: f"{change.action} {digest(change.title, length=6)}" for change in changes}


def misplaced_edits(plan: Plan) -> list[str]:
    """Edits made only in `changes`. People meet a title there first, but `apply` reads only `backlog`."""
    if "changes" not in plan.model_fields_set:
        return []
    items, changes = plan.backlog.by_key(), {change.key: change for change in plan.changes}
    now, found = listing(plan.changes), []
    for key, saved in plan.listed.items():
        if not (item := items.get(key)) or now.get(key) == saved:
            continue
        action = saved.partition(" ")[0]
        if key in changes and changes[key].action == action:
            in_vain = changes[key].title != item.title
        else:
            in_vain = (item.status == "obsolete") == (action == "obsolete")
        if in_vain:
            found.append(
                tr('{key}: an edit under "changes" is not written; make it in "backlog.items" too', key=key)
            )
    return found
