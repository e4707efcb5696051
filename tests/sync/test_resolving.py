"""A conflict ends when somebody says whose text stays."""

import pytest

from backlog_squad.core.errors import UsageError
from tests.support.azure.faults import FAULTS
from tests.support.azure.readings import READINGS
from tests.support.azure.server import TOKEN
from tests.support.people import plain
from tests.support.squad import Squad
from tests.support.team import team_on
from tests.sync.test_people_on_the_board import CHANGED, CHANGED_AGAIN, SPEC, in_conflict

THEIRS = "Our own words"
both_ways = pytest.mark.parametrize("choice", ["keep", "replace"])


def description(team, story):
    return plain(team.people.item(story.id).description)


def has_ended(team, story, choice):
    text = description(team, story)
    return not team.conflicts() and (text == THEIRS if choice == "keep" else "48 hours" in text)


def test_open_conflicts_have_both_texts_and_are_only_those_that_a_run_raised(team):
    story = in_conflict(team)
    team.people.edit(story.id, "title", "An edit that the spec does not contest")
    team.people.edit(team.story("RF01").id, "description", "Nor this one")
    team.change_machine()

    [conflict] = team.conflicts()
    assert (conflict.item.id, list(conflict.fields)) == (story.id, ["description"])
    sides = conflict.fields["description"]
    assert sides.theirs == THEIRS and "48 hours" in sides.ours and "<" not in sides.ours

    team.people.edit(story.id, "description", "The last word")
    assert team.conflicts() == []


@both_ways
def test_it_takes_one_write_and_no_machine_raises_the_conflict_again(team, choice):
    story = in_conflict(team)
    before = team.board()
    team.change_machine()
    assert (team.resolve(story.id, choice).exit_status, team.writes, team.requests) == (0, 1, 0)
    assert has_ended(team, story, choice)
    assert [id_ for id_, card in team.board().items() if card != before[id_]] == [story.id]
    assert (THEIRS in team.people.comments(story.id)[-1]) == (choice == "replace")

    team.credentials = {"token": TOKEN}
    for team.machine in (0, 1, 2):
        assert (team.run(CHANGED).counts()["conflicts"], team.writes, team.requests) == (0, 0, 0)


def test_a_kept_text_is_in_conflict_again_when_its_requirement_changes_again(team):
    story = in_conflict(team)
    team.resolve(story.id, "keep")
    assert team.rerun(CHANGED.replace("RF03", "RF09")).counts()["conflicts"] == 0
    assert team.rerun(CHANGED_AGAIN).counts()["conflicts"] == 1
    assert description(team, story) == THEIRS and "72 hours" in team.people.comments(story.id)[-1]


def test_a_replaced_text_follows_the_spec_again(team):
    story = in_conflict(team)
    team.resolve(story.id, "replace")
    assert team.rerun(CHANGED_AGAIN).counts()["conflicts"] == 0
    assert "72 hours" in description(team, story)


@both_ways
@pytest.mark.parametrize("run_undone", [False, True])
def test_undo_gives_the_person_their_text_and_the_conflict_back(team, choice, run_undone):
    story, spec = in_conflict(team), SPEC if run_undone else CHANGED
    if run_undone:
        team.undo()
    assert team.resolve(story.id, choice).exit_status == 0
    assert (team.undo().counts()["updated"], description(team, story)) == (1, THEIRS)
    assert [conflict.item.id for conflict in team.conflicts()] == [story.id]

    # Our undo was the last to save the field, and the text must not pass for ours because of that.
    assert team.resolve(story.id, "keep").exit_status == 0
    assert team.rerun(spec).counts()["conflicts"] == 0
    assert (team.rerun(CHANGED_AGAIN).counts()["conflicts"], description(team, story)) == (1, THEIRS)


def test_undo_spares_an_edit_made_after_the_replacement(team):
    story = in_conflict(team)
    team.resolve(story.id, "replace")
    team.people.edit(story.id, "description", "Newer words")
    assert [change.action for change in team.undo().changes] == ["spare"]
    assert description(team, story) == "Newer words"


@both_ways
@pytest.mark.parametrize("moment", ["while it is shown", "just before the write"])
def test_an_edit_since_the_texts_were_shown_is_not_overwritten(team, choice, moment):
    story = in_conflict(team)

    def edit():
        team.people.edit(story.id, "description", "Newer words")

    if moment == "while it is shown":
        result = team.resolve(story.id, choice, shown=lambda conflict: edit())
    else:
        with team.at_write(1, edit):
            result = team.resolve(story.id, choice)
    assert result.exit_status == 2 and "changed since it was shown" in result.problems[0]
    assert (description(team, story), len(team.people.comments(story.id))) == ("Newer words", 1)


@pytest.mark.parametrize("act", ["close", "delete", "unmark"])
def test_an_item_that_stops_being_ours_meanwhile_is_not_written(team, act):
    story = in_conflict(team)
    result = team.resolve(story.id, "replace", shown=lambda conflict: getattr(team.people, act)(story.id))
    assert (result.exit_status, team.writes) == (2, 0)


