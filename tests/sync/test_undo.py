import pytest

from backlog_squad.core.errors import UsageError
from tests.support.azure.links import PREDECESSOR
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import with_dependencies

SPEC = spec_text(3)
CHANGED = spec_text(3, changes={2: rule_text(2).replace("3 hours", "48 hours")})
REWORKED = spec_text(4, changes={2: rule_text(2).replace("3 hours", "48 hours"), 3: None})


def spared(result):
    return {change.key: change.reason for change in result.changes if change.action == "spare"}


def test_undo_removes_leaves_first_and_a_run_then_creates_the_backlog_again(azure):
    azure.squad = Squad(with_dependencies)
    azure.run(SPEC)
    content, types = azure.content(), {id_: card.type for id_, card in azure.board().items()}
    assert azure.undo().counts()["removed"] == 18 and azure.board() == {}
    assert [types[id_] for id_ in azure.azure.project.recycled] == ["task"] * 12 + ["story"] * 3 + [
        "feature"
    ] * 3
    assert (azure.run(SPEC).exit_status, azure.requests, azure.content()) == (0, 0, content)


def test_undoing_a_sync_brings_back_the_backlog_of_the_earlier_spec(team):
    team.squad = Squad(with_dependencies)
    team.run(SPEC)
    first = team.content()
    team.run(REWORKED)
    second = team.content()
    assert team.undo().exit_status == 0 and team.content() == first
    team.change_machine()
    assert (team.run(SPEC).exit_status, team.requests, team.writes) == (0, 0, 0)
    team.machine = 0
    assert (team.run(REWORKED).exit_status, team.requests, team.content()) == (0, 0, second)
    team.undo()
    assert spared(team.undo()) == {} and team.board() == {}


@pytest.mark.parametrize(
    "touch",
    [
        lambda people, id_: people.edit(id_, "title", "Ours now"),
        lambda people, id_: people.start(id_),
        lambda people, id_: people.comment(id_, "Who takes this?"),
        lambda people, id_: people.add_child(id_),
        lambda people, id_: people.unmark(id_),
    ],
    ids=["edited", "started", "commented", "child", "unmarked"],
)
def test_what_a_person_touched_is_spared_with_its_parent(team, touch):
    team.run(spec_text(2))
    story = team.story("RF02")
    touch(team.people, story.id)
    result = team.undo()
    assert result.exit_status == 0 and len(spared(result)) == 2 and spared(result)[story.key]
    assert {id_ for id_, card in team.board().items() if "own task" not in card.title} == {
        story.id,
        story.parent,
    }
    team.change_machine()
    assert team.run(spec_text(2)).exit_status == 0 and team.duplicates() == 0
    assert len(team.people.items("story")) == 2 and team.story("RF02").id == story.id


def test_an_item_in_another_project_is_spared(azure):
    azure.run(SPEC)
    task = azure.people.items("task")[0]
    azure.people.move_to_another_project(task.id)
    assert "this project" in spared(azure.undo())[task.key] and task.id in azure.board()


def test_a_dependency_that_a_person_added_is_an_edit(azure):
    azure.squad = Squad(with_dependencies)
    azure.run(SPEC)
    story = azure.story("RF03")
    azure.people.link(story.id, PREDECESSOR, azure.azure.project.item_url(azure.story("RF01").id))
    assert spared(azure.undo())[story.key] == "a person edited the predecessors"


def test_a_feature_is_spared_only_if_a_person_gave_it_its_parent(team):
    ours, theirs = team.people.add("epic", "Given with --parent"), team.people.add("epic", "Chosen later")
    team.run(SPEC, parent=ours)
    feature = team.people.items("feature")[0]
    team.people.move(feature.id, theirs)
    assert spared(team.undo()) == {feature.key: "a person edited the parent"}


def test_the_tasks_of_a_deleted_story_go_too(team):
    team.run(SPEC)
    team.people.delete(team.story("RF02").id)
    assert spared(team.undo()) == {} and team.board() == {}


