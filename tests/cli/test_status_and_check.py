"""`status` and `--check`, as they are typed, with no key."""

from contextlib import closing
from pathlib import Path

import pytest

from backlog_squad.boards.local import LocalBoard
from tests.support.people import people_at
from tests.support.squad import spec_text

SPEC = spec_text(3)


@pytest.fixture
def people(program):
    program("run", program.write("spec.md", SPEC))
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        yield people_at(board)


def test_status_prints_the_states_and_the_path_of_its_page(program, people):
    story = next(card for card in people.items("story") if "[RF02]" in card.description)
    people.close(story.id)
    people.edit(story.id, "estimate", 5)
    people.edit(story.parent, "title", "[bold]Ours\x1b[2J")
    shown = program("status")
    said = " ".join(shown.out.split())
    assert shown.status == 0 and said.startswith(
        "Parcel lockers: 1 of 3 requirements done Done 1 RF02 Doing 0"
    )
    assert "5/5 points" in said and f"#{story.parent} [bold]Ours[2J" in said
    assert "RF02" in Path(said.rpartition("Page ")[2]).read_text(encoding="utf-8")
    found = program("status", "--local", "--json").json
    assert found["requirements"][1] == {"id": "RF02", "state": "done", "stories": [story.id]}


def test_status_with_no_backlog_says_what_to_do(program):
    shown = program("status")
    assert shown.status == 2 and "Run a spec first" in shown.err


def test_status_is_shown_although_its_page_cannot_be_saved(program, people):
    page = Path(program("status", "--json").json["report"])
    page.unlink()
    page.mkdir()
    found = program("status", "--json").json
    assert found["report"] is None and "could not be saved" in found["warnings"][0]


def test_check_exits_4_only_for_a_change_and_leaves_no_run(program, people):
    history = program("history").out
    assert program("spec.md", "--check", LLM_MODEL="gemini-3.5-flash-lite").status == 0
    edited = SPEC.replace("3 hours", "48 hours")
    shown = program("--check", stdin=edited)
    assert shown.status == 4 and shown.out.startswith("# What this spec would change: Parcel lockers")
    assert "3 hours" in shown.out and "48 hours" in shown.out
    found = program("--check", "--json", stdin=edited)
    assert (found.status, found.json["would_change"], len(found.json["requirements"])) == (4, True, 1)
    assert program("history").out == history


def test_check_over_max_obsolete_shows_what_would_go_and_exits_2(program, people):
    program.write("spec.md", spec_text(3, changes={3: None}))
    assert program("spec.md", "--check", "--max-obsolete", 50).status == 4
    shown = program("spec.md", "--check", "--max-obsolete", 10)
    assert shown.status == 2 and "over --max-obsolete 10" in shown.err
    assert "A run would refuse this spec" in shown.out and "Mark it obsolete" in shown.out


def test_check_is_no_key_of_the_team_file_and_does_not_go_with_estimate(program, people):
    both = program("spec.md", "--check", "--estimate")
    assert both.status == 2 and "--estimate" in both.err
    program.write("backlog-squad.toml", 'version = 1\n[[backlog]]\nspecs = ["spec.md"]\ncheck = true\n')
    refused = program()
    assert refused.status == 2 and "Pass --check" in refused.err
