"""The application: a screen on which to choose the work, and one on which to follow it."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from backlog_squad.core.errors import SquadError
from backlog_squad.core.messages import translatable
from backlog_squad.flows.files import find_flow
from backlog_squad.flows.menu import offers
from backlog_squad.tui.launch import Given, Launch, Result
from backlog_squad.tui.run_screen import RunScreen
from backlog_squad.tui.start_screen import StartScreen
from backlog_squad.wiring import Setup


class SquadApp(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", translatable("Quit"), priority=True)]

    def __init__(
        self,
        setup: Setup,
        *,
        spec: str = "",
        flow: str | None = None,
        local: bool = False,
        given: Given | None = None,
    ) -> None:
        super().__init__()
        if spec and flow:
            # A council's flow is refused here, or the spec would start with a flow that nobody named.
            find_flow(setup, flow, "backlog")
        self.result: Result | Exception | None = None
        """Of the last run that started."""
        self._start = StartScreen(setup, offers(setup, flow), spec, local, given or Given())
        self._run: RunScreen | None = None
        self._is_leaving = False

    def on_mount(self) -> None:
        self.push_screen(self._start)

    def on_start_screen_chosen(self, message: StartScreen.Chosen) -> None:
        if not self._run:
            self._begin(message.launch)

    def on_run_screen_ended(self, message: RunScreen.Ended) -> None:
        self._run, outcome = None, message.outcome
        if isinstance(outcome, SquadError):
            self.pop_screen()
            self._start.show_problem(str(outcome))
        else:
            self.result = outcome
        # Our own bugs are raised outside Textual, whose tracebacks print variables, and so keys.
        if self._is_leaving or isinstance(self.result, Exception):
            self.exit()

    async def action_quit(self) -> None:
        """A run is stopped first, so that its history and the exit status say how it ended."""
        self._is_leaving = True
        if self._run:
            self._run.stop()
        else:
            self.exit()

    def _begin(self, launch: Launch) -> None:
        self._run = RunScreen(launch)
        self.push_screen(self._run)
