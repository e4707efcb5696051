"""A backlog item as the squad wrote it: plain text, with no HTML and no board ids."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from backlog_squad.core.spec import Requirement, Value

TITLE_LIMIT = 255
"""Azure's limit, in UTF-16 units."""


class ItemType(StrEnum):
    FEATURE = "feature"
    STORY = "story"
    TASK = "task"


PARENT_TYPE = {ItemType.STORY: ItemType.FEATURE, ItemType.TASK: ItemType.STORY}


class Stage(StrEnum):
    ARCHITECTURE = "architecture"
    FEATURES = "features"
    STORIES = "stories"
    TASKS = "tasks"


AGENT = dict(zip(Stage, ("bic", "mimi", "givaldo", "jaiminho"), strict=True))
STAGE_OF = {ItemType.FEATURE: Stage.FEATURES, ItemType.STORY: Stage.STORIES, ItemType.TASK: Stage.TASKS}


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
    """Points on a Story."""
    priority: int | None = Field(None, ge=1, le=4)
    depends_on: tuple[str, ...] = ()
    """Story keys or requirement ids; `core.dependencies` resolves them."""
    assumptions: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    theme: str = ""
    """Which of a Story's Tasks this is."""
    outline: bool = False
    """Written by rule, not by a language model."""
    reworded: bool = False
    """A person wrote some of it in the draft, so a model does not replace it along with the outline."""

    status: Literal["active", "obsolete", "superseded"] = "active"
    """Obsolete: no longer wanted. Superseded: closed before all of its requirements changed."""
    standing: Literal["open", "closed", "deleted"] = "open"
    """What people did with it. Read from the board at the start of every run."""
    lost: tuple[Requirement, ...] = ()
    """The requirements whose removal made it obsolete. If one returns, so does the item."""
    changed: dict[str, str] = Field(default_factory=dict)
    """Requirement id to its earlier text, for changes that the item does not reflect yet."""
    revised_for: tuple[str, ...] = ()
    """Changed, new or returned requirements that the item reflects, but the board may not have received."""
    spared: bool = False
    """An undo has just left this Story as it was, so the board may hold a later version than this one."""
    rework: str = ""
    """Any other reason why its agent must revise it."""
    needs_check: bool = False
    """Its findings have not had their repair rounds yet."""
    needs_tasks: bool = False

    @property
    def live(self) -> bool:
        """Part of the backlog today."""
        return self.status == "active" and self.standing != "deleted"

    @property
    def editable(self) -> bool:
        return self.status == "active" and self.standing == "open"

    @property
    def placeholder(self) -> bool:
        return self.outline and not self.reworded

    @property
    def outdated(self) -> bool:
        return self.editable and bool(self.changed or self.rework)


def title_length(title: str) -> int:
    return len(title.encode("utf-16-le", errors="replace")) // 2
