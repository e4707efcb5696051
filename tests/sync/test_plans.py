import json
from contextlib import closing

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.boards.local import LocalBoard
from backlog_squad.core.errors import UsageError
from backlog_squad.flows.checkpoints import Decision
from backlog_squad.service.apply import read_plan
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import with_dependencies

SPEC = spec_text(3)
CHANGED = spec_text(3, changes={2: rule_text(2).replace("3 hours", "48 hours")})


def edited(team, plan, edit=lambda items: None, changes=lambda changes: None):
    """The plan after its file's list of items, and that of changes, have been edited."""
    document = json.loads(plan.to_json())
    edit(document["backlog"]["items"])
    changes(document.get("changes"))
    path = team.folder / "plan.json"
    path.write_text(json.dumps(document))
    return read_plan(path)


def test_a_preview_shows_every_kind_of_change_and_the_next_run_makes_them_for_free(team):
    team.squad = Squad(with_dependencies)
    team.run(spec_text(4))
    team.people.edit(team.story("RF02").id, "description", "Our own words")
    spec = spec_text(5, changes={2: rule_text(2) + " Twice.", 4: None})
    board = team.board()
    preview = team.plan(spec).result
    assert {c.action for c in preview.changes} == {"create", "update", "unchanged", "conflict", "obsolete"}
    assert (team.writes, team.board()) == (0, board) and team.requests
    assert team.run(spec).changes == preview.changes and team.requests == 0


def test_the_commands_plan_and_apply_on_another_machine_with_no_model(program, tmp_path):
    spec = program.write("spec.md", SPEC)
    with AzureStandIn() as azure:
        drafting = azure.env() | {"LLM_MODEL": "outline"}
        dry = program(spec, "--dry-run", "--json", **drafting).json
        assert program("plan", spec, "-o", "plan.json", **drafting).status == 0
        assert azure.counts.positions == 0
        applied = program(
            "apply", "plan.json", "--json", **azure.env(), BACKLOG_SQUAD_HOME=str(tmp_path / "b")
        )
        assert (applied.status, applied.json["usage"]["requests"]) == (0, 0)
        assert sorted(item.title for item in azure.items.values()) == sorted(i["title"] for i in dry["items"])
    elsewhere = program("apply", "plan.json")
    assert elsewhere.status == 2 and "is meant for" in elsewhere.err


def test_edits_are_written_and_later_runs_keep_them(team):
    def edit(items):
        items[1] |= {"title": "Entregar a encomenda", "estimate": 8}
        items[2] = {"key": "mine", "type": "task", "title": "Call the vendor", "parent_key": items[1]["key"]}

    plan = edited(team, team.plan(SPEC).plan, edit)
    assert (team.apply(plan).exit_status, team.requests) == (0, 0)
    story = team.story("RF01")
    assert (story.title, story.estimate) == ("Entregar a encomenda", 8)
    assert len(team.tasks(story)) == 4 and "Call the vendor" in [task.title for task in team.tasks(story)]
    assert (team.apply(plan).exit_status, team.writes) == (0, 0)
    assert (team.run(SPEC).exit_status, team.requests, team.writes) == (0, 0, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_saved_by_a_windows_editor_reads_the_same(local, encoding):
    plan = local.plan(spec_text(1, title="Devolução à vista")).plan
    path = local.folder / "plan.json"
    path.write_bytes(plan.to_json().replace("\n", "\r\n").encode(encoding))
    assert read_plan(path) == plan


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"version": 1,\n}', "line 2"),
        (b"", "not valid JSON"),
        (b"[]", 'no "version"'),
        (b'{"version": true}', 'no "version"'),
        (b'{"version": 3}', "Upgrade"),
        (b'{"version": 1, "bord": "x"}', "bord"),
        (b'{"version": 1, "board": "\\ud83d"}', "line 1"),
        (b'{"version": 1, "items": [{"key": "S-1", "estimate": 8, "estimate": 3}]}', "'estimate'.*'S-1'"),
    ],
)
def test_a_file_that_is_no_plan_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "plan.json").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        read_plan(tmp_path / "plan.json")


