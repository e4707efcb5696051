"""`resolve`, as it is typed."""

import os
import pty
import subprocess
import sys
from contextlib import closing

import pytest

from backlog_squad.boards.local import LocalBoard
from tests.support.people import people_at, plain
from tests.support.program import ROOT
from tests.support.squad import spec_text

SPEC = spec_text(3)
THEIRS = "<div>Our own [bold]words\x1b[2J</div><div>on two lines</div>"


@pytest.fixture
def people(program):
    program("run", program.write("spec.md", SPEC))
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        yield people_at(board)


@pytest.fixture
def story(program, people):
    """The id of one in conflict."""
    card = next(card for card in people.items("story") if "[RF02]" in card.description)
    people.edit(card.id, "description", THEIRS)
    assert conflicts(program) == 1
    return card.id


def conflicts(program):
    spec = program.write("spec.md", SPEC.replace("3 hours", "48 hours"))
    return program("run", spec, "--json").json["changes"]["conflicts"]


def test_with_no_flag_and_no_terminal_it_shows_both_texts_and_names_the_flags(program, story):
    shown = program("resolve", f"#{story}")
    assert shown.status == 2 and "--keep" in shown.err and "--replace" in shown.err
    assert "Our own [bold]words[2J\non two lines" in shown.out and "48 hours" in shown.out
    assert conflicts(program) == 1


def test_keep_says_what_it_did_and_a_second_time_finds_nothing(program, people, story):
    kept = program("resolve", story, "--keep")
    assert kept.status == 0 and f"#{story} keeps the person's text" in kept.out
    assert (conflicts(program), people.item(story).description) == (0, THEIRS)
    again = program("resolve", story, "--keep")
    assert again.status == 2 and "no open conflict" in again.err


def test_replace_prints_one_object_and_is_undone_by_its_run(program, people, story):
    done = program("resolve", story, "--replace", "--local", "--json").json
    assert (done["status"], done["id"], done["resolution"]) == ("complete", story, "replace")
    [field] = done["fields"]
    assert field["name"] == "description" and "Our own" in field["theirs"] and "48 hours" in field["ours"]
    assert "48 hours" in plain(people.item(story).description)

    assert program("undo", done["run"], "--yes").status == 0
    assert (conflicts(program), people.item(story).description) == (1, THEIRS)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(("1", "--keep", "--replace"), "not both"), (("RF02", "--keep"), "work item's id"), (("77",), "#77")],
)
def test_bad_usage_exits_2(program, arguments, said):
    refused = program("resolve", *arguments)
    assert refused.status == 2 and said in refused.err


@pytest.mark.parametrize(("typed", "status", "left"), [("what?\nR\n", 0, 0), ("\n", 3, 1)])
def test_at_a_terminal_it_asks_under_two_columns(program, story, typed, status, left):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", 0) as keys, os.fdopen(terminal, "rb") as stdin:
        keys.write(typed.encode())
        asked = subprocess.run(
            [sys.executable, ROOT / "workflow.py", "resolve", str(story)],
            cwd=program.folder,
            env=program.environment(FORCE_COLOR="1", COLUMNS="120"),
            stdin=stdin,
            capture_output=True,
            timeout=180,
        )
    lines = asked.stdout.decode().split(os.linesep)
    assert any("On the board" in line and "The squad's" in line for line in lines)
    assert b"[bold]words[2J" in asked.stdout
    assert (asked.returncode, conflicts(program)) == (status, left)