@pytest.mark.parametrize("edited_after", [True, False])
def test_an_update_is_spared_only_for_an_edit_made_since(team, edited_after):
    team.run(SPEC)
    story = team.story("RF02")
    steps = [lambda: team.people.edit(story.id, "title", "Ours now"), lambda: team.run(CHANGED)]
    for step in reversed(steps) if edited_after else steps:
        step()
    assert (story.key in spared(team.undo())) == edited_after
    now = team.people.item(story.id)
    assert now.title == "Ours now" and ("48 hours" in now.description) == edited_after


def test_an_item_started_while_the_undo_runs_is_spared(team):
    team.run(SPEC)
    task = team.people.items("task")[-1]
    with team.at_write(8, lambda: team.people.start(task.id)):
        result = team.undo()
    assert result.exit_status == 0 and len(spared(result)) == len(team.board()) == 3
    assert team.run(SPEC).counts()["created"] == 15


def test_a_new_feature_goes_once_its_stories_have_moved_back(team):
    team.run(SPEC)
    content, plan = team.content(), team.plan(SPEC).plan
    feature, story, *rest = plan.backlog.items
    items = (feature.but(key="F-new", title="Regrouped"), story.but(parent_key="F-new"), *rest)
    assert team.apply(plan.but(backlog=plan.backlog.but(items=items))).counts()["created"] == 1
    assert spared(team.undo()) == {} and team.content() == content


def test_an_earlier_run_can_be_named_and_later_work_stays(local):
    first = local.run(SPEC)
    local.run(CHANGED)
    content = local.content()
    result = local.undo(first.run)
    assert set(spared(result).values()) == {"a later run changed it"} and len(local.board()) == 6
    assert (local.run(CHANGED).exit_status, local.requests, local.content()) == (0, 0, content)
    with pytest.raises(UsageError, match="already undone"):
        local.undo(first.run)
    with pytest.raises(UsageError, match="cannot be undone"):
        local.undo(result.run)


def test_declining_writes_nothing(local):
    local.run(SPEC)
    result = local.undo(confirm=lambda run, changes: False)
    assert (result.problems, local.writes, len(local.board())) == (("Nothing was undone.",), 0, 18)


def test_previews_and_idle_runs_are_passed_over_and_undo_needs_the_store(local):
    local.run(SPEC)
    local.run(SPEC)
    local.plan(CHANGED)
    local.change_machine()
    with pytest.raises(UsageError, match="needs the data folder"):
        local.undo()
    local.machine = 0
    assert local.undo().counts()["removed"] == 18


def test_a_colleague_who_saw_the_backlog_can_create_it_again_after_an_undo(team):
    team.run(SPEC)
    team.change_machine()
    team.plan(SPEC)
    team.machine = 0
    team.undo()
    team.machine = 1
    assert team.run(SPEC).counts()["created"] == 18


def test_a_colleagues_old_record_does_not_overrule_a_backlog_made_again(team):
    team.run(SPEC)
    team.run(CHANGED)
    team.change_machine()
    team.run(CHANGED)
    team.machine = 0
    team.undo()
    team.undo()
    team.run(SPEC)
    team.machine = 1
    assert (team.run(SPEC).problems, team.requests, team.writes) == ((), 0, 0)


def test_the_command_shows_the_changes_and_needs_yes(program):
    run = program(program.write("spec.md", SPEC), "--json").json
    refused = program("undo")
    assert refused.status != 0 and "--yes" in refused.err and run["items"][0]["title"] in refused.err
    assert program("undo", "--yes", "--json").json["changes"]["removed"] == len(run["items"])
    assert "undone" in next(line for line in program("history").out.splitlines() if run["run"] in line)


@pytest.mark.parametrize("closed_before_undo", [True, False])
def test_a_closed_story_that_kept_the_undone_change_does_not_cover_the_earlier_rule(team, closed_before_undo):
    team.run(SPEC)
    team.run(CHANGED)
    story = team.story("RF02")
    (team.people.close if closed_before_undo else team.people.start)(story.id)
    team.undo()
    team.people.close(story.id)
    team.change_machine()
    assert team.run(SPEC).counts()["created"] == 5
    assert "48 hours" in team.people.item(story.id).description
    assert "3 hours" in team.story("RF02").description


