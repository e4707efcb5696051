import pytest

from backlog_squad.backlog.item import Stage
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import with_dependencies

SPEC = spec_text(3)
LATER = rule_text(2).replace("3 hours", "48 hours")
CHANGED = spec_text(3, changes={2: LATER})
WITHOUT = spec_text(3, changes={2: None})


def touched(team, before):
    return {id_ for id_, card in team.board().items() if id_ not in before or card.rev != before[id_].rev}


@pytest.mark.parametrize("store", [True, False])
def test_the_same_command_again_asks_and_writes_nothing(team, store):
    team.squad = Squad(with_dependencies)
    first, board = team.run(SPEC), team.board()
    if not store:
        team.change_machine()
    again = team.run(SPEC)
    assert (again.exit_status, team.requests, team.writes) == (0, 0, 0)
    assert team.board() == board and again.counts()["unchanged"] == len(board) == 18
    assert again.backlog == first.backlog


@pytest.mark.parametrize("store", [True, False])
def test_one_changed_rule_in_25_touches_only_the_items_that_cite_it(team, store):
    first = team.run(spec_text(25))
    story = team.story("RF13")
    closed, edited, *others = team.tasks(story)
    team.people.close(closed.id)
    team.people.edit(edited.id, "description", "Ask the courier first.")
    team.people.edit(story.id, "title", "The team's own title")
    team.people.start(story.id)
    team.people.assign(story.id)
    team.people.tag(story.id, "urgent")
    child = team.people.add_child(story.id)
    before = team.board()
    if not store:
        team.change_machine()

    result = team.run(spec_text(25, changes={13: rule_text(13).replace("14 hours", "96 hours")}))

    assert result.exit_status == 0 and 0 < team.requests <= 3
    after = team.board()
    assert after.keys() == before.keys() and result.placed.keys() == first.placed.keys()
    assert touched(team, before) == {story.parent, story.id, edited.id, *(task.id for task in others)}
    assert all("96 hours" in after[card.id].description for card in (story, *others))
    assert after[closed.id] == before[closed.id] and after[child] == before[child]
    assert after[edited.id].description == before[edited.id].description
    for name in ("title", "state", "assignee", "tags", "children"):
        assert getattr(after[story.id], name) == getattr(before[story.id], name)


@pytest.mark.parametrize(
    "saved",
    [
        SPEC.replace(" at the ", "\n  at the "),
        "\ufeff" + SPEC.replace("\n", "\r\n").replace("- RF", "* RF"),
        SPEC.replace("courier", "**courier**"),
        "# Parcel lockers\n\n## 2. Area 1\n\n" + "\n".join(reversed(SPEC.splitlines()[-3:])),
    ],
    ids=["reflowed", "saved on Windows", "emphasised", "reordered"],
)
def test_another_layout_of_the_spec_changes_nothing(local, saved):
    local.run(SPEC)
    assert saved != SPEC
    assert (local.run(saved).exit_status, local.requests, local.writes) == (0, 0, 0)


def test_renumbering_rewrites_citations_with_no_model(team):
    team.run(SPEC)
    ids = [team.story(f"RF0{n}").id for n in (1, 2, 3)]
    result = team.run(spec_text(3, changes={1: rule_text(3), 2: rule_text(1), 3: rule_text(2)}))
    assert (result.exit_status, team.requests, len(team.board())) == (0, 0, 18)
    assert [team.story(f"RF0{n}").id for n in (2, 3, 1)] == ids


def test_a_rule_that_is_renumbered_and_edited_at_once_keeps_its_story(local):
    local.run(SPEC)
    story = local.story("RF02")
    result = local.run(CHANGED.replace("RF02", "RF07"))
    assert (result.counts()["created"], result.counts()["obsolete"]) == (0, 0)
    assert local.story("RF07").id == story.id and "48 hours" in local.story("RF07").description


def test_a_conflict_is_reported_every_time_and_commented_once(team):
    team.run(SPEC)
    story = team.story("RF02")
    team.people.edit(story.id, "description", "Our own words")
    for _ in range(3):
        result = team.run(CHANGED)
        assert (result.exit_status, result.counts()["conflicts"]) == (0, 1)
        team.change_machine()
    now = team.people.item(story.id)
    assert (team.writes, now.description, len(now.comments)) == (0, "Our own words", 1)
    assert "48 hours" in now.comments[0] and "48 hours" in now.criteria


def test_an_edit_that_we_would_not_have_changed_is_no_conflict(team):
    team.run(SPEC)
    team.people.edit(team.story("RF02").id, "description", "Our own words")
    assert (team.run(SPEC).counts()["conflicts"], team.writes) == (0, 0)


