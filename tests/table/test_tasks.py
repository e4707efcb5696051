from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from backlog_squad.table.agent import Agent
from backlog_squad.table.errors import NotFound, TableError
from backlog_squad.table.table import Table


@pytest.fixture
def task(person, ana, bob, heard):
    task = ana.claim(person.create_task("refunds", "Check the API").id)
    assert heard(ana) == heard(bob) == ["Task 1 is open: Check the API"]
    return task


def test_one_of_many_connections_claims_a_task(tmp_path, table, person, seat):
    names = [seat(f"agent-{number}").name for number in range(6)]
    task, start = person.create_task("refunds", "Contested"), Barrier(len(names))

    def claim(name):
        with closing(Table(tmp_path / "home")) as own:
            start.wait()
            try:
                return Agent(own, name).claim(task.id).owner
            except TableError:
                return None

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(filter(None, pool.map(claim, names))) == [table.task(task.id).owner]


def test_only_the_owner_reports_and_it_can_hand_the_task_back(ana, bob, task, heard):
    with pytest.raises(TableError, match="belongs to ana"):
        bob.update_task(task.id, "done")
    assert ana.claim(task.id) == task
    ana.update_task(task.id, "open", "No access")
    assert heard(bob) == ["Task 1 is open: No access"]
    bob.claim(task.id)
    assert bob.update_task(task.id, "done", "All good").note == "All good"
    with pytest.raises(TableError, match="has ended"):
        bob.update_task(task.id, "working")


def test_an_instruction_is_kept_and_wakes_the_owner(table, person, ana, task, heard):
    person.add_instruction(task.id, "Cover errors too")
    assert [(i.author, i.text) for i in table.task(task.id).instructions] == [("you", "Cover errors too")]
    assert heard(ana) == ["Task 1 has a new instruction: Cover errors too"]


def test_only_the_person_lifts_the_persons_block(table, person, ana, task):
    request = ana.request_approval(task.id, "Drop the table?")
    person.block_task(task.id, "Wait for legal")
    assert table.pending() == []
    for attempt in (
        lambda: ana.update_task(task.id, "working"),
        lambda: ana.update_task(task.id, "open"),
        lambda: ana.request_approval(task.id, "Please?"),
        lambda: ana.withdraw(request.id),
    ):
        with pytest.raises(TableError):
            attempt()
    assert ana.claim(task.id).status == "blocked"
    assert person.unblock_task(task.id).status == "working"
    ana.update_task(task.id, "blocked", "Waiting for a build")
    assert ana.update_task(task.id, "working").blocked_by is None


def test_a_blocked_task_cannot_be_claimed(person, ana):
    task = person.block_task(person.create_task("refunds", "Later").id)
    with pytest.raises(TableError, match="is blocked"):
        ana.claim(task.id)
    assert person.unblock_task(task.id).status == "open"


def test_a_task_stands_still_until_its_approval_is_answered(table, person, ana, bob, task):
    request = ana.request_approval(task.id, "Change the contract?")
    with pytest.raises(TableError, match="waits for the person"):
        ana.update_task(task.id, "done")
    with pytest.raises(TableError, match="not about a task that bob created"):
        bob.refuse_approval(request.id)
    with pytest.raises(TableError, match="not blocked"):
        person.unblock_task(task.id)
    person.allow(request.id)
    assert table.task(task.id).status == "working"


def test_an_agent_cancels_only_what_it_created(table, person, ana, bob, task, heard):
    with pytest.raises(TableError, match="Only the person or its creator"):
        ana.cancel_task(task.id)
    ana.request_approval(task.id, "May I?")
    person.cancel_task(task.id, "Out of scope")
    assert (heard(ana), table.pending()) == (["Task 1 was cancelled: Out of scope"], [])
    own = bob.cancel_task(bob.create_task("refunds", "Mine").id)
    assert table.tasks(status="cancelled")[-1] == own


@pytest.mark.parametrize("number", [0, -1, 10**30])
def test_an_unknown_number_is_not_found(table, number):
    for read in (table.task, table.authorization):
        with pytest.raises(NotFound):
            read(number)
