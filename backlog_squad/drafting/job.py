"""What the pipeline works on, and the order of things between its steps."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from backlog_squad.backlog.adoption import Candidate
from backlog_squad.backlog.areas import Areas
from backlog_squad.backlog.assignment import Revision, has_work
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.backlog.rules import Rules
from backlog_squad.context.library import Library
from backlog_squad.context.repository import Repository
from backlog_squad.core.clock import Clock
from backlog_squad.core.events import Listener, Repairing, StepFinished, StepStarted
from backlog_squad.core.spec import Spec
from backlog_squad.drafting.crew import Crew

Work = Callable[[Sequence[Revision]], None]
"""One agent's turn: the revisions that it is asked for, then whatever the draft still needs of it."""


class Supervisor(Protocol):
    """Has a say after each stage: a reviewing model, a person, or a request made at the table."""

    def expect(self, job: "Job", stage: Stage) -> None:
        """The stage is about to change the draft."""

    def after(self, job: "Job", stage: Stage) -> Iterator[Sequence[Revision]]:
        """Each yield is carried out before the next. Revisions may be for this stage or earlier ones."""


@dataclass
class Job:
    spec: Spec
    draft: Draft
    crew: Crew
    rules: Rules
    stack: str | None
    listener: Listener
    clock: Clock
    supervisors: Sequence[Supervisor] = ()
    library: Library = field(default_factory=Library)
    """What --context gave."""
    repository: Repository | None = None
    areas: Areas = field(default_factory=dict)
    candidates: Mapping[int, Candidate] = field(default_factory=dict)
    """People's items that may be adopted, by id."""
    difficulties: list[str] = field(default_factory=list)
    """Why an agent left work undone."""
    _steps: dict[Stage, Work] = field(default_factory=dict)

    def step(self, stage: Stage, work: Work) -> None:
        self._steps[stage] = work
        self._perform(stage, ())
        for supervisor in self.supervisors:
            for revisions in supervisor.after(self, stage):
                # A revised Story needs its Tasks looked at, so every later stage so far gets a turn.
                first = min(list(Stage).index(revision.stage) for revision in revisions)
                for again in list(self._steps)[first:]:
                    self._perform(again, [revision for revision in revisions if revision.stage is again])

    def _perform(self, stage: Stage, revisions: Sequence[Revision]) -> None:
        if not revisions and not has_work(self.draft.backlog(), stage, self.rules):
            return
        if stage is next(reversed(self._steps)) and not revisions:
            for supervisor in self.supervisors:
                supervisor.expect(self, stage)
        already_sent_back = self._objected_to()
        self.listener(StepStarted(stage, AGENT[stage]))
        self._steps[stage](revisions)
        self.listener(StepFinished(stage, self.draft.head.note if stage is Stage.ARCHITECTURE else ""))
        if stage is Stage.TASKS and (objected := self._objected_to() - already_sent_back):
            # This ends, since a Story is sent back only for its first objections.
            self.listener(Repairing(Stage.STORIES, tuple(sorted(objected))))
            self._perform(Stage.STORIES, ())
            self._perform(Stage.TASKS, ())

    def _objected_to(self) -> set[str]:
        """Why Jaiminho has sent Stories back to Givaldo."""
        return {story.rework for story in self.draft.backlog().items if story.objections and story.outdated}