def undo_sparing_a_closed_story(team, later=CHANGED):
    team.run(SPEC)
    team.run(later)
    story = team.story("RF02")
    team.people.close(story.id)
    team.undo()
    return story


def stories(team):
    return {card.id for card in team.people.items("story")}


def test_running_the_undone_spec_again_does_not_repeat_a_spared_closed_story(local):
    undo_sparing_a_closed_story(local)
    assert (local.run(CHANGED).counts()["created"], local.requests) == (0, 0)


def into_the_first_story(brief, reply, attempt):
    """A Squad's `change`: a new rule joins the Feature and the Story that exist."""
    for group in brief.groups:
        if group.cover and group.existing and brief.stage != "tasks":
            old = group.existing[0]
            return {"items": [{**old, "requirement_ids": [*old["requirement_ids"], *group.cover]}]}
    return reply


@pytest.mark.parametrize("closed_before_undo", [True, False])
@pytest.mark.parametrize("sync", ["updated it", "replaced a closed one", "created it", "added to it"])
def test_nor_does_a_colleague_repeat_a_spared_closed_story(team, sync, closed_before_undo):
    team.run(SPEC)
    later, rule = (spec_text(4), "RF04") if sync in ("created it", "added to it") else (CHANGED, "RF02")
    if sync == "replaced a closed one":
        team.people.close(team.story(rule).id)
    if sync == "added to it":
        team.squad = Squad(into_the_first_story)
    team.run(later)
    story, before = team.story(rule), stories(team)
    assert len(before) == (3 if sync in ("updated it", "added to it") else 4)
    (team.people.close if closed_before_undo else team.people.start)(story.id)
    team.undo()
    team.people.close(story.id)
    team.squad = Squad()
    team.change_machine()
    result = team.run(later)
    assert (result.exit_status, result.backlog.coverage().missing, stories(team)) == (0, (), before)
    team.change_machine()
    assert (team.run(later).exit_status, team.writes, team.requests) == (0, 0, 0)


def test_a_spared_story_that_is_reopened_keeps_the_rule_that_was_run_again(local):
    story = undo_sparing_a_closed_story(local)
    local.change_machine()
    local.run(CHANGED)
    local.people.start(story.id)
    assert local.run(CHANGED).exit_status == 0
    said = [card.description + card.criteria for card in (local.story("RF02"), *local.tasks(story))]
    assert len(said) == 5 and all("48 hours" in text and "3 hours" not in text for text in said)


@pytest.mark.parametrize("ending", [" Not on Sundays.", "\n  - not on Sundays", "\n\n  [Note] Not Sundays."])
def test_a_spared_closed_story_does_not_cover_its_rule_with_the_end_cut_off(local, ending):
    story = undo_sparing_a_closed_story(local, spec_text(3, changes={2: rule_text(2) + ending}))
    assert "Sundays" in story.description
    assert local.run(SPEC).counts()["created"] == 5


def test_a_spared_story_does_not_take_its_rule_back_once_a_replacement_was_done(local):
    undo_sparing_a_closed_story(local)
    local.run(SPEC)
    local.people.close(local.story("RF02").id)
    assert local.run(CHANGED).counts()["created"] == 5


def test_an_old_preview_does_not_count_on_a_spared_story_that_was_rewritten_since(local):
    story = undo_sparing_a_closed_story(local)
    local.change_machine()
    local.plan(CHANGED)
    local.people.start(story.id)
    local.run(SPEC)
    local.people.close(story.id)
    assert local.run(CHANGED).counts()["created"] == 5


def test_items_restored_from_the_recycle_bin_are_not_created_again(team):
    team.run(SPEC)
    before = team.board().keys()
    team.run(spec_text(4))
    whole = team.board().keys()
    team.undo()
    for id_ in sorted(whole - before):
        team.people.restore(id_)
    assert (team.run(spec_text(4)).exit_status, team.board().keys()) == (0, whole)
    team.change_machine()
    assert (team.run(spec_text(4)).exit_status, team.writes) == (0, 0)
