"""What a run tells whoever is listening: the console, the history, a page.

A listener may be called from any thread.
"""

from collections.abc import Callable
from dataclasses import dataclass

from backlog_squad.core.messages import current_language, tr
from backlog_squad.core.text import shorten


class Event:
    """A listener ignores the kinds that it does not know, so a higher package may add its own."""


@dataclass(frozen=True)
class Notice(Event):
    text: str
    warning: bool = False


@dataclass(frozen=True)
class StepStarted(Event):
    step: str
    """One of the four stages, or the name of a flow's own step."""
    agent: str


@dataclass(frozen=True)
class StepFinished(Event):
    step: str
    text: str = ""
    """The step's answer in Markdown, when it is text and not items."""


@dataclass(frozen=True)
class Waiting(Event):
    reason: str
    """Completes "Waiting 12 s: ..."."""
    seconds: float


@dataclass(frozen=True)
class Output(Event):
    """Part of an answer, as it arrives."""

    step: str
    text: str


@dataclass(frozen=True)
class ModelCalled(Event):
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
class Repairing(Event):
    """Work is going back to an agent."""

    step: str
    reasons: tuple[str, ...]

    def line(self) -> str:
        """The reasons are written for the model, in English, so other languages only count them."""
        sent_back = tr("Sent back to mend ({count})", count=len(self.reasons))
        if current_language() != "en" or not self.reasons:
            return sent_back
        return f"{sent_back}: {shorten(self.reasons[0], 110)}"


@dataclass(frozen=True)
class PagesRead(Event):
    source: str
    done: int
    total: int


@dataclass(frozen=True)
class Written(Event):
    """Progress of the writes to the board."""

    done: int
    total: int


Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller that wants no progress."""
