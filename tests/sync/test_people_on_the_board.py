"""What people do to our items between runs, and what the next run makes of it."""

import pytest

from backlog_squad.formats.record import RECORD_FILE
from tests.support.people import AREA, SPRINT, plain
from tests.support.squad import rule_text, spec_text

SPEC = spec_text(3)
CHANGED = spec_text(3, changes={2: rule_text(2).replace("3 hours", "48 hours")})
CHANGED_AGAIN = CHANGED.replace("48 hours", "72 hours")
PAYMENTS, REFUNDS, SPRINT_1, SPRINT_2 = (
    f"Shop\\{node}" for node in ("Payments", "Payments\\Refunds", "Sprint 1", "Sprint 2")
)


def names(result, card):
    return any(f"#{card.id}" in warning for warning in result.warnings)


@pytest.mark.parametrize("how", ["start", "resolve"])
def test_a_started_story_that_is_rewritten_gets_one_comment_and_a_warning(team, how):
    team.run(SPEC)
    story, other = team.story("RF02"), team.story("RF01")
    for card in (story, other):
        getattr(team.people, how)(card.id)
    result = team.rerun(CHANGED)
    [comment] = team.people.comments(story.id)
    assert "3 hours" in plain(comment) and "48 hours" in plain(comment)
    assert result.exit_status == 0 and "48 hours" in team.people.item(story.id).criteria
    assert names(result, story) and not names(result, other) and team.people.comments(other.id) == []
    assert (team.rerun(CHANGED).warnings, team.writes) == ((), 0)


def test_a_story_that_nobody_started_is_rewritten_without_a_comment(local):
    local.run(SPEC)
    assert not local.run(CHANGED).warnings and local.story("RF02").comments == ()


def test_a_started_story_that_a_person_also_edited_still_gets_one_comment(local):
    local.run(SPEC)
    story = local.story("RF02")
    local.people.start(story.id)
    local.people.edit(story.id, "description", "Our own words")
    assert names(local.run(CHANGED), story)
    [comment] = local.people.comments(story.id)
    assert "3 hours" in plain(comment) and "48 hours" in plain(comment)


@pytest.mark.parametrize("position", range(1, 4))
def test_a_crash_neither_loses_nor_repeats_the_comment(local, position):
    local.run(SPEC)
    story = local.story("RF02")
    local.people.start(story.id)
    assert local.crash(lambda: local.run(CHANGED), position, committed=True)
    local.change_machine()
    local.run(CHANGED)
    [comment] = local.people.comments(story.id)
    assert "3 hours" in plain(comment) and "48 hours" in plain(comment)


def test_a_removed_story_counts_as_deleted(team):
    team.run(SPEC)
    team.people.remove(team.story("RF02").id)
    removed, ids = team.story("RF02"), team.board().keys()
    for spec in (SPEC, CHANGED):
        result = team.rerun(spec)
        coverage = result.backlog.coverage()
        assert (result.exit_status, coverage.missing, coverage.deleted) == (0, ("RF02",), ("RF02",))
        assert team.board().keys() == ids and team.people.item(removed.id) == removed


def test_a_closed_story_that_never_got_its_tasks_is_replaced_in_one_run(local):
    assert local.crash(lambda: local.run(SPEC), 9)
    local.people.close(local.story("RF02").id)
    assert local.run(CHANGED).exit_status == 0 and local.is_idle(CHANGED)


def test_a_story_taken_back_from_removed_catches_up_with_its_rule(team):
    team.run(SPEC)
    story = team.story("RF02")
    team.people.remove(story.id)
    team.run(CHANGED)
    team.people.set(story.id, "System.State", "New")
    result = team.rerun(CHANGED)
    assert (result.exit_status, result.counts()["created"], result.backlog.coverage().missing) == (0, 0, ())
    assert all("48 hours" in card.description for card in (team.people.item(story.id), *team.tasks(story)))


@pytest.mark.parametrize("flag", [None, REFUNDS])
def test_a_new_story_goes_to_the_area_of_its_feature_unless_a_flag_says_otherwise(team, flag):
    team.run(SPEC)
    closed = team.story("RF02")
    team.people.close(closed.id)
    team.people.set(closed.parent, AREA, PAYMENTS)
    team.people.set(closed.parent, SPRINT, SPRINT_1)
    team.rerun(CHANGED, area=flag)
    story = team.story("RF02")
    assert story.id != closed.id and story.sprint != SPRINT_1
    assert [card.area for card in (story, *team.tasks(story))] == [flag or PAYMENTS] * 5