def test_every_mistake_in_an_edited_plan_is_listed_and_nothing_is_written(local):
    def edit(items):
        items[1]["parent_key"] = items[6]["key"]
        items[2]["parent_key"] = "invented"
        items[3]["title"] = "x" * 256
        items[4]["title"] = items[5]["title"]
        items[7]["requirement_ids"] = ["RF99"]
        items.append(items[-1])

    plan = edited(local, local.plan(SPEC).plan, edit)
    with pytest.raises(UsageError) as refusal:
        local.apply(plan)
    for cause in (
        "RF01 is not a requirement of its feature",
        "invented",
        "255",
        "same title",
        "RF99",
        "used 2 times",
    ):
        assert cause in str(refusal.value)
    assert local.writes == 0


@pytest.mark.parametrize(
    "edit", [lambda entries: entries[2].update(title="Call the vendor"), lambda entries: entries.pop(2)]
)
def test_an_edit_in_the_list_of_changes_alone_is_refused_and_not_ignored(local, edit):
    plan = local.plan(spec_text(1)).plan
    with pytest.raises(UsageError, match=f'{plan.changes[2].key}: an edit under "changes"'):
        local.apply(edited(local, plan, changes=edit))
    assert local.apply(edited(local, plan, edit, edit)).exit_status == 0
    assert plan.changes[2].title not in [card.title for card in local.board().values()]


def test_a_new_story_cannot_stay_under_a_feature_that_will_not_be_created(local):
    plan = edited(local, local.plan(SPEC).plan, lambda items: items[0].update(status="obsolete"))
    with pytest.raises(UsageError, match="is obsolete; move or drop it"):
        local.apply(plan)


def test_an_abort_at_a_checkpoint_says_only_that(local):
    stopped = local.run(SPEC, checkpoint=lambda stage, backlog: Decision(abort=stage is Stage.FEATURES))
    [problem] = stopped.problems
    assert (stopped.exit_status, local.writes) == (3, 0) and "Stopped at a checkpoint" in problem
    assert (
        local.run(SPEC, checkpoint=lambda stage, backlog: Decision()).exit_status,
        len(local.board()),
    ) == (0, 18)
    assert len(local.squad.asked(Stage.FEATURES)) == 1


def test_a_dependency_that_the_model_left_dangling_does_not_block_its_plan(local):
    def change(brief, reply, attempt):
        for item in reply["items"] if brief.stage is Stage.STORIES else ():
            item["depends_on"] = ["the payment gateway"]
        return reply

    local.squad = Squad(change)
    result = local.apply(local.plan(SPEC).plan)
    assert result.exit_status == 0 and any("payment gateway" in f.message for f in result.findings)


def test_a_published_item_taken_out_of_a_plan_becomes_obsolete(local):
    local.run(SPEC)
    result = local.apply(edited(local, local.plan(SPEC).plan, lambda items: items.pop(2)))
    assert (result.exit_status, result.counts()["obsolete"], len(local.board())) == (0, 1, 18)


def test_a_story_made_obsolete_in_a_plan_takes_its_tasks_along_and_leaves_a_gap(local):
    result = local.apply(
        edited(local, local.plan(SPEC).plan, lambda items: items[1].update(status="obsolete"))
    )
    assert (result.exit_status, result.backlog.coverage().missing) == (3, ("RF01",))
    assert len(local.board()) == 13 and not any("could not" in problem for problem in result.problems)


@pytest.mark.parametrize(
    "event",
    [
        lambda team: team.run(spec_text(4)),
        lambda team: team.people.edit(team.story("RF02").id, "title", "Ours now"),
        lambda team: team.people.close(team.story("RF02").id),
        lambda team: team.people.delete(team.story("RF02").id),
    ],
    ids=["another run", "edited", "closed", "deleted"],
)
def test_a_stale_plan_is_refused(local, event):
    local.run(SPEC)
    plan = local.plan(CHANGED).plan
    event(local)
    result = local.apply(plan)
    assert (result.exit_status, local.writes) == (2, 0) and "stale" in result.problems[0]


