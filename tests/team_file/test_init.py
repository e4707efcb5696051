"""`init`, from flags and at a terminal."""

import os
import subprocess
import sys
import tomllib

import pytest

from tests.support.people import people_at
from tests.support.program import ROOT
from tests.support.squad import spec_text
from tests.support.team import team_on

SPEC = "specs/refunds.md"


def backlogs(program):
    return tomllib.loads((program.folder / "backlog-squad.toml").read_text(encoding="utf-8"))["backlog"]


def at_a_terminal(program, *answers):
    """Gives the exit status, and what was on the screen."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, ROOT / "workflow.py", "init"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, cwd=program.folder, env=program.environment(), **streams) as process:
        # Ctrl-D ends a question that the test did not expect.
        os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode() + b"\x04")
        process.wait(60)
    os.write(terminal, b"\0")
    screen = b""
    while not screen.endswith(b"\0"):
        screen += os.read(keyboard, 10_000)
    os.close(terminal), os.close(keyboard)
    return process.returncode, screen.decode()


def test_flags_become_keys_and_a_bare_command_then_works(program, repository):
    flags = ["--area", "Shop\\Payments", "--max-obsolete", "30", "--strict", "--role", "Glossary=context"]
    assert program("init", program.folder / SPEC, *flags, "--tag", "q1", "--flow", "default").status == 0
    assert backlogs(program) == [
        {
            "name": "Refunds",
            "specs": [SPEC],
            "role": {"Glossary": "context"},
            "area": "Shop/Payments",
            "tag": ["q1"],
            "flow": "default",
            "max-obsolete": 30,
            "strict": True,
        }
    ]
    assert program("--json").json["backlog"] == "Refunds"


def test_questions_offer_the_specs_areas_and_open_epics(program, repository, azure):
    people = people_at(azure)
    epic, old = people.add("epic", "Payments in 2027"), people.add("epic", "Long done")
    people.close(old)
    program.write("README.md", "# Shop")
    program.write("notes.md", "# Notes")
    status, screen = at_a_terminal(program, "1", "", "Paymnts", "2", "999", epic)
    assert status == 0
    assert backlogs(program) == [
        {"name": "Refunds", "specs": [SPEC], "area": f"{azure.project.name}/Payments", "parent": epic}
    ]
    assert all(text in screen for text in ("notes.md", "Operações", "Payments in 2027", "Did you mean"))
    assert "Long done" not in screen and "README" not in screen

    assert at_a_terminal(program, "", "", "", "-", "y")[0] == 0
    assert list(backlogs(program)[0]) == ["name", "specs", "area"]


@pytest.mark.parametrize(("kind", "process"), [("local", None), ("azure", "Scrum"), ("azure", "Basic")])
def test_only_open_items_above_the_features_are_offered(tmp_path, kind, process):
    with team_on(kind, tmp_path, process) as team:
        first, closed, last = (team.people.add("epic", title) for title in "ABC")
        team.people.close(closed)
        team.people.add("story", "D")
        board = team.context().setup.create_board(False, team.clock, print)
        assert list(board.places().epics.items()) == (
            [] if process == "Basic" else [(last, "C"), (first, "A")]
        )
        board.close()


def test_an_existing_file_keeps_its_comments_and_is_never_overwritten_unasked(program, repository):
    repository("# Ask Finance first.", 'area = "A"  # since May', 'role = { Glossary = "ignore" }', "")
    file = program.folder / "backlog-squad.toml"
    file.write_bytes(before := file.read_bytes().replace(b"\n", b"\r\n"))
    refused = program("init", "--area", "B")
    assert refused.status == 2 and '"A" becomes "B"' in refused.err and file.read_bytes() == before
    assert program("init", "--area", "B", "--yes").status == 0
    assert file.read_bytes() == before.replace(b'"A"', b'"B"')

    program.write("lockers.md", spec_text(2))
    program.folder /= "specs"
    assert program("init", "refunds.md", "--role", "Audit=ignore").status == 0
    assert '--name "Parcel lockers"' in program("init", "../lockers.md").out
    program.folder = program.folder.parent
    assert backlogs(program) == [
        {
            "name": "Money back",
            "specs": [SPEC],
            "area": "B",
            "role": {"Glossary": "ignore", "Audit": "ignore"},
        },
        {"name": "Parcel lockers", "specs": ["lockers.md"]},
    ]
    assert b'# Ask Finance first.\r\narea = "B"  # since May\r\n' in file.read_bytes()


def test_a_new_key_goes_above_the_next_backlogs_comment(program, repository):
    repository("", "# Not before May.", "[[backlog]]", 'name = "Lockers"')
    assert program("init", SPEC, "--area", "A").status == 0
    text = (program.folder / "backlog-squad.toml").read_text()
    assert '.md"]\narea = "A"\n\n# Not before May.\n[[backlog]]' in text


def test_a_backlog_that_is_already_on_the_board_keeps_its_name(program, repository):
    program(SPEC, "--name", "Money back")
    program("init", SPEC)
    assert program("--json").json["changes"]["created"] == 0


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["specs/missing.md"],
        ["../outside.md"],
        [SPEC, "--area", "Paymnts"],
        [SPEC, "--parent", "99"],
        [SPEC, "--areas", "Nowhere=Payments"],
        [SPEC, "--role", "Glossary"],
        [SPEC, "--review"],
    ],
)
def test_a_mistake_is_not_saved(program, repository, azure, arguments):
    (program.folder.parent / "outside.md").write_text(spec_text(2))
    assert program("init", *arguments).status == 2
    assert not (program.folder / "backlog-squad.toml").exists()