def test_an_edit_between_our_read_and_our_write_wins(team):
    team.run(SPEC)
    story = team.story("RF02")
    # The record, the note and the Feature come first. Then it is the Story, which has just been read.
    with team.at_write(4, lambda: team.people.edit(story.id, "description", "Just in time")):
        result = team.run(CHANGED)
    now = team.people.item(story.id)
    assert (result.exit_status, result.counts()["conflicts"]) == (0, 1)
    assert (now.description, len(now.comments)) == ("Just in time", 1)


@pytest.mark.parametrize("previewed", [False, True])
def test_a_change_to_a_closed_story_becomes_a_new_story(team, previewed):
    team.run(SPEC)
    story = team.story("RF02")
    if previewed:
        team.plan(CHANGED)
    team.people.close(story.id)
    before = team.board()
    result = team.run(CHANGED)
    new = team.story("RF02")
    assert (result.exit_status, result.counts()["created"]) == (0, 5)
    assert new.id != story.id and "48 hours" in new.description and len(team.tasks(new)) == 4
    assert touched(team, before).isdisjoint([story.id, *story.children])


@pytest.mark.parametrize("first_try", ["none", "failed", "dropped"])
def test_going_back_to_a_rule_after_its_replacement_was_done_is_new_work(local, first_try):
    for text in (SPEC, CHANGED):
        local.run(text)
        local.people.close(local.story("RF02").id)
    if first_try == "failed":
        local.squad = Squad(lambda brief, reply, attempt: "No." if brief.stage is Stage.STORIES else reply)
        assert local.run(SPEC).exit_status == 3
        local.squad = Squad()
    if first_try == "dropped":
        local.run(SPEC)
        local.run(WITHOUT)
        local.people.close(local.story("RF02").id)
    assert local.run(SPEC).counts()["created"] == 5


def test_a_closed_story_gets_no_new_tasks(local):
    assert local.crash(lambda: local.run(SPEC), 9)
    story = local.story("RF02")
    local.people.close(story.id)
    result = local.run(SPEC)
    assert (result.exit_status, local.tasks(story), len(local.people.items("task"))) == (0, [], 8)
    assert all(item["id"] for item in result.summary()["items"])


def test_items_whose_rule_is_gone_are_obsolete_until_it_returns(team):
    team.run(SPEC)
    story, content = team.story("RF02"), team.content()
    assert team.run(WITHOUT).counts()["obsolete"] == 6
    marked = {card.id for card in team.people.items() if "obsolete" in card.tags}
    assert marked == {story.parent, story.id, *story.children} and len(team.board()) == 18
    team.change_machine()
    assert (team.run(WITHOUT).exit_status, team.writes) == (0, 0)
    assert (team.run(SPEC).exit_status, team.requests) == (0, 0)
    assert team.content() == content and len(team.people.comments(story.id)) == 2


def test_a_revived_story_gets_the_tasks_that_a_crash_had_kept_from_the_board(local):
    assert local.crash(lambda: local.run(SPEC), 9)
    local.run(WITHOUT)
    assert local.run(SPEC).exit_status == 0 and len(local.tasks(local.story("RF02"))) == 4


def test_a_revived_story_still_gets_the_change_that_it_had_missed(local):
    local.run(SPEC)
    local.squad = Squad(lambda brief, reply, attempt: {} if brief.stage is Stage.STORIES else reply)
    assert local.run(CHANGED).exit_status == 3
    local.squad = Squad()
    local.run(WITHOUT)
    assert local.run(CHANGED).exit_status == 0
    assert "3 hours" not in local.story("RF02").description + local.story("RF02").criteria


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.parametrize("whole_feature", [True, False])
def test_what_a_person_deleted_stays_deleted_and_shows_in_coverage(team, store, whole_feature):
    team.run(SPEC)
    story = team.story("RF02")
    for id_ in [*story.children, story.id, story.parent] if whole_feature else [story.id]:
        team.people.delete(id_)
    ids = team.board().keys()
    if not store:
        team.change_machine()
    for spec in (SPEC, CHANGED):
        result = team.run(spec)
        coverage = result.backlog.coverage()
        assert (result.exit_status, coverage.missing, coverage.deleted) == (0, ("RF02",), ("RF02",))
        assert team.board().keys() == ids


def test_a_moved_story_is_updated_where_it_now_is(team):
    team.run(SPEC)
    story, theirs = team.story("RF02"), team.people.add("feature", "The team's own")
    team.people.move(story.id, theirs)
    assert team.run(CHANGED).counts()["conflicts"] == 0
    assert team.story("RF02").parent == theirs and "48 hours" in team.story("RF02").description