def test_an_edit_to_an_item_that_the_plan_leaves_alone_does_not_make_it_stale(local):
    local.run(SPEC)
    plan = local.plan(CHANGED).plan
    local.people.edit(local.story("RF01").id, "title", "Ours now")
    assert local.apply(plan).counts()["updated"] == 6


@pytest.mark.parametrize("begun_by_a_run", [False, True])
def test_an_interrupted_apply_is_finished_by_the_same_command_on_any_machine(team, begun_by_a_run):
    if begun_by_a_run:
        assert team.crash(lambda: team.run(SPEC), 3, committed=True)
        assert team.crash(lambda: team.run(SPEC), 2)
    plan = team.plan(SPEC).plan
    assert team.crash(lambda: team.apply(plan), 8, committed=True)
    team.change_machine()
    assert (team.apply(plan).problems, len(team.board()), team.duplicates()) == ((), 18, 0)


@pytest.mark.parametrize("store", [True, False])
def test_a_model_replaces_an_outline_but_not_what_a_person_wrote_in_its_plan(program, tmp_path, store):
    spec, path = program.write("spec.md", SPEC), program.folder / "plan.json"
    program("plan", spec, "-o", path)
    document = json.loads(path.read_text())
    items = document["backlog"]["items"]
    first, second, third = (item for item in items if item["type"] == "story")
    task = next(item for item in items if item.get("parent_key") == third["key"])
    added = {"key": "mine", "type": "task", "title": "Call the vendor", "parent_key": third["key"]}
    first |= {"title": "My own words", "criteria": "It works at night too."}
    second["estimate"] = 8
    task["description"] = "Ask the depot first."
    items.append(added)
    document["backlog"]["note"] = "Our own note."
    path.write_text(json.dumps(document))
    assert program("apply", path).status == 0

    def cards():
        with closing(LocalBoard(program.home / "board.sqlite3")) as board:
            return {
                card.key: (card.title, card.description, card.estimate) for card in people_at(board).items()
            }

    before, squad = cards(), Squad()
    for file in () if store else program.home.glob("store.sqlite3*"):
        file.unlink()
    with GeminiStandIn(squad) as gemini:
        assert program(spec, **gemini.env()).status == 0
        again = program(spec, "--json", **gemini.env()).json
        assert "no language model was used for some items" in program(spec, **gemini.env()).out
    kept = {key for key, card in cards().items() if card == before[key]}
    assert kept == {first["key"], second["key"], task["key"], "mine"}
    assert {brief.architecture_note for brief in squad.briefs} == {"Our own note."}
    assert again["usage"]["requests"] == 0


@pytest.mark.parametrize(
    ("criteria", "found"),
    [
        ("It works at night too.", set()),
        (
            "Scenario: [RF01] At night\n  Given a parcel\n  When left\n  Then it waits",
            {"no_failure_scenario"},
        ),
    ],
)
def test_a_reworded_outline_story_is_held_to_gherkin_only_once_it_has_a_scenario(local, criteria, found):
    local.use_outline()
    plan = edited(local, local.plan(SPEC).plan, lambda items: items[1].update(criteria=criteria))
    codes = {finding.code for finding in local.apply(plan).findings}
    assert codes & {"bad_gherkin", "no_failure_scenario"} == found


def test_an_item_that_the_outline_wrote_again_is_a_placeholder_again(local):
    local.use_outline()
    local.apply(edited(local, local.plan(SPEC).plan, lambda items: items[6].update(title="My own words")))
    assert [item.title for item in local.run(SPEC).backlog.items if not item.placeholder] == ["My own words"]
    assert all(item.placeholder for item in local.run(CHANGED).backlog.items)


def test_a_story_reopened_after_a_preview_is_updated_and_not_replaced(team):
    team.run(SPEC)
    story = team.story("RF02")
    team.people.close(story.id)
    assert team.plan(CHANGED).result.counts()["created"] == 5
    team.people.start(story.id)
    assert team.run(CHANGED).counts()["created"] == 0
    assert "48 hours" in team.people.item(story.id).description
