"""What the terminal says after a run, and what `--help` shows."""

import re
import shlex
from contextlib import closing

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.boards.local import LocalBoard
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.squad import Squad, spec_text

LATER = {2: "The clerk shall keep a parcel for 72 hours."}


def asking(brief, reply, attempt):
    for story in reply["items"] if brief.stage is Stage.STORIES else ():
        story["questions"] = [f"Who approves case {story['requirement_ids'][0][2:]} on holidays?"]
    return reply


@pytest.fixture
def run(program):
    with GeminiStandIn(Squad(asking)) as gemini:

        def run(*flags, count=3, changes=None):
            spec = program.write("spec.md", spec_text(count, changes=changes or {}))
            return program(spec, *flags, **gemini.env())

        yield run


@pytest.fixture
def people(program):
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        yield people_at(board)


def tree(outcome):
    return outcome.out.split("\n\n")[0].splitlines()


def offered(outcome, command):
    return shlex.split(re.search(f"`({command} .*)`", outcome.out)[1])


def test_a_first_run_shows_features_and_stories_counts_tasks_and_ends_with_the_report(run):
    first = run()
    assert [re.search("Feature|Story|Task", line)[0] for line in tree(first)] == ["Feature", "Story"] * 3
    assert all("(+4 Tasks)" in line for line in tree(first)[1::2])
    assert "Changes   18 created\n" in first.out
    assert re.match(r"Report +\S+\.html$", first.out.splitlines()[-1])


def test_a_later_run_shows_only_what_changed(run):
    run()
    stories = [line for line in tree(run(changes=LATER)) if "Story" in line]
    assert len(stories) == 1 and "(update: " in stories[0] and "[RF02]" in stories[0]


def test_an_idle_run_is_a_dozen_lines_however_much_is_open(run, people):
    run(count=12)
    for story in people.items("story"):
        people.edit(story.id, "description", "<p>Ours.</p>")
    changes = {n: f"The clerk shall keep parcel kind {n} for 72 hours." for n in range(1, 5)}
    run(count=12, changes=changes)
    idle = run(count=12, changes=changes)
    assert len((idle.out + idle.err).splitlines()) <= 12
    assert idle.out.startswith("Tested") and "nothing to change" in idle.out
    assert offered(idle, "resolve") and offered(idle, "answer")


def test_the_commands_that_it_offers_work_as_printed(program, run, people):
    run()
    story = next(card for card in people.items("story") if "[RF02]" in card.description)
    people.edit(story.id, "description", "<p>Ours.</p>")
    second = run(changes=LATER)
    assert "1 in conflict" in second.out and f"Conflicts #{story.id} (description)" in second.out
    assert "Questions Q1. Who approves case 01 on holidays?" in second.out
    assert program(*offered(second, "resolve"), "--keep").status == 0
    assert program(*(w.replace("...", "The manager.") for w in offered(second, "answer"))).status == 0
    third = run(changes=LATER).out
    assert "Conflicts" not in third and "Q1" not in third


def test_a_decision_whose_requirement_changed_is_brought_up_again(program, run):
    run()
    program("answer", "RF02", "Holidays do not count.")
    assert re.search(r"Decisions RF02 changed after .*Holidays do not count", run(changes=LATER).out)


def test_a_preview_gives_each_adoption_with_its_reason(run, people):
    epic = people.add("epic", "Logistics", None)
    story = people.add("story", "RF02 Keep parcels", epic)
    preview = run("--dry-run", "--adopt", "--parent", epic)
    assert re.search(rf"Story #{story} \(adopt: RF02: \w", preview.out) and "1 to adopt" in preview.out


def test_help_puts_the_everyday_commands_first(program):
    shown = program("--help").out
    assert re.search(r"Every day:\n  run ", shown)
    assert shown.index("  resolve ") < shown.index("  init ") < shown.index("  council ")


def test_no_help_page_shows_a_python_type(program):
    commands = re.findall(r"^  ([a-z]+)  ", program("--help").out, re.MULTILINE)
    assert len(commands) > 15
    for command in (*commands, "flow edit", "history runs"):
        shown = program(*command.split(), "--help").out
        assert shown.startswith("Usage: ") and not re.search(r"\[\[|<\w|[{}]", shown), shown
    assert "--tasks four|auto|none" in program("run", "--help").out
