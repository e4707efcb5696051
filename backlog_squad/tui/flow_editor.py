"""`flow edit --editor tui`: the flow's JSON, checked as it is typed."""

from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label, Static, TextArea

from backlog_squad.backlog.item import Stage
from backlog_squad.core.errors import SquadError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.flows.editing import FlowFile
from backlog_squad.formats.flow import BacklogFlow, Flow
from backlog_squad.tui.keys import Keys
from backlog_squad.tui.text import plain

_ROLE = translatable("Role: model, base_url, instructions.")
_BACKLOG_STEP = translatable("Step: name, type (critique, consolidate, review), after, role, instructions.")
_COUNCIL_STEP = translatable("Step: name, role, instructions, sees.")


class FlowEditor(App[bool]):
    """Ends with whether the file was saved."""

    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", translatable("Save")),
        Binding("ctrl+q", "quit", translatable("Quit"), priority=True),
    ]

    def __init__(self, file: FlowFile) -> None:
        super().__init__()
        self._file = file
        self._may_lose = file.text

    def compose(self) -> ComposeResult:
        yield Label(plain(str(self._file.path)), id="title")
        yield TextArea(self._file.text, show_line_numbers=True)
        yield Static(id="verdict")
        yield Keys()

    def on_mount(self) -> None:
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        try:
            self._tell(_described(self._file.check(self.query_one(TextArea).text)), is_problem=False)
        except SquadError as error:
            self._tell(str(error))

    def action_save(self) -> None:
        try:
            self._file.save(self.query_one(TextArea).text)
        except SquadError as error:
            self._tell(tr("Not saved: {error}", error=error))
        else:
            self.exit(True)

    async def action_quit(self) -> None:
        if (text := self.query_one(TextArea).text) in (self._may_lose, self._file.text):
            self.exit(False)
        else:
            self._may_lose = text
            self._tell(tr("There are changes. Ctrl+S saves them, and Ctrl+Q again leaves without them."))

    def _tell(self, text: str, *, is_problem: bool = True) -> None:
        verdict = self.query_one("#verdict", Static)
        verdict.update(plain(text))
        verdict.set_class(is_problem, "problem")


def _described(flow: Flow) -> str:
    if isinstance(flow, BacklogFlow):
        return tr(
            "Valid. Stages: {stage}.\n{role}\n{backlog_step}",
            stage=", ".join(Stage),
            role=tr(_ROLE),
            backlog_step=tr(_BACKLOG_STEP),
        )
    return tr(
        "Valid: {names}\n{role} {council_step}",
        names=" > ".join(step.name for step in flow.steps),
        role=tr(_ROLE),
        council_step=tr(_COUNCIL_STEP),
    )
