"""Following a run: a tab for each step, and the person's say at each checkpoint."""

from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.events import Paste
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Button, Input, Static, TabbedContent, Tabs

from backlog_squad.backlog.item import Stage
from backlog_squad.core import events
from backlog_squad.core.clock import Clock
from backlog_squad.core.errors import Interrupted, SquadError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.drafting.events import ItemsDrafted
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.formats.board import shown_address
from backlog_squad.formats.result import RunResult
from backlog_squad.reports.counts import changes_text
from backlog_squad.tui.keys import Keys
from backlog_squad.tui.launch import Launch, Question, Result
from backlog_squad.tui.step_pane import StepPane
from backlog_squad.tui.text import plain
from backlog_squad.wiring import Context

_TABS: dict[str, str] = {
    Stage.ARCHITECTURE: translatable("note"),
    Stage.FEATURES: translatable("features"),
    Stage.STORIES: translatable("stories"),
    Stage.TASKS: translatable("tasks"),
}
_WARNINGS_SHOWN = 2


class _Correction(Input):
    def on_paste(self, event: Paste) -> None:
        """Runs before Input's own handler, which keeps only the first line."""
        event.text = " ".join(event.text.split())


class RunScreen(Screen[None]):
    """The run has a thread of its own, and reaches the widgets only through messages."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "step(-1)", translatable("Previous"), priority=True),
        Binding("ctrl+n", "step(1)", translatable("Next step"), priority=True),
        Binding("ctrl+y", "copy", translatable("Copy step"), priority=True),
        Binding("escape", "abort", translatable("Abort")),
        Binding("escape", "back", translatable("New run")),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
    ]

    @dataclass
    class Happened(Message, bubble=False):
        event: events.Event | Question

    @dataclass
    class Ended(Message):
        outcome: Result | Exception

    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self._launch = launch
        self._clock = Clock()
        self._decisions: SimpleQueue[Decision] = SimpleQueue()
        self._question: Question | None = None
        self._has_begun = self._has_ended = False
        self._warnings: list[str] = []
        self._panes = {
            step: StepPane(tr(_TABS[step]) if step in _TABS else str(step), number)
            for number, step in enumerate(launch.steps)
        }
        self._result = StepPane(tr("result"), len(launch.steps))
        self._current = self._panes[launch.steps[0]]
        self._current.disabled = False

    def compose(self) -> ComposeResult:
        with TabbedContent():
            yield from self._panes.values()
            yield self._result
        yield Static(id="warnings")
        yield Static(tr("Starting…"), id="status")
        with Vertical(id="checkpoint"):
            yield _Correction(compact=True)
            with Horizontal():
                yield Button(tr("Continue"), id="continue", variant="primary", compact=True)
                yield Button(tr("Send correction"), id="correct", compact=True)
                yield Button(tr("Abort"), id="abort", variant="error", compact=True)
        yield Keys()

    def on_mount(self) -> None:
        self.run_worker(self._run, thread=True)

    def on_unmount(self) -> None:
        self._clock.stop()

    def stop(self) -> None:
        self._clock.stop()
        self._say(tr("Stopping…"))

    def _run(self) -> None:
        def listener(event: events.Event) -> None:
            self.post_message(self.Happened(event))

        outcome: Result | Exception
        try:
            outcome = self._launch.run(Context(self._launch.setup, listener, self._clock), self._ask)
        except Interrupted:
            outcome = SquadError(tr("Stopped before the run began."))
        except Exception as error:
            outcome = error
        self.post_message(self.Ended(outcome))

    def _ask(self, question: Question) -> Decision:
        self.post_message(self.Happened(question))
        while True:
            self._clock.check()
            with suppress(Empty):
                return self._decisions.get(timeout=0.05)

    async def on_run_screen_happened(self, message: Happened) -> None:
        match message.event:
            case events.StepStarted(step, agent):
                self._has_begun = True
                self._open(self._panes[step]).begin()
                self._report(tr("{agent} is working…", agent=agent.title()))
            case events.StepFinished(step, text) if text:
                await self._open(self._panes[step]).show_prose(text)
            case events.Output(step, text):
                self._panes[step].stream(text)
            case ItemsDrafted(step, items):
                self._panes[step].stream("".join(f"{item.type.title()} {item.title}\n" for item in items))
            case events.Repairing() as repairing:
                self._report(repairing.line())
            case events.Waiting(reason, seconds):
                self._report(tr("Waiting {seconds:.0f} s: {reason}", seconds=seconds, reason=reason))
            case events.Notice(text, warning):
                self._report(text.strip())
                # What is said before any step, such as that no model is used, stays for the first checkpoint.
                if warning or not self._has_begun:
                    self._warn(text)
            case events.Written(done, total):
                self._say(tr("Board: {done} of {total} written", done=done, total=total))
            case Question() as question:
                await self._put(question)

    async def on_run_screen_ended(self, message: Ended) -> None:
        self._has_ended, outcome = True, message.outcome
        self._close_checkpoint()
        if isinstance(outcome, Exception):
            return
        pane = self._open(self._result)
        if isinstance(outcome, RunResult):
            pane.show_items(outcome.backlog, Stage.TASKS, _summary(outcome))
        else:
            await pane.show_prose(outcome.answer)
            pane.set_heading(outcome.problem)
        ending = {0: tr("complete"), 3: tr("incomplete"), 130: tr("interrupted")}.get(
            outcome.exit_status, tr("failed")
        )
        self._say(
            tr(
                "Run {run}: {ending}. Requests: {requests}",
                run=outcome.run,
                ending=ending,
                requests=outcome.usage.requests,
            )
        )

    async def _put(self, question: Question) -> None:
        pane = self._open(self._panes[question.step])
        if question.backlog and question.step is Stage.ARCHITECTURE:
            await pane.show_prose(question.backlog.note)
        elif question.backlog:
            pane.show_items(question.backlog, Stage(question.step))
        self._question = question
        onward = tr("Enter writes to the board") if question.writes else tr("Enter continues")
        self._say(tr("Checkpoint: {onward}. ↑ ↓ PgUp PgDn read the work.", onward=onward))
        self.query_one("#continue", Button).label = tr("Write") if question.writes else tr("Continue")
        self.query_one("#checkpoint").display = True
        box = self.query_one(Input)
        box.placeholder = tr("Or type a correction for {agent}", agent=question.agent.title())
        box.focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._decide(Decision.typed(event.value))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        correction = self.query_one(Input).value.strip() if event.button.id == "correct" else ""
        if event.button.id == "correct" and not correction:
            self.query_one(Input).focus()
        else:
            self._decide(Decision(correction, abort=event.button.id == "abort"))

    def _decide(self, decision: Decision) -> None:
        if self._question:
            self._close_checkpoint()
            self._say(tr("Working…"))
            self._warnings, self.query_one("#warnings").display = [], False
            self._decisions.put(decision)

    def _close_checkpoint(self) -> None:
        self._question = None
        self.query_one(Input).clear()
        self.query_one("#checkpoint").display = False
        self.set_focus(None)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != ("abort" if self._has_ended else "back")

    def action_abort(self) -> None:
        if self._question:
            self._decide(Decision(abort=True))
        else:
            self.stop()

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_step(self, direction: int) -> None:
        tabs = self.query_one(Tabs)
        tabs.action_next_tab() if direction > 0 else tabs.action_previous_tab()

    def action_move(self, direction: int) -> None:
        self._visible_pane().move(direction)

    def action_page(self, direction: int) -> None:
        self._visible_pane().scroll_by_page(direction)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._visible_pane().text)
        self.notify(tr("Sent to the terminal's clipboard."), timeout=2)

    def _visible_pane(self) -> StepPane:
        return self.query_one(f"StepPane#{self.query_one(TabbedContent).active}", StepPane)

    def _open(self, pane: StepPane) -> StepPane:
        tabs = self.query_one(TabbedContent)
        tabs.enable_tab(pane.id or "")
        tabs.active, self._current = pane.id or "", pane
        return pane

    def _report(self, line: str) -> None:
        self._say(line)
        self._current.stream(f"{self._launch.setup.scrub(line)}\n")

    def _say(self, line: str) -> None:
        self.query_one("#status", Static).update(plain(self._launch.setup.scrub(line)))

    def _warn(self, line: str) -> None:
        self._warnings = [*(each for each in self._warnings if each != line), line][-_WARNINGS_SHOWN:]
        warnings = self.query_one("#warnings", Static)
        warnings.update(plain(self._launch.setup.scrub("\n".join(self._warnings))))
        warnings.display = True


def _summary(result: RunResult) -> str:
    counts = changes_text(result.counts())
    changes = (
        tr("nothing written; a real run would give {counts}", counts=counts)
        if result.preview and counts
        else counts
    )
    report = [tr("Report: {report}", report=result.report)] if result.report else []
    return "\n".join(
        [*result.problems[:3], f"{shown_address(result.board)}: {changes or tr('nothing written')}", *report]
    )
