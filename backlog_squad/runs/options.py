"""What a user asks of a run."""

from collections.abc import Callable
from dataclasses import dataclass, field

from backlog_squad.backlog.backlog import TaskMode
from backlog_squad.context.background import Background
from backlog_squad.context.repository import Repository
from backlog_squad.core.spec import Spec
from backlog_squad.flows.checkpoints import Checkpoint
from backlog_squad.formats.board import Placement
from backlog_squad.formats.flow import BacklogFlow
from backlog_squad.sync.limits import refuse_long_requirements
from backlog_squad.sync.placing import refuse_unknown_sections


@dataclass(frozen=True)
class Options:
    spec: Spec
    name: str | None = None
    background: Background = field(default_factory=Background)
    repository: Repository | None = None
    placement: Placement = field(default_factory=Placement)
    language: str | None = None
    """A code from `language_code`."""
    stack: str | None = None
    tasks: TaskMode | None = None
    """None leaves a backlog as it is, so that a colleague who omits it changes nothing."""
    adopt: bool = False
    local: bool = False
    flow: BacklogFlow = field(default_factory=BacklogFlow)
    max_requests: int | None = None
    max_obsolete: float | None = None
    """A percentage of the live Stories."""
    strict: bool = False
    """Errors that remain get a new repair, and leave the run incomplete."""
    checkpoint: Checkpoint | None = None
    confirm: Callable[[str], bool] | None = None
    """Asks a person before a drastic change. None where there is nobody to ask."""

    def __post_init__(self) -> None:
        refuse_long_requirements(self.spec.requirements)
        refuse_unknown_sections(self.placement, self.spec)

    @property
    def backlog_name(self) -> str:
        return self.name or self.spec.title
