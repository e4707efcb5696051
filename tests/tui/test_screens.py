import asyncio
import json

import pytest
from textual.events import Paste
from textual.widgets import Static, TextArea

from backlog_squad.backlog.item import Stage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import process_speaking
from backlog_squad.flows.editing import FlowFile
from backlog_squad.flows.menu import offers, remember
from backlog_squad.tui.app import SquadApp
from backlog_squad.tui.flow_editor import FlowEditor
from tests.support.gemini import GeminiStandIn
from tests.support.providers import STAND_INS
from tests.support.reviewers import CRITIQUE, Reviewers
from tests.support.squad import Squad, spec_text

MARKUP = "[@click=app.quit]Go[/] [/oops]"


@pytest.fixture
def team():
    return Reviewers()


@pytest.fixture
def model(program, team):
    with GeminiStandIn(team) as stand_in:
        program.settings |= stand_in.env()
        program.write("spec.md", spec_text(2))
        yield stand_in


class User:
    def __init__(self, pilot):
        self.app, self.press, self.click = pilot.app, pilot.press, pilot.click

    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, text):
        for _ in range(300):
            await asyncio.sleep(0.1)
            if text in self.screen():
                return
        pytest.fail(f"{text!r} is not on the screen:\n{self.screen()}")

    async def passes(self, *agents):
        for agent in agents:
            await self.sees(f"correction for {agent}")
            await self.press("enter")


def use(program, script, make=SquadApp, **arguments):
    async def session():
        app = make(program.setup(), **arguments)
        app.animation_level = "none"
        async with app.run_test(size=(80, 24)) as pilot:
            await script(User(pilot))
        return app

    with program.entered():
        return asyncio.run(session())


def test_a_reviewed_run_with_a_correction_and_a_copy(program, model, team):
    async def script(user):
        await user.sees("Board: local board")
        await user.press("enter")
        await user.sees("correction for Bic")
        await user.press("ctrl+n", "ctrl+y")
        assert user.app.clipboard == CRITIQUE
        await user.passes("Bic")
        await user.sees("2 of 2 requirements are in a Feature")
        user.app.post_message(Paste("Fix\n\nthis"))
        await user.sees("Fix this")
        await user.press("enter")
        await user.sees("Revised: Fix this")
        await user.passes("Mimi", "Givaldo")
        await user.sees("Enter writes to the board")
        await user.click("#continue")
        await user.sees("12 created")

    assert use(program, script, spec="spec.md", flow="reviewed").result.exit_status == 0
    assert team.squad.asked(Stage.FEATURES)[-1].groups[0].request == "Fix this"


def test_a_models_brackets_stay_text_and_an_abort_writes_nothing(program, model, team):
    def change(brief, reply, attempt):
        if brief.stage is Stage.ARCHITECTURE:
            return f"{MARKUP}\x1b[2J List<Order>\n\n<!-- unseen -->\n\n| a |\n|---|\n| {MARKUP} |"
        return {"items": [item | {"title": f"{MARKUP} {n}"} for n, item in enumerate(reply["items"])]}

    async def script(user):
        await user.press("ctrl+r")
        await user.sees(f"{MARKUP}[2J List<Order>")
        await user.sees("<!-- unseen -->")
        assert {cell.tooltip for cell in user.app.screen.query("MarkdownTable .cell")} == {None}
        await user.passes("Bic")
        await user.sees("correction for Mimi")
        await user.sees(f"Feature {MARKUP} 0")
        await user.sees(f": {MARKUP} 0")
        await user.press(*"no", "enter")
        await user.sees("local board: nothing written")

    team.squad = Squad(change)
    result = use(program, script, spec="spec.md").result
    assert (result.exit_status, result.placed) == (3, {})


def test_a_dry_run_of_the_outline_says_what_it_is(program):
    async def script(user):
        await user.click("#dry-run")
        await user.sees("rule-based outline")
        await user.sees("correction for Bic")
        await user.press("escape")
        await user.sees("New run")
        await user.press("escape")
        await user.click("#dry-run")
        await user.passes("Bic", "Mimi", "Givaldo", "Jaiminho")
        await user.sees("nothing written; a real run would give")

    result = use(program, script, spec=program.write("spec.md", spec_text(2))).result
    assert (result.exit_status, result.placed) == (0, {})


