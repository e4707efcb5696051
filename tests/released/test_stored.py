"""What commit 50f0ef6 stored opens whole, and the commands that follow end as they did with that commit.

make_v1.py tells each folder's story. Only the command line and the stored formats are used here.
"""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.released import homes
from tests.released.homes import DATABASES, V1, lacking, outcome_of, recorded, restore
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad

LIVED_IN = ("with_ids", "without_ids")
EXPECTED = {home: recorded(f"{home}/expected.json") for home in (*LIVED_IN, "midway")}
STORES = {"with the store": DATABASES, "without the store": ["board"]}
IDENTITIES = recorded("identities/expected.json")


def assert_ends_as_released(program, released):
    today = outcome_of(program, released["command"])
    if released["command"].startswith("undo"):
        # What an undo leaves is on the board. Its coverage is of no spec that anyone ran.
        released = {name: value for name, value in released.items() if name != "coverage"}
    assert lacking(released, today) == []
    assert today.get("board") == released.get("board")


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("home", LIVED_IN)
def test_the_first_run_with_the_same_spec_asks_nothing_and_writes_nothing(program, home, store):
    restore(program, home, STORES[store])
    before, released = homes.whole_board(program), EXPECTED[home]["the same spec"]
    assert (released["status"], released["asks a model"]) == (0, False)
    assert_ends_as_released(program, released)
    assert homes.whole_board(program) == before


@pytest.mark.parametrize(
    ("home", "store", "sequel"),
    [(home, store, sequel) for home in EXPECTED for store in STORES for sequel in EXPECTED[home][store]],
)
def test_what_comes_next_ends_as_released(program, home, store, sequel):
    restore(program, home, STORES[store])
    for released in EXPECTED[home][store][sequel]:
        assert_ends_as_released(program, released)


@pytest.mark.parametrize("spec", ["bakery.html", "ferry.pdf"])
def test_a_document_that_was_read_right_leaves_its_backlog_idle(program, spec):
    restore(program, "formats")
    before = homes.whole_board(program)
    assert not outcome_of(program, f"run {spec}")["asks a model"]
    assert homes.whole_board(program) == before


def test_only_the_items_of_a_misread_requirement_change(program):
    """RF02's hidden words were read. So were the marks a) b) and 3. 4. as 1. 2., which is only layout."""
    restore(program, "formats")
    before = homes.cards(program)
    with GeminiStandIn(Squad()) as model:
        items = program("library.docx", "--json", **model.env()).json["items"]
    citing = {item["key"] for item in items if "RF02" in item["requirement_ids"]}
    tasks = {item["key"] for item in items if item["type"] == "task" and item["parent_key"] in citing}
    assert {key for key, card in homes.cards(program).items() if card != before.get(key)} == citing | tasks
    assert "up to 9000 titles" in str(homes.whole_board(program))
    assert not outcome_of(program, "run library.docx")["asks a model"]


def test_a_draft_that_was_cut_short_is_not_paid_for_again(program):
    restore(program, "midway")
    with GeminiStandIn(squad := Squad()) as model:
        outcome = program("unfinished.md", "--json", **model.env())
    assert (outcome.status, [item["id"] is not None for item in outcome.json["items"]]) == (0, [True] * 6)
    assert [brief.stage for brief in squad.briefs] == ["stories", "tasks"]


@pytest.mark.parametrize("home", EXPECTED)
def test_history_has_every_run_with_its_prompts_and_outputs(program, home):
    restore(program, home)
    with closing(sqlite3.connect(program.home / "store.sqlite3")) as store:
        requests = store.execute("SELECT run, prompt, output FROM requests").fetchall()
    assert [line.split()[:3] for line in program("history").out.splitlines()] == EXPECTED[home]["runs"]
    shown = {run: program("history", "show", run).out for run, *_ in EXPECTED[home]["runs"]}
    assert requests
    for run, prompt, output in requests:
        assert prompt.decode() in shown[run]
        assert output.decode() in shown[run]


@pytest.mark.parametrize("home", EXPECTED)
def test_past_runs_are_exported_in_every_format(program, home):
    restore(program, home)
    released = EXPECTED[home]["export of the first run"]
    assert lacking(released, program("export", released["run"], "--format", "json").json) == []
    stories = [item["title"] for item in released["items"] if item["type"] == "story"]
    for format in ("markdown", "csv", "gherkin"):
        (folder := program.folder / format).mkdir()
        assert program("export", released["run"], "--format", format, "-o", folder).status == 0
        text = "".join(path.read_text(encoding="utf-8") for path in folder.iterdir()).replace("\\", "")
        assert [title for title in stories if title not in text] == []
    for run, command, _ in EXPECTED[home]["runs"]:
        if command != "undo":
            assert program("export", run, "--format", "json").json["run"] == run
            assert "openapi" in program("export", run, "--format", "openapi").json


def test_the_table_keeps_its_draft_and_a_waiting_request_can_still_be_approved(program):
    restore(program, "midway")
    assert lacking(EXPECTED["midway"]["table"], homes.table_as_read(program)) == []
    before = homes.cards(program)
    assert homes.approve(program, 1) == 0
    assert homes.cards(program) == before | EXPECTED["midway"]["approved"]


@pytest.mark.parametrize("spec", IDENTITIES["requirements"])
def test_requirements_keep_their_text_and_the_ids_made_from_it(program, spec):
    today = program("requirements", V1 / "identities" / spec, "--json").json["requirements"]
    assert lacking(IDENTITIES["requirements"][spec], today) == []


@pytest.mark.parametrize("name", ["lockers", "estornos"])
def test_a_plan_gives_the_same_items_backlog_id_and_fingerprints_of_fields(program, name):
    def identity(parts):
        return parts["b"], parts["k"], parts["w"]

    assert program("apply", V1 / "identities" / f"{name}.plan.json").status == 0
    assert homes.cards(program) == IDENTITIES[name]["cards"]
    released = [dict(re.findall(r" (\w)=(\S+)", marker)) for marker in IDENTITIES[name]["markers"]]
    assert sorted(map(identity, homes.markers(program).values())) == sorted(map(identity, released))


@pytest.mark.parametrize("name", ["lockers", "estornos"])
def test_the_same_titles_get_the_same_keys(program, name):
    items = json.loads((V1 / "identities" / f"{name}.plan.json").read_bytes())["backlog"]["items"]
    with GeminiStandIn(Squad()) as model:
        today = program(V1 / "identities" / f"{name}.md", "--json", **model.env()).json["items"]
    # A passage's id in a title is shown today as the passage's opening words.
    titles = {item["key"]: item["title"] for item in today}
    assert titles.keys() == {item["key"] for item in items}
    assert all(titles[item["key"]].startswith(re.sub(r"P-[0-9a-f]{6}$", "", item["title"])) for item in items)


def test_a_question_that_it_asked_can_be_answered(program):
    restore(program, "with_ids", ["board"])
    question = program("status", "--json").json["questions"][0]
    assert program("answer", question["id"], "Only on weekdays").status == 0
    with GeminiStandIn(Squad()) as model:
        assert program("spec.md", **model.env()).status == 0
    assert (
        f"{question['id']}. " in (board := str(homes.whole_board(program))) and "Only on weekdays (" in board
    )