def test_other_work_on_the_item_meanwhile_is_no_obstacle(team):
    story = in_conflict(team)
    with team.at_write(1, lambda: team.people.assign(story.id)):
        assert team.resolve(story.id, "replace").exit_status == 0
    assert has_ended(team, story, "replace") and team.people.item(story.id).assignee


@both_ways
@pytest.mark.parametrize("committed", [False, True])
def test_a_kill_at_its_write_leaves_the_conflict_open_or_ended_and_undoable(team, choice, committed):
    story = in_conflict(team)
    assert team.crash(lambda: team.resolve(story.id, choice), 1, committed=committed)
    assert team.resolve(story.id, choice).exit_status == (2 if committed else 0)
    assert has_ended(team, story, choice) and len(team.people.comments(story.id)) == 2
    assert team.undo().exit_status == 0
    assert (description(team, story), len(team.conflicts())) == (THEIRS, 1)


@pytest.mark.parametrize("committed", [False, True])
def test_a_kill_at_any_write_of_its_undo_loses_no_text(team, committed):
    story = in_conflict(team)
    team.resolve(story.id, "replace")
    rewind, position = team.snapshot(), 1
    while team.crash(team.undo, position, committed=committed):
        assert team.undo().exit_status == 0
        assert (team.run(CHANGED).counts()["conflicts"], description(team, story)) == (1, THEIRS)
        rewind()
        position += 1
    assert position > 1


def test_under_every_fault_it_is_written_once(azure):
    story, rewind = in_conflict(azure), azure.snapshot()
    for fault in FAULTS:
        azure.azure.faults.schedule(fault)
        assert azure.resolve(story.id, "replace").exit_status == 0, fault
        azure.azure.settle()
        assert has_ended(azure, story, "replace") and len(azure.people.comments(story.id)) == 2, fault
        rewind()


def test_a_write_that_is_never_confirmed_exits_3(azure):
    story = in_conflict(azure)
    azure.azure.faults.schedule("503", times=20)
    result = azure.resolve(story.id, "replace")
    assert (result.exit_status, description(azure, story)) == (3, THEIRS)


@pytest.mark.parametrize(
    "readings", ["links go only by position", "a comment by id is ignored", "the mildest"]
)
def test_an_undone_replacement_stays_the_persons_under_other_readings(tmp_path, readings):
    with team_on("azure", tmp_path, readings=READINGS[readings]) as team:
        story = in_conflict(team)
        team.resolve(story.id, "replace")
        assert has_ended(team, story, "replace")
        team.undo()
        assert (team.rerun(CHANGED_AGAIN).counts()["conflicts"], description(team, story)) == (1, THEIRS)


def test_a_field_in_markdown_can_be_kept_but_not_replaced(azure):
    azure.run(SPEC)
    story = azure.story("RF02")
    azure.people.switch_to_markdown(story.id)
    azure.people.edit(story.id, "description", "# Ours\n- a < b")
    azure.run(CHANGED)
    assert azure.conflicts()[0].fields["description"].theirs == "# Ours\n- a < b"

    refused = azure.resolve(story.id, "replace")
    assert (refused.exit_status, azure.writes) == (2, 0) and "Markdown" in refused.problems[0]
    assert azure.resolve(story.id, "keep").exit_status == 0
    azure.undo()
    assert (azure.people.item(story.id).description, len(azure.conflicts())) == ("# Ours\n- a < b", 1)


@both_ways
def test_a_conflict_over_links_is_shown_by_id(team, choice):
    team.run(SPEC)
    first, story, third = (team.story(id_) for id_ in ("RF01", "RF02", "RF03"))
    team.people.wait_for(story.id, third.id)

    def waiting(brief, reply, attempt):
        for item in reply["items"] if brief.stage == "stories" else ():
            item["depends_on"] = ["RF01"]
        return reply

    team.squad = Squad(waiting)
    team.run(CHANGED)
    sides = team.conflicts()[0].fields["predecessors"]
    assert (sides.theirs, sides.ours) == (f"#{third.id}", f"#{first.id}")

    team.resolve(story.id, choice)
    assert team.people.item(story.id).predecessors == ((third if choice == "keep" else first).id,)
    assert (team.rerun(CHANGED).counts()["conflicts"], team.writes) == (0, 0)


def test_the_wrong_item_is_told_apart(team):
    story = in_conflict(team)
    other = team.resolve(team.story("RF01").id, "keep")
    assert other.exit_status == 2 and f"These have one: #{story.id}." in other.problems[0]
    assert "not an item of" in team.resolve(story.id, "keep", name="Another").problems[0]
    with pytest.raises(UsageError, match="no backlog-squad marker"):
        team.resolve(team.people.add("story", "Theirs"), "keep")
    with pytest.raises(UsageError, match="no work item #9999"):
        team.resolve(9999, "keep")
    assert len(team.conflicts()) == 1
