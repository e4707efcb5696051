"""Whoever waits for something is told when it will not come, and a person always has a next step."""

from contextlib import closing

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table import hand_edits, squad_requests
from backlog_squad.table.errors import TableError
from backlog_squad.table.jobs import Workshop
from backlog_squad.wiring import Context
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text
from tests.table.desk import TOPIC, Desk
from workflow import wire


def test_disconnecting_an_agent_frees_its_tasks_and_refuses_its_requests(table, person, ana, bob, heard):
    task, held = (ana.claim(person.create_task("refunds", title).id) for title in ("Check", "Later"))
    person.block_task(held.id)
    requests = [ana.request_approval(task.id, "Go on?"), ana.ask_to_erase("refunds", "delete_topic", "Done.")]
    person.allow(requests[1].id)
    heard(bob)
    person.disconnect("ana")
    assert [table.authorization(each.id).state for each in requests] == ["refused", "refused"]
    assert heard(bob) == [f"Task {task.id} was taken from ana, who was disconnected."]
    assert bob.claim(task.id).owner == "bob"
    assert (table.task(held.id).status, table.task(held.id).owner) == ("blocked", None)


@pytest.mark.parametrize(
    ("erase", "news"), [("reset_topic", "was reset"), ("delete_topic", "#refunds was deleted")]
)
def test_erasing_a_topic_tells_its_members_and_whoever_waits_there(table, person, seat, heard, erase, news):
    member, asker, stranger = seat("ana"), seat("bob"), seat("eva", topic=None)
    asker.ask("refunds", "May I?")
    asker.release("refunds")
    getattr(person, erase)("refunds")
    assert [[news in text for text in heard(each)] for each in (member, asker, stranger)] == [
        [True],
        [True],
        [],
    ]
    assert [topic.name for topic in table.topics()] == (["refunds"] if erase == "reset_topic" else [])
    with pytest.raises(TableError, match="no topic"):
        table.messages("")


def test_a_message_names_those_who_were_not_listening(table, person, ana, bob, heard):
    heard(bob)
    person.post("refunds", "Anyone there?")
    message = table.messages("refunds").messages[-1]
    assert (message.to, message.away) == (("ana", "bob"), ("ana",))


def test_a_corrected_key_is_used_with_no_restart(program):
    with GeminiStandIn(Squad()) as gemini:
        settings = gemini.env()
        key = settings.pop("GEMINI_API_KEY")
        program.write(".env", "GEMINI_API_KEY=a-mistyped-key\n")
        with program.entered(**settings), closing(Workshop(Context(wire()), wire)) as workshop:
            desk = Desk(workshop)
            assert "GEMINI_API_KEY" in desk.draft().problem
            program.write(".env", f"GEMINI_API_KEY={key}\n")
            assert desk.again().state == "done"


def test_a_failure_names_the_pages_option_and_no_flag(desk):
    desk = desk(AzureStandIn(), GeminiStandIn(Squad()))
    problem = desk.draft(choices=Choices(placement={"parent": 999})).problem
    assert problem.startswith('The option "Parent" 999: this project has no such work item.')


def test_options_that_an_edited_draft_would_ignore_are_refused(desk):
    desk = desk()
    desk.draft()
    desk.edit(desk.items()[0], title="My own words")
    for choice in ({"adopt": True}, {"stack": "Go"}):
        with pytest.raises(TableError, match="drafts afresh"):
            desk.again(**choice)


@pytest.mark.parametrize("published", [False, True])
def test_a_dropped_storys_requirement_is_covered_again_in_one_step(desk, published):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    story = desk.story("RF02")
    hand_edits.drop_item(desk.workshop, TOPIC, story.key, story.stamp)
    if published:
        desk.publish()
    desk.again()
    assert desk.view().backlog.gaps == ()
    assert desk.story("RF02").editable


def test_ids_are_taken_in_any_case(desk):
    desk = desk()
    desk.draft()
    first, second = desk.story("RF01"), desk.story("RF04")
    desk.edit(second, requirement_ids=["rf04"], depends_on=[first.key.swapcase()])
    assert (desk.story("RF04").requirement_ids, desk.story("RF04").depends_on) == (("RF04",), (first.key,))


def test_only_a_spec_that_can_be_read_gets_a_topic(desk):
    desk = desk()
    with pytest.raises(UsageError, match="is empty"):
        squad_requests.start_in_new_topic(desk.workshop, desk.person, ("empty.md", b" "))
    work = squad_requests.start_in_new_topic(
        desk.workshop, desk.person, ("Lockers.md", spec_text(2).encode())
    )
    assert work.ended.wait(120)
    assert [topic.name for topic in desk.table.topics()] == ["lockers", "lockers-2"]
