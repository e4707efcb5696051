import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.core.errors import StoreError
from backlog_squad.formats.record import NOTE_FILE
from tests.support.azure.faults import FAULTS
from tests.support.sequences import live
from tests.support.squad import NOTE, Squad, spec_text
from tests.support.team import team_on, with_dependencies
from tests.support.trials import fault_trial

SPEC = spec_text(3)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_run_outlives_each_fault_on_creates_and_updates(azure, fault):
    azure.squad = Squad(with_dependencies)
    azure.azure.faults.schedule(fault)
    azure.azure.faults.schedule(fault, after=1)
    azure.azure.faults.schedule(fault, after=1)
    result = azure.run(SPEC)
    azure.azure.settle()
    assert azure.azure.faults.injected == [fault] * 3
    assert (result.problems, result.counts()["created"], len(azure.board())) == ((), 18, 18)


@pytest.mark.parametrize("seed", range(2))
def test_seeded_faults_end_with_the_whole_backlog(tmp_path, seed):
    trial = fault_trial(tmp_path, seed, rate=0.25, requirements=4)
    assert trial.faults and (trial.whole, trial.duplicates, trial.repeated_requests) == (True, 0, 0)


@pytest.mark.parametrize("seed", [*range(7), 21, 23])
def test_the_promises_hold_through_a_seeded_life(tmp_path, seed):
    live(tmp_path, seed)


def test_an_account_that_may_not_create_tags_publishes_without_them(azure):
    azure.azure.project.may_create_tags = False
    assert (azure.run(SPEC).exit_status, len(azure.board())) == (0, 18)


def test_a_write_that_lands_after_it_was_sent_again_is_taken_back(azure):
    azure.azure.faults.late_by = 1000
    azure.azure.faults.schedule("late commit", after=2)
    azure.run(SPEC)
    azure.azure.settle()
    assert azure.duplicates() == 12
    assert (azure.run(SPEC).exit_status, azure.duplicates(), len(azure.board())) == (0, 0, 18)


def test_ctrl_c_ends_with_130_and_the_same_command_finishes(team):
    def interrupt():
        raise KeyboardInterrupt

    with team.at_write(7, interrupt, committed=True):
        assert team.run(SPEC).exit_status == 130
    assert (team.run(SPEC).exit_status, team.requests, len(team.board())) == (0, 0, 18)


@pytest.mark.parametrize("store", [True, False])
def test_when_the_model_gives_out_the_same_command_asks_only_for_the_rest(team, store):
    team.squad = Squad(lambda brief, reply, attempt: {} if brief.stage is Stage.TASKS else reply)
    assert (team.run(SPEC).exit_status, len(team.board())) == (3, 6)
    team.squad = Squad()
    if not store:
        team.change_machine()
    assert (team.run(SPEC).exit_status, len(team.board())) == (0, 18)
    assert {brief.stage for brief in team.squad.briefs} == {Stage.TASKS}


def test_the_note_and_set_aside_decisions_are_recovered_from_the_board(team):
    def set_aside_the_passage(brief, reply, attempt):
        if brief.stage is not Stage.FEATURES:
            return reply
        [passage] = [requirement.id for requirement in brief.requirements if not requirement.labelled]
        items = [item for item in reply["items"] if passage not in item["requirement_ids"]]
        return {"items": items, "set_aside": [{"id": passage, "reason": "Only an opinion."}]}

    spec = spec_text(2) + "\n## Remarks\n\nThe lockers should feel friendly to everyone who uses them.\n"
    team.squad = Squad(set_aside_the_passage)
    team.run(spec)
    team.change_machine()
    backlog = team.run(spec).backlog
    assert (team.requests, team.writes, backlog.note) == (0, 0, NOTE)
    assert list(backlog.dismissed.values()) == ["Only an opinion."]


def test_every_feature_learns_of_the_others_although_the_run_that_made_them_died(local, tmp_path):
    with team_on("local", tmp_path / "rehearsal") as rehearsal:
        rehearsal.run(SPEC)
    assert local.crash(lambda: local.run(SPEC), rehearsal.writes - 1)
    local.run(SPEC)
    story = local.story("RF01")
    for id_ in (*story.children, story.id, story.parent):
        local.people.delete(id_)
    local.change_machine()
    assert (local.run(SPEC).backlog.coverage().deleted, len(local.board())) == (("RF01",), 12)
    assert all(NOTE_FILE in feature.attachments for feature in local.people.items("feature"))


def test_a_run_after_an_interrupted_undo_creates_the_backlog_again_on_any_machine(team):
    team.run(SPEC)
    content = team.content()
    assert team.crash(team.undo, 22)
    assert len(team.board()) == 2
    team.change_machine()
    assert (team.run(SPEC).exit_status, team.requests, team.content()) == (0, 0, content)


def test_a_backlog_that_a_person_deleted_whole_stays_deleted_until_its_run_is_undone(local):
    local.run(SPEC)
    for id_ in local.board():
        local.people.delete(id_)
    assert (local.run(SPEC).backlog.coverage().covered, local.board()) == (0, {})
    local.undo()
    assert local.run(SPEC).counts()["created"] == 18


def test_a_missing_record_stops_the_run_before_it_can_duplicate_anything(azure):
    azure.run(SPEC)
    azure.azure.project.files.clear()
    azure.change_machine()
    result = azure.run(SPEC)
    assert (result.exit_status, azure.writes) == (1, 0) and "is missing" in result.problems[0]


def test_a_second_run_on_the_same_machine_is_refused(local):
    def meanwhile():
        with pytest.raises(StoreError, match="Another run"):
            local.run(SPEC)
        refused.append(True)

    refused = []
    with local.at_write(4, meanwhile):
        assert local.run(SPEC).exit_status == 0
    assert refused and len(local.board()) == 18


def test_twins_from_two_machines_are_reported_until_a_person_deletes_them(team):
    def meanwhile():
        team.change_machine()
        assert team.run(SPEC).exit_status == 0

    with team.at_write(1, meanwhile):
        result = team.run(SPEC)
    twins = team.board().keys() - {placed.id for placed in result.placed.values()}
    assert (result.exit_status, len(twins)) == (3, 18)
    assert all(f"#{id_}" in result.problems[0] for id_ in twins)
    assert team.run(SPEC).exit_status == 3
    for id_ in twins:
        team.people.delete(id_)
    for team.machine in (0, 1, 2):
        result = team.run(SPEC)
        assert (result.exit_status, result.backlog.coverage().covered, len(team.board())) == (0, 3, 18)