@pytest.mark.parametrize("flags", [{}, {"area": REFUNDS}, {"iteration": SPRINT_2}], ids=str)
def test_a_new_task_takes_the_area_and_sprint_of_its_story_unless_a_flag_says_otherwise(team, flags):
    assert team.crash(lambda: team.run(SPEC), 9)
    story = team.story("RF02")
    assert team.tasks(story) == []
    team.people.set(story.id, AREA, PAYMENTS)
    team.people.set(story.id, SPRINT, SPRINT_1)
    team.run(SPEC, **flags)
    expected = (flags.get("area", PAYMENTS), flags.get("iteration", SPRINT_1))
    assert [(task.area, task.sprint) for task in team.tasks(story)] == [expected] * 4


def in_conflict(team):
    team.run(SPEC)
    story = team.story("RF02")
    team.people.edit(story.id, "description", "Our own words")
    assert team.run(CHANGED).counts()["conflicts"] == 1
    return story


def test_a_conflict_ends_when_the_person_edits_that_field_again(team):
    story = in_conflict(team)
    team.people.edit(story.id, "description", "Our own words, now with 48 hours")
    assert [team.rerun(CHANGED).counts()["conflicts"] for _ in range(2)] == [0, 0]
    assert (team.writes, len(team.people.comments(story.id))) == (0, 1)

    assert team.rerun(CHANGED_AGAIN).counts()["conflicts"] == 1
    now = team.people.item(story.id)
    assert (now.description, len(now.comments)) == ("Our own words, now with 48 hours", 2)


def test_a_conflict_outlasts_other_work_on_the_item(team):
    story = in_conflict(team)
    team.people.edit(story.id, "title", "Our own title")
    team.people.comment(story.id, "We will look at this.")
    team.people.assign(story.id)
    assert team.rerun(CHANGED).counts()["conflicts"] == 1


def test_a_conflict_ends_when_the_spec_goes_back_to_what_the_person_edited(team):
    story = in_conflict(team)
    team.rerun(SPEC)
    assert (team.rerun(SPEC).counts()["conflicts"], team.writes) == (0, 0)
    now = team.people.item(story.id)
    assert now.description == "Our own words" and "3 hours" in plain(now.comments[-1])


def test_a_field_that_a_person_made_agree_follows_the_spec_again(team):
    team.run(CHANGED)
    agreed = team.story("RF02").description
    story = in_conflict(team)
    team.people.edit(story.id, "description", agreed)
    assert team.rerun(CHANGED).counts()["conflicts"] == 0
    assert team.rerun(CHANGED_AGAIN).counts()["conflicts"] == 0
    assert "72 hours" in team.people.item(story.id).description


def rewritten_copy(team, story):
    copy = team.people.copy(story.id)
    team.people.edit(copy, "title", "Paint the lockers")
    team.people.edit(copy, "description", "Other work altogether")
    return team.people.item(copy)


def test_a_rewritten_copy_is_a_persons_own_item(team):
    team.run(SPEC)
    story = team.story("RF02")
    copy = rewritten_copy(team, story)
    assert team.rerun(CHANGED).exit_status == 0
    assert team.people.item(copy.id) == copy and "48 hours" in team.people.item(story.id).description


@pytest.mark.parametrize("titled", ["before saving", "afterwards"])
@pytest.mark.parametrize("original", ["undone", "deleted"])
def test_a_copy_is_not_taken_for_an_original_that_is_gone(team, original, titled):
    team.run(SPEC)
    story = team.story("RF02")
    if titled == "afterwards":
        copy = rewritten_copy(team, story)
    else:
        copy = team.people.item(team.people.copy(story.id, "Paint the lockers"))
    team.undo() if original == "undone" else team.people.delete(story.id)
    assert story.id not in team.board()
    for spec in (SPEC, CHANGED):
        result = team.rerun(spec)
        assert result.exit_status == 0 and team.people.item(copy.id) == copy
        assert copy.id not in {placed.id for placed in result.placed.values()}
        assert result.backlog.coverage().missing == (() if original == "undone" else ("RF02",))


def test_an_original_with_a_new_title_is_still_the_original(team):
    team.run(SPEC)
    story = team.story("RF02")
    copy = rewritten_copy(team, story)
    team.people.edit(story.id, "title", "Our own title")
    assert team.rerun(CHANGED).exit_status == 0
    assert team.people.item(copy.id) == copy and "48 hours" in team.people.item(story.id).criteria


def test_an_identical_copy_is_a_twin_until_it_is_removed(team):
    team.run(SPEC)
    copy = team.people.copy(team.story("RF02").id)
    result = team.rerun(SPEC)
    assert result.exit_status == 3 and f"#{copy}" in result.problems[0]
    team.people.remove(copy)
    result = team.rerun(SPEC)
    assert (result.exit_status, result.backlog.coverage().missing, team.writes) == (0, (), 0)


