"""Azure Pipelines runs `##vso[...]` and obeys `##[...]` anywhere in a line of either stream."""

import io
import json
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.backlog.item import Stage
from backlog_squad.cli.streams import guard_streams
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import ROOT
from tests.support.providers import PROGRAMS
from tests.support.squad import Squad, spec_text

COMMANDS = "##vso[task.complete]x ##[error]y"
RULE = f"The clerk shall see {COMMANDS} on the label."
SPEC = spec_text(2, changes={1: RULE})


def assert_shown_but_harmless(*streams):
    text = "\n".join(streams)
    assert "task.complete" in text
    assert not re.search(r"##(vso)?\[", text, re.IGNORECASE)


@pytest.mark.parametrize(
    "arguments",
    [
        ("requirements", "spec.md"),
        ("run", "spec.md", "--name", "Another"),
        ("run", "spec.md", "--name", "Another", "--dry-run"),
        ("run", "spec.md", "--name", "Another", "--check"),
        ("export", "--format", "csv"),
        ("undo", "--yes"),
        ("run", f"{COMMANDS}.md"),
        ("run", "spec.md", f"--{COMMANDS}"),
    ],
    ids=" ".join,
)
def test_what_a_spec_or_an_argument_says_is_no_command(program, arguments):
    assert program(program.write("spec.md", SPEC)).status == 0
    outcome = program(*arguments)
    assert_shown_but_harmless(outcome.out, outcome.err)


@pytest.mark.parametrize(
    "arguments",
    [("requirements", "spec.md", "--json"), ("run", "spec.md", "--json"), ("export", "--format", "json")],
    ids=" ".join,
)
def test_json_parses_to_the_same_text(program, arguments):
    program(program.write("spec.md", SPEC))
    outcome = program(*arguments)
    assert_shown_but_harmless(outcome.out)
    assert r"\u0023" in outcome.out
    assert COMMANDS in json.dumps(outcome.json)


def test_files_keep_the_text_as_it_is(program):
    program("plan", program.write("spec.md", SPEC), "-o", "plan.json")
    program("export", "--format", "csv", "-o", "out.csv")
    program("export", "--format", "json", "-o", "out.json")
    for name in ("plan.json", "out.csv", "out.json"):
        assert COMMANDS in (program.folder / name).read_text(encoding="utf-8-sig")


def test_what_a_model_or_the_board_says_is_no_command_in_logs_or_history(program):
    def commanding(brief, reply, attempt):
        return f"{reply}\n{COMMANDS}" if brief.stage is Stage.ARCHITECTURE else reply

    with GeminiStandIn(Squad(commanding)) as gemini, AzureStandIn() as azure:
        program.settings |= gemini.env() | azure.env()
        first = program(stdin=spec_text(1), LOG_LEVEL="DEBUG")
        assert_shown_but_harmless(first.err)
        assert_shown_but_harmless(program("history", "show").out)
        people = people_at(azure)
        people.edit(people.items("story")[0].id, "title", COMMANDS)
        changed = spec_text(1, changes={1: "The clerk shall pay in 3 days."})
        assert_shown_but_harmless(program("--name", "Parcel lockers", stdin=changed).out)


def test_an_answer_that_streams_in_pieces_is_no_command(program):
    answer = "." * 16 + "##vso[task.complete]"  # The stand-in sends two halves, so it cuts after ##.
    with PROGRAMS["cli-claude"](lambda *_: answer) as claude:
        outcome = program("council", "An idea", **claude.env())
    assert outcome.status == 0, outcome.err
    assert_shown_but_harmless(outcome.out)
    assert_shown_but_harmless(outcome.err)


def test_a_traceback_is_no_command():
    crash = (
        "import sys; from backlog_squad.cli.app import start\n"
        "def wire(): raise RuntimeError(sys.argv[1])\n"
        "start(wire, ['history'])"
    )
    ended = subprocess.run([sys.executable, "-c", crash, COMMANDS], cwd=ROOT, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, True)
    assert_shown_but_harmless(ended.stderr)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["#", "##", "vso", "VSO[", "[", "##vso[", "##[", "\\", "é"])).map("".join),
    st.lists(st.integers(1, 7)),
)
def test_however_the_writes_are_cut_no_command_comes_out_and_no_text_is_lost(text, sizes):
    out, rest = io.TextIOWrapper(io.BytesIO()), json.dumps(text, ensure_ascii=False)
    with redirect_stdout(out), redirect_stderr(io.StringIO()):
        guard_streams()
        for size in [*sizes, len(rest)]:
            print(rest[:size], end="", flush=True)
            rest = rest[size:]
    written = out.buffer.getvalue().decode()
    assert not re.search(r"##(vso)?\[", written, re.IGNORECASE)
    assert json.loads(written) == text
