"""A person's say after each stage: continue, send a correction to the same agent, or abort."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from backlog_squad.backlog.assignment import Revision
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.core.errors import Aborted
from backlog_squad.core.events import Notice
from backlog_squad.core.messages import tr
from backlog_squad.core.text import fold, printable
from backlog_squad.drafting.job import Job
from backlog_squad.formats.flow import CHECKPOINT

__all__ = ["CHECKPOINT", "Checkpoint", "CheckpointSupervisor", "Decision"]

_YES = ("", "continue", "yes", "y", "ok", "continuar", "sim", "s")
_NO = ("abort", "no", "n", "quit", "q", "abortar", "nao", "sair")


@dataclass(frozen=True)
class Decision:
    """With neither field, continue."""

    correction: str = ""
    abort: bool = False

    @classmethod
    def typed(cls, text: str) -> "Decision":
        """A bare yes or no continues or aborts. Any other text is a correction for the agent."""
        text = printable(text).strip()
        word = fold(text).rstrip(".!")
        return cls(abort=True) if word in _NO else cls("" if word in _YES else text)


Checkpoint = Callable[[Stage, Backlog], Decision]


class CheckpointSupervisor:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    def expect(self, job: Job, stage: Stage) -> None:
        if CHECKPOINT not in job.draft.head.awaiting:
            job.draft.put(awaiting=(*job.draft.head.awaiting, CHECKPOINT))

    def after(self, job: Job, stage: Stage) -> Iterator[Sequence[Revision]]:
        self.expect(job, stage)
        while (decision := self._checkpoint(stage, job.draft.backlog())) != Decision():
            if decision.abort:
                raise Aborted(
                    tr("Stopped at a checkpoint, with nothing written. The same command continues.")
                )
            if job.crew.is_outline(AGENT[stage]):
                job.listener(
                    Notice(tr("The outline cannot take a correction: that needs a model."), warning=True)
                )
            else:
                known = len(job.difficulties)
                yield [Revision(stage, decision.correction)]
                for difficulty in job.difficulties[known:][:1]:
                    job.listener(
                        Notice(
                            tr("The correction was not made in full. {difficulty}", difficulty=difficulty),
                            warning=True,
                        )
                    )
        if stage is Stage.TASKS:
            job.draft.put(awaiting=tuple(name for name in job.draft.head.awaiting if name != CHECKPOINT))