def test_a_copy_in_another_project_is_no_twin(azure):
    azure.run(SPEC)
    copy = azure.people.copy(azure.story("RF02").id)
    azure.people.move_to_another_project(copy)
    before = azure.people.item(copy)
    assert azure.rerun(CHANGED).exit_status == 0 and azure.people.item(copy) == before


def test_features_that_all_lost_their_marker_are_not_created_again(team):
    team.run(SPEC)
    for feature in team.people.items("feature"):
        team.people.unmark(feature.id)
    ids, features = team.board().keys(), team.people.items("feature")
    for spec in (SPEC, CHANGED, CHANGED):
        assert (team.rerun(spec).exit_status, team.board().keys()) == (0, ids)
    assert team.writes == 0 and team.people.items("feature") == features
    assert "48 hours" in team.story("RF02").criteria


def test_a_deleted_record_attachment_is_put_back(team):
    team.run(SPEC)
    before = [feature.attachments for feature in team.people.items("feature")]
    assert all(RECORD_FILE in attachments for attachments in before)
    for feature in team.people.items("feature"):
        team.people.detach(feature.id)
    assert (team.rerun(SPEC).exit_status, team.requests) == (0, 0)
    assert all(RECORD_FILE in feature.attachments for feature in team.people.items("feature"))
    team.change_machine()
    assert team.is_idle(SPEC)


def test_a_record_whose_file_is_gone_too_is_put_back_from_the_store(azure):
    azure.run(SPEC)
    for feature in azure.people.items("feature"):
        azure.people.detach(feature.id)
    azure.azure.project.files.clear()
    assert (azure.run(SPEC).exit_status, azure.requests) == (0, 0)
    azure.change_machine()
    assert azure.is_idle(SPEC)


@pytest.mark.parametrize("position", [1, 4, 9])
def test_two_first_runs_at_once_do_not_both_succeed_over_a_doubled_backlog(azure, position):
    first, second = azure.race(lambda: azure.run(SPEC), position, lag=1.5)
    statuses = {first.exit_status, second.exit_status}
    assert statuses <= {0, 3} and (3 in statuses or (azure.duplicates(), len(azure.board())) == (0, 18))


def spare_a_closed_story(team):
    """The Story keeps the 48 hours of a sync that is undone."""
    team.run(CHANGED)
    story = team.story("RF02")
    team.people.close(story.id)
    team.undo()
    return story


def test_the_undone_spec_may_be_renumbered_without_repeating_a_spared_closed_story(team):
    team.run(SPEC)
    spare_a_closed_story(team)
    result = team.rerun(CHANGED.replace("RF02", "RF07"))
    assert (result.exit_status, result.counts()["created"], result.backlog.coverage().missing) == (0, 0, ())


def test_a_note_added_to_a_spared_closed_story_does_not_get_it_repeated(team):
    team.run(SPEC)
    story = spare_a_closed_story(team)
    team.people.edit(story.id, "description", story.description + "<p>Shipped in March.</p>")
    result = team.rerun(CHANGED)
    assert (result.exit_status, result.counts()["created"], result.backlog.coverage().missing) == (0, 0, ())


def test_an_older_closed_story_does_not_cover_a_rule_that_a_spared_one_replaced(team):
    team.run(SPEC)
    team.people.close(team.story("RF02").id)
    spared = spare_a_closed_story(team)
    assert team.rerun(SPEC).counts()["created"] == 5
    assert team.story("RF02").id > spared.id and "3 hours" in team.story("RF02").criteria


def test_a_task_that_was_closed_during_a_change_catches_up_when_it_is_reopened(team):
    team.run(SPEC)
    task = team.tasks(team.story("RF02"))[0]
    team.people.close(task.id)
    team.run(CHANGED)
    team.people.start(task.id)
    assert team.rerun(CHANGED).counts()["created"] == 0
    now = team.people.item(task.id).description
    assert "48 hours" in now and "3 hours" not in now
    assert team.is_idle(CHANGED)


def test_a_story_that_is_reopened_after_the_plan_makes_the_plan_stale(team):
    team.run(SPEC)
    story = team.story("RF02")
    team.people.close(story.id)
    plan = team.plan(CHANGED).plan
    team.people.start(story.id)
    result = team.apply(plan)
    assert (result.exit_status, team.writes) == (2, 0) and "stale" in result.problems[0]
    assert team.run(CHANGED).counts()["created"] == 0 and "48 hours" in team.people.item(story.id).criteria
