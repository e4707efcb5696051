"""What a run tells whoever is listening: the console, the history, a page.

A listener may be called from any thread.
"""

from collections.abc import Callable
from dataclasses import dataclass

from backlog_squad.backlog.item import Item


@dataclass(frozen=True)
class Notice:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class StepStarted:
    step: str
    """One of the four stages, or the name of a flow's own step."""
    agent: str


@dataclass(frozen=True)
class StepFinished:
    step: str
    text: str = ""
    """The step's answer in Markdown, when it is text and not items."""


@dataclass(frozen=True)
class Waiting:
    reason: str
    """Completes "Waiting 12 s: ..."."""
    seconds: float


@dataclass(frozen=True)
class Output:
    """Part of an answer, as it arrives."""

    step: str
    text: str


@dataclass(frozen=True)
class ModelCalled:
    """One request to a model, whether or not it succeeded."""

    step: str
    agent: str
    model: str
    prompt: str
    output: str
    seconds: float
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""


@dataclass(frozen=True)
class ItemsDrafted:
    step: str
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Repairing:
    """Work is going back to an agent."""

    step: str
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Written:
    """Progress of the writes to the board."""

    done: int
    total: int


Event = (
    Notice | StepStarted | StepFinished | Waiting | Output | ModelCalled | ItemsDrafted | Repairing | Written
)
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller that wants no progress."""