@pytest.mark.parametrize("how", ["unmark", "move_to_another_project"])
def test_an_item_that_a_person_took_over_is_neither_written_nor_made_again(azure, how):
    azure.run(SPEC)
    story = azure.story("RF02")
    getattr(azure.people, how)(story.id)
    before = azure.people.item(story.id)
    azure.change_machine()
    assert (azure.run(SPEC).exit_status, azure.writes) == (0, 0)
    assert azure.run(CHANGED).exit_status == 0 and azure.people.item(story.id) == before


def depending(links):
    def change(brief, reply, attempt):
        for item in reply["items"] if brief.stage is Stage.STORIES else ():
            item["depends_on"] = links.get(item["requirement_ids"][0], [])
        return reply

    return Squad(change)


def test_deleting_a_predecessor_is_no_edit_of_the_story_that_waited(team):
    team.squad = depending({"RF02": ["RF01"]})
    team.run(SPEC)
    team.people.delete(team.story("RF01").id)
    team.squad = depending({"RF02": ["RF01", "RF03"]})
    assert team.run(CHANGED).counts()["conflicts"] == 0
    assert team.story("RF02").predecessors == (team.story("RF03").id,)


def test_a_dependency_can_change_direction(azure):
    azure.squad = depending({"RF02": ["RF01"]})
    azure.run(SPEC)
    azure.squad = depending({"RF01": ["RF02"]})
    assert azure.run(spec_text(3, changes={1: rule_text(1) + " Twice.", 2: LATER})).problems == ()
    assert azure.story("RF01").predecessors == (azure.story("RF02").id,)
    assert azure.undo().problems == ()
    assert azure.story("RF02").predecessors == (azure.story("RF01").id,)


def test_a_model_replaces_a_revived_outline_in_the_run_that_revives_it(program):
    program(stdin=spec_text(4))
    program(stdin=spec_text(4, changes={2: None}))
    with GeminiStandIn(Squad()) as gemini:
        assert program(stdin=spec_text(4), **gemini.env()).status == 0
        again = program("--json", stdin=spec_text(4), **gemini.env()).json
    assert (again["usage"]["requests"], again["changes"]["updated"]) == (0, 0)


@pytest.mark.parametrize("previewed", [True, False])
def test_a_rule_that_returns_to_a_story_closed_as_obsolete_gets_a_new_story(team, previewed):
    team.run(SPEC)
    story = team.story("RF02")
    team.run(WITHOUT)
    if previewed:
        team.plan(SPEC)
    team.people.close(story.id)
    assert (team.run(WITHOUT).exit_status, team.writes) == (0, 0)
    assert team.run(SPEC).counts()["created"] == 5
    assert team.story("RF02").id != story.id and "obsolete" not in team.story("RF02").tags
    team.change_machine()
    assert (team.run(SPEC).exit_status, team.requests, team.writes) == (0, 0, 0)


def test_a_rule_that_returns_to_a_story_finished_before_it_left_is_not_done_again(local):
    local.run(SPEC)
    local.people.close(local.story("RF02").id)
    local.run(WITHOUT)
    result = local.run(SPEC)
    assert (result.counts()["created"], result.backlog.coverage().missing) == (0, ())


@pytest.mark.parametrize("written", [True, False])
def test_a_new_rule_is_not_covered_by_a_story_that_was_closed_before_it_got_there(local, written):
    def join(brief, reply, attempt):
        group = brief.groups[0]
        if brief.stage is Stage.TASKS:
            return reply
        old = group.existing[0]
        ids = [*old["requirement_ids"], *group.cover]
        return {"items": [{"key": old["key"], "requirement_ids": ids, "description": "Both rules."}]}

    local.run(spec_text(1))
    story, local.squad = local.story("RF01"), Squad(join)
    first = local.run(spec_text(2)) if written else local.plan(spec_text(2)).result
    assert (first.exit_status, first.counts()["created"]) == (0, 0)
    local.people.close(story.id)
    local.squad = Squad()
    assert local.run(spec_text(2)).counts()["created"] == (0 if written else 5)
    assert (local.story("RF02").id == story.id) == written


@pytest.mark.parametrize("how", ["unmark", "move_to_another_project"])
@pytest.mark.parametrize("written", [True, False])
def test_a_story_taken_over_after_a_change_is_replaced_only_if_it_missed_the_change(azure, how, written):
    azure.run(SPEC)
    story = azure.story("RF02")
    (azure.run if written else azure.plan)(CHANGED)
    azure.people.edit(story.id, "description", azure.people.item(story.id).description + "<p>Ours now.</p>")
    getattr(azure.people, how)(story.id)
    assert azure.run(CHANGED).counts()["created"] == (0 if written else 5)
