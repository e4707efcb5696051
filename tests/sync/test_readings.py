"""The promises hold whichever way Azure DevOps behaves where Microsoft's pages leave it open."""

from itertools import cycle

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.formats.record import RECORD_FILE
from tests.support.azure.processes import PRIORITY, PROCESSES
from tests.support.azure.readings import READINGS, Readings
from tests.support.azure.server import TOKEN
from tests.support.first_contact import publish_change_rerun_undo
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import team_on

FIRST = spec_text(1)
SECOND = spec_text(1, changes={1: rule_text(1) + " Twice."})
BAD_ENTRY = {readings.bad_entry: readings for readings in READINGS.values() if readings.batch_status == 200}
GOOD_ENTRY = [
    name for name, readings in READINGS.items() if readings.bad_entry in ("fails alone", Readings.bad_entry)
]


@pytest.mark.parametrize(("reading", "process"), list(zip(GOOD_ENTRY, cycle(PROCESSES))))
def test_the_example_is_published_followed_idle_and_undone(program, reading, process):
    publish_change_rerun_undo(program, process, READINGS[reading])


@pytest.mark.parametrize("reading", ["the strictest", "$batch answers 401"])
def test_a_board_that_the_first_release_filled_is_carried_on(program, reading):
    publish_change_rerun_undo(program, "Agile", READINGS[reading], released=True)


@pytest.mark.parametrize(
    "readings", [*BAD_ENTRY.values(), Readings(batch_status=403)], ids=[*BAD_ENTRY, "403"]
)
def test_only_the_bad_items_stay_off_the_board_and_are_named(tmp_path, readings):
    def low_priority(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story["priority"] = 4 if {"RF02", "RF05"} & set(story["requirement_ids"]) else 2
        return reply

    with team_on("azure", tmp_path, readings=readings) as team:
        team.azure.project.add_field("User Story", PRIORITY, allowed=(1, 2, 3))
        team.squad = Squad(low_priority)
        result = team.run(spec_text(6))
        assert (result.exit_status, len(team.people.items("story")), len(team.people.items("task"))) == (
            3,
            4,
            16,
        )
        assert "RF02" in result.problems[0] and "TF401320" in result.problems[0]
        assert "TF401321" not in "".join(result.problems) and "The draft is kept" in result.problems[-1]

        team.azure.project.add_field("User Story", PRIORITY)
        assert (team.run(spec_text(6)).exit_status, team.requests, team.duplicates()) == (0, 0, 0)
        assert len(team.people.items("task")) == 24


@pytest.mark.parametrize(("job", "closed"), [("sync", False), ("sync", True), ("undo", False)])
def test_a_pipeline_continues_what_a_person_left_at_any_write(azure, job, closed):
    azure.run(FIRST)
    if closed:
        azure.people.close(azure.people.items("feature")[0].id)
    if job == "undo":
        azure.run(SECOND)
    command = azure.undo if job == "undo" else lambda: azure.run(SECOND)
    rewind = azure.snapshot()
    command()
    for position in range(1, azure.writes + 1):
        rewind()
        azure.credentials = {}
        assert azure.crash(command, position, committed=True)
        azure.change_machine()
        azure.credentials = {"token": TOKEN}
        result = azure.run(SECOND)
        assert (result.problems, result.backlog.coverage().covered, azure.duplicates()) == ((), 1, 0), (
            position
        )


def test_a_record_that_only_its_uploader_may_read_is_not_blamed_on_the_token(azure):
    azure.run(FIRST)
    project = azure.azure.project
    project.uploaders = dict.fromkeys(project.files, "someone else")
    azure.change_machine()
    result = azure.run(SECOND)
    assert (result.exit_status, azure.writes) == (1, 0)
    assert RECORD_FILE in result.problems[0] and "AZURE_PAT" not in result.problems[0]
