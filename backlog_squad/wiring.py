"""The parts that `workflow.main` hands to the package, and what one use of them adds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from backlog_squad.boards.board import Board
from backlog_squad.core.clock import Clock
from backlog_squad.core.events import Listener, ignore
from backlog_squad.llm.access import Access
from backlog_squad.llm.names import BUILT_IN, ModelName, parse_model
from backlog_squad.llm.traffic import Limits, Traffic

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

DEFAULT_MODEL = "gemini-3.5-flash-lite"
OUTLINE = ModelName(BUILT_IN, "outline")
"""The rule-based drafter, which can be chosen wherever a model can."""


def model_named(text: str) -> ModelName:
    return parse_model(text, built_in=[OUTLINE.name])


class CreateModel(Protocol):
    def __call__(
        self, models: Sequence[ModelName], traffic: Traffic, *, step: str, agent: str, base_url: str | None
    ) -> "BaseChatModel": ...


@dataclass(frozen=True)
class AuditOptions:
    level: str
    max_bytes: int
    backups: int


@dataclass(frozen=True)
class Setup:
    home: Path
    pipeline: Callable[[Any], None]
    """`workflow.run`. It takes a `drafting.job.Job`, which is built on this module."""
    create_llm: CreateModel
    create_board: Callable[[bool, Clock, Listener], Board]
    """Its first argument is --local."""
    access_for: Callable[[ModelName, str | None], Access]
    """Its second argument is a flow's own address for the model."""
    model: ModelName | None
    """None when there is neither LLM_MODEL nor a Gemini key."""
    fallback: ModelName | None
    second_model: ModelName | None
    limits: Limits
    parallel: int | None
    price: tuple[float, float] | None
    """US dollars for a million input and output tokens of `model`."""
    flow: str | None
    port: int
    log_level: str
    audit: AuditOptions
    passphrase: str | None = field(repr=False)
    scrub: Callable[[str], str]
    """Takes every configured secret out of a text."""
    language: str | None = None
    """BACKLOG_SQUAD_LANG. Without it, the table's page follows the browser."""
    team_flow: Path | None = None
    """The flow that the team file names. It takes the place of ./flow.json."""


@dataclass(frozen=True)
class Context:
    """For one call to the service. Stopping its clock, from any thread, interrupts that call."""

    setup: Setup
    listener: Listener = ignore
    clock: Clock = field(default_factory=Clock)
