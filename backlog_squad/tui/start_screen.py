"""Choosing a flow, and the spec or the prompt to give it."""

import asyncio
import os
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Button, Input, Label, Select, Static, TextArea

from backlog_squad.core.errors import SquadError, UsageError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable, shorten
from backlog_squad.flows.menu import Offer, remember
from backlog_squad.formats.board import shown_address
from backlog_squad.runs.frame import open_board
from backlog_squad.service.council import earlier_prompts
from backlog_squad.tui.keys import Keys
from backlog_squad.tui.launch import Given, Launch, backlog_launch, council_launch
from backlog_squad.tui.text import plain
from backlog_squad.wiring import Context, Setup


class StartScreen(Screen[None]):
    # With priority, a key would overtake the characters typed just before it.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "start", translatable("Start")),
        Binding("ctrl+p", "recall(1)", translatable("Earlier prompt")),
        Binding("ctrl+n", "recall(-1)", translatable("Later prompt")),
    ]

    @dataclass
    class Chosen(Message):
        launch: Launch

    def __init__(self, setup: Setup, offers: list[Offer], spec: str, local: bool, given: Given) -> None:
        super().__init__()
        self._setup = setup
        self._offers = offers
        self._offer = next(offer for offer in offers if offer.kind == "backlog") if spec else offers[0]
        self._spec = spec
        self._local = local
        self._given = given
        self._forget_recall()

    def compose(self) -> ComposeResult:
        yield Label("backlog-squad", id="title")
        yield Label(tr("Flow"))
        options = [(plain(shorten(offer.label, 70)), offer) for offer in self._offers]
        yield Select(options, value=self._offer, allow_blank=False)
        with Vertical(id="backlog"):
            yield Label(tr("Spec"))
            hint = self._given.team_backlog or tr("The path of a Markdown, text, Word, PDF or HTML file")
            yield Input(self._spec, placeholder=printable(hint))
            yield Static(plain(self._board()), id="board")
        with Vertical(id="council"):
            yield Label(tr("Prompt"))
            yield TextArea(placeholder=tr("What should the council work on?"))
        yield Static(id="problem")
        with Horizontal(id="buttons"):
            yield Button(tr("Start"), variant="primary", compact=True)
            yield Button(tr("Dry run"), id="dry-run", compact=True)
        yield Keys()

    def on_select_changed(self, event: Select.Changed) -> None:
        if isinstance(event.value, Offer):
            self._offer = event.value
        for kind in ("backlog", "council"):
            self.query_one(f"#{kind}").display = kind == self._offer.kind
        self.query_one("#dry-run").display = self._offer.kind == "backlog"
        self.query_one("Input" if self._offer.kind == "backlog" else "TextArea").focus()
        self.show_problem("")
        self.refresh_bindings()

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_start(dry_run=event.button.id == "dry-run")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "recall" or self._offer.kind == "council"

    def show_problem(self, text: str) -> None:
        self.query_one("#problem", Static).update(plain(self._setup.scrub(text)))

    def action_start(self, dry_run: bool = False) -> None:
        try:
            launch = self._chosen_launch(dry_run)
        except SquadError as error:
            self.show_problem(str(error))
            return
        self.show_problem("")
        remember(self._setup, self._offer)
        self._forget_recall()
        self.post_message(self.Chosen(launch))

    async def action_recall(self, direction: int) -> None:
        """Position 0 is what the user was typing, which going back does not lose."""
        prompt = self.query_one(TextArea)
        self._prompts[self._position] = prompt.text
        if self._position + direction == len(self._prompts):
            try:
                while earlier := await asyncio.to_thread(next, self._history, ""):
                    if earlier not in self._prompts:
                        self._prompts.append(earlier)
                        break
            except SquadError as error:
                self.show_problem(str(error))
        if 0 <= self._position + direction < len(self._prompts):
            self._position += direction
            prompt.text = self._prompts[self._position]
        elif direction > 0:
            self.notify(tr("The history has no earlier prompt."))

    def _forget_recall(self) -> None:
        self._history = earlier_prompts(Context(self._setup))
        self._prompts, self._position = [""], 0

    def _chosen_launch(self, dry_run: bool) -> Launch:
        if self._offer.kind == "council":
            return council_launch(self._setup, self._offer.choice, self.query_one(TextArea).text)
        # A file that is dropped on a terminal arrives in quotes.
        typed = self.query_one(Input).value.strip().strip("'\"")
        if typed == "-" or not (typed or self._given.team_backlog):
            raise UsageError(tr("Type the path of a spec."))
        spec = os.path.expanduser(typed)  # noqa: PTH111 - Path.expanduser raises on an unknown ~user
        read = partial(self._given.options, spec)
        return backlog_launch(self._setup, self._offer.choice, read, local=self._local, dry_run=dry_run)

    def _board(self) -> str:
        try:
            with open_board(Context(self._setup), self._local) as board:
                return tr("Board: {address}", address=shown_address(board.address))
        except SquadError as error:
            return str(error)