def test_quitting_stops_a_request_and_records_the_interruption(program, model):
    async def script(user):
        await user.press("ctrl+r")
        await user.sees("Bic is working")
        await user.press("ctrl+q")
        await user.app.workers.wait_for_complete()
        await user.sees("interrupted")

    model.fail_always("hang")
    assert use(program, script, spec="spec.md").result.exit_status == 130
    assert "incomplete" in program("history").out


def test_a_missing_spec_and_an_untrusted_flow_are_explained_on_the_first_screen(program, model):
    async def script(user):
        await user.press("ctrl+r")
        await user.sees("Cannot read [b]gone.md")
        program.write("flow.json", json.dumps(flow | {"roles": {"bic": {"model": "cli:claude"}}}))
        await user.press("ctrl+r")
        await user.sees("claude")

    flow = {"version": 1, "kind": "backlog"}
    program.write("flow.json", json.dumps(flow))
    assert (use(program, script, spec="[b]gone.md").result, model.requests) == (None, [])


def test_a_council_runs_and_its_prompt_and_flow_are_recalled(program, model):
    async def first_time(user):
        await user.press(*"Tea", "ctrl+r")
        await user.passes("Analyst", "Critic", "Analyst")
        await user.sees(": complete")

    async def next_time(user):
        await user.sees("spec: Turns")
        await user.press("x", "ctrl+p")
        await user.sees("Tea")
        await user.press("ctrl+p", "ctrl+n")
        assert user.app.screen.query_one(TextArea).text == "x"

    assert use(program, first_time, flow="spec").result.answer == spec_text(6).strip()
    use(program, next_time)


def test_what_a_program_streamed_before_it_was_cut_off_is_in_its_tab(program, team):
    async def script(user):
        await user.press("x", "ctrl+r")
        await user.sees("cut off")
        await user.press("ctrl+p")
        await user.sees(f"## {MARKUP}")

    team.turn = lambda step, data: f"## {MARKUP}" + " and so on" * 20
    with STAND_INS["cli-claude"](team) as stand_in:
        stand_in.fail_always("max_tokens")
        program.settings |= stand_in.env()
        assert use(program, script, flow="council").result.exit_status == 1


def test_a_remembered_file_is_not_offered_once_it_has_changed(program):
    flow, setup = {"version": 1, "kind": "backlog"}, program.setup()
    program.write("theirs.json", json.dumps(flow))
    with program.entered():
        remember(setup, offers(setup, "theirs.json")[0])
        assert offers(setup, None)[0].choice == str(program.folder / "theirs.json")
        program.write("theirs.json", json.dumps(flow | {"roles": {"bic": {"model": "cli:claude"}}}))
        assert {offer.choice for offer in offers(setup, None)} == {"default", "reviewed", "council", "spec"}


def test_a_spec_is_not_given_another_flow_than_the_one_named(program):
    with pytest.raises(UsageError, match="is a council flow"):
        SquadApp(program.setup(), spec="spec.md", flow="spec")


def test_the_editor_saves_only_a_valid_flow(program):
    async def script(user):
        await user.sees("Valid")
        await user.press("x", "ctrl+s")
        await user.sees("Not saved")
        await user.press("ctrl+q")
        assert "There are changes" in str(user.app.query_one("#verdict", Static).render())
        assert not path.exists()
        await user.press("backspace", "ctrl+s")

    path = program.folder / "flow.json"
    assert use(program, script, lambda setup: FlowEditor(FlowFile(setup, path, "reviewed"))).return_value
    assert program("flow", "show").out == program("flow", "show", "--flow", "reviewed").out


def test_without_a_terminal_it_says_so(program):
    outcome = program("tui")
    assert (outcome.status, "needs a terminal" in outcome.err) == (2, True)


def test_the_screens_and_their_keys_speak_portuguese(program, model):
    async def script(user):
        await user.sees("Quadro: quadro local")
        await user.sees("Os quatro agentes")
        await user.sees("Sair")
        await user.press("enter")
        await user.sees("correção para Bic")
        await user.sees("Abortar")

    with process_speaking("pt"):
        use(program, script, spec="spec.md")
