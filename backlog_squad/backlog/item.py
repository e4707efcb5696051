"""A backlog item as the squad wrote it: plain text, with no HTML and no board ids."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, Literal

from pydantic import Field, model_validator

from backlog_squad.core.messages import tr
from backlog_squad.core.spec import Requirement, Value

TITLE_LIMIT = 255
"""Azure's limit, in UTF-16 units."""
RENDERING = 2
"""Since 2, a passage is shown by its name and not by its id."""
Standing = Literal["open", "closed", "deleted"]
_RETIRED = frozenset({"revised_for", "spared"})


class ItemType(StrEnum):
    FEATURE = "feature"
    STORY = "story"
    TASK = "task"

    @property
    def label(self) -> str:
        return {"feature": tr("Feature"), "story": tr("Story"), "task": tr("Task")}[self]


PARENT_TYPE = {ItemType.STORY: ItemType.FEATURE, ItemType.TASK: ItemType.STORY}


class Stage(StrEnum):
    ARCHITECTURE = "architecture"
    FEATURES = "features"
    STORIES = "stories"
    TASKS = "tasks"


AGENT = dict(zip(Stage, ("bic", "mimi", "givaldo", "jaiminho"), strict=True))
STAGE_OF = {ItemType.FEATURE: Stage.FEATURES, ItemType.STORY: Stage.STORIES, ItemType.TASK: Stage.TASKS}


Activity = Literal["analysis", "design", "development", "testing", "documentation", "deployment"]
Mismatch = Literal["negation", "boundary", "actor", "condition", "list", "invention", "untested"]


class Objection(Value):
    """Where a model other than its writer finds that a Story departs from a requirement."""

    requirement_id: str
    requirement_says: str
    story_says: str
    why: str = ""

    def __str__(self) -> str:
        sides = tr(
            '{requirement_id} says "{requirement_says}", but the Story says "{story_says}".',
            requirement_id=self.requirement_id,
            requirement_says=self.requirement_says,
            story_says=self.story_says,
        )
        return f"{sides} {self.why}".strip()


class Item(Value):
    key: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,23}$")
    """Opaque and assigned once."""
    type: ItemType
    title: str
    parent_key: str | None = None
    requirement_ids: tuple[str, ...] = ()
    description: str = ""
    """Plain text. Lines that start with "- " are a list, and ``` fences hold code."""
    criteria: str = ""
    """Gherkin scenarios, with no Feature line. The outline puts the requirements' words here."""
    contract: str = ""
    """REST operations or CloudEvents examples; see `checks.contracts`."""
    estimate: float | None = Field(None, gt=0, le=1000)
    """Points on a Story, and hours on a Task."""
    priority: int | None = Field(None, ge=1, le=4)
    depends_on: tuple[str, ...] = ()
    """Story keys or requirement ids; `dependencies` resolves them."""
    assumptions: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    theme: str = ""
    """Which of a Story's Tasks this is."""
    position: int = Field(0, ge=0)
    """The order in which a Story's Tasks were written, for those that have none of the team's themes."""
    files: tuple[str, ...] = ()
    new_files: tuple[str, ...] = ()
    """Paths in the team's repository that a Task changes, and that it adds."""
    activity: Activity | None = None
    done: tuple[str, ...] = ()
    """The team's definition of done, as it was when the Story was written."""
    outline: bool = False
    """Written by rule, not by a language model."""
    reworded: bool = False
    """A person wrote some of it in the draft, so a model does not replace it along with the outline."""
    adopted: int | None = Field(None, ge=1, lt=2**31)
    """The id of a work item that people wrote. It counts as coverage, and we never write in it."""
    adopted_because: str = ""
    rendering: int = 1
    """The way of showing items that was current when it was written, so that an upgrade rewrites none."""

    # Only `lifecycle` changes what follows, apart from the ids in it when a spec is renumbered.
    status: Literal["active", "obsolete", "superseded"] = "active"
    """Obsolete: no longer wanted. Superseded: closed, and other Stories have all its requirements now."""
    standing: Standing = "open"
    """What people did with it. Read from the board at the start of every run."""
    lost: tuple[Requirement, ...] = ()
    """Requirements that its text states and the spec no longer has. If one returns, it is cited again."""
    changed: dict[str, str] = Field(default_factory=dict)
    """By requirement id, the version that its text was written for, where the spec has a later one."""
    missed: dict[str, str] = Field(default_factory=dict)
    """What a closed Story cites and does not deliver. Read from the board, like `standing`."""
    confirmed: tuple[str, ...] = ()
    """Fingerprints of later versions that an agent found a closed Story to deliver as well."""
    rework: str = ""
    """Any other reason why its agent must revise it."""
    needs_check: bool = False
    """Its findings have not had their repair rounds yet."""
    needs_judging: bool = False
    """No other request has held this text against its requirements yet."""
    objections: tuple[Objection, ...] = ()
    needs_tasks: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_retired_keys(cls, stored: Any) -> Any:
        """Files of version 1 have these. What they stood for is now in the record's `delivered`."""
        if isinstance(stored, dict) and not _RETIRED.isdisjoint(stored):
            return {name: value for name, value in stored.items() if name not in _RETIRED}
        return stored

    @property
    def says(self) -> tuple[str, ...]:
        return self.title, self.description, self.criteria, self.contract

    @property
    def covers(self) -> tuple[str, ...]:
        """The requirements that it answers for."""
        if self.status != "active":
            return ()
        return tuple(id_ for id_ in self.requirement_ids if id_ not in self.missed)

    def written_for(self, versions: Mapping[str, str]) -> dict[str, str]:
        """The version of each requirement that its text states. `versions` are the spec's."""
        lost = {gone.id: gone.text for gone in self.lost}
        return lost | {id_: versions[id_] for id_ in self.requirement_ids if id_ in versions} | self.changed

    @property
    def live(self) -> bool:
        """Part of the backlog today."""
        return self.status == "active" and self.standing != "deleted"

    @property
    def editable(self) -> bool:
        return self.status == "active" and self.standing == "open" and not self.adopted

    @property
    def checkable(self) -> bool:
        """The outline only quotes the spec, and people's own items are not ours to judge."""
        return not (self.outline or self.adopted)

    @property
    def placeholder(self) -> bool:
        return self.outline and not self.reworded

    @property
    def outdated(self) -> bool:
        return self.editable and bool(self.changed or self.lost or self.rework)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", errors="replace")) // 2
