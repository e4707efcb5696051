"""No edit is lost, no item is written twice, and nothing is approved that the person did not read."""

import threading

import pytest

from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.table import hand_edits, publishing
from backlog_squad.table.errors import TableError
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, rule_text, spec_text
from tests.table.desk import TOPIC

CHANGED = spec_text(4, changes={1: rule_text(1).replace("2 hours", "5 hours")})
MINE = "As a night courier, I hand it over within 2 hours."


def choose(desk, item, choice):
    stamp = next(each.stamp for each in desk.view().backlog.items if each.key == item.key)
    hand_edits.choose_version(desk.workshop, TOPIC, item.key, stamp, choice)


@pytest.mark.parametrize(("published", "choice"), [(False, "keep"), (True, "replace")])
def test_an_edit_that_a_changed_spec_touches_stays_beside_the_squads_version(desk, published, choice):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    desk.edit(desk.story("RF01"), description=MINE)
    if published:
        desk.publish()
    desk.draft(CHANGED)
    story = desk.story("RF01")
    assert story.description == MINE
    assert "5 hours" in story.criteria
    [rewrite] = desk.view().backlog.rewrites
    [versions] = rewrite.fields
    assert (versions.field, versions.person) == ("description", MINE)
    assert "5 hours" in versions.squad
    with pytest.raises(TableError, match="Choose between them"):
        desk.publish()

    desk.again()
    choose(desk, story, choice)
    assert desk.story("RF01").description == (MINE if choice == "keep" else versions.squad)
    assert desk.publish().status == "complete"


def test_a_revision_rewrites_the_edited_story_that_was_named_and_spares_its_edited_task(desk):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    story, task = desk.items()[0], desk.items(ItemType.TASK)[0]
    desk.edit(task, description="My own steps.")
    desk.edit(story, description=MINE)
    desk.revise("givaldo", [story.key.lower()])
    assert "night shift" in desk.items()[0].description
    assert desk.items(ItemType.TASK)[0].description == "My own steps."
    assert [rewrite.key for rewrite in desk.view().backlog.rewrites] == [task.key]


def test_an_edit_leaves_a_pending_change_owed(desk):
    def never_revises(brief, reply, attempt):
        return {"items": []} if brief.stage is Stage.STORIES and brief.groups[0].revise else reply

    desk = desk(GeminiStandIn(Squad(never_revises)))
    desk.draft()
    desk.draft(CHANGED)
    desk.edit(desk.story("RF01"), priority=1)
    assert "RF01" in desk.story("RF01").changed
    assert desk.preview().gaps
    assert desk.publish().status == "incomplete"


def test_a_draft_that_is_older_than_its_spec_is_never_published_as_complete(desk):
    desk = desk()
    desk.draft()
    with desk.table.store.change():
        work = desk.start(CHANGED)
        work.context.clock.stop()
    desk.ended(work)
    desk.edit(desk.story("RF01"), priority=1)
    desk.publish()
    assert desk.said().text.startswith("Published, but incomplete")


def test_a_published_backlog_keeps_its_name_and_its_language(desk):
    desk = desk()
    desk.draft()
    desk.publish()
    with pytest.raises(TableError, match="written a second time"):
        desk.again(name="Lockers 2")
    with pytest.raises(TableError, match="stays in the language"):
        desk.again(language="pt")
    assert desk.draft(spec_text(4, title="Lockers, second edition")).state == "done"
    assert desk.again(name=None).state == "done"
    assert desk.preview().backlog == "Parcel lockers"
    assert "create" not in desk.preview().counts


def test_a_withdrawn_request_publishes_nothing_and_a_waiting_one_gets_its_answer(desk):
    desk = desk()
    desk.draft()
    request = desk.ask()
    seal = publishing.preview_request(desk.workshop, request.id).seal
    desk.agent.withdraw(request.id, "Not ready after all.")
    with pytest.raises(TableError, match="Not ready after all"):
        publishing.start_publishing(desk.workshop, TOPIC, seal, request.id)
    assert desk.preview().counts.keys() == {"create"}
    request = desk.ask()
    desk.ended(publishing.start_publishing(desk.workshop, TOPIC, seal, request.id, "Go ahead."))
    assert desk.table.authorization(request.id).answer == "Go ahead."


def test_a_topic_is_not_erased_under_a_publication_and_a_stopped_one_says_so_until_it_is_finished(desk):
    azure, writing, stopped = AzureStandIn(), threading.Event(), threading.Event()
    desk = desk(azure, GeminiStandIn(Squad()))
    desk.draft()
    preview = desk.preview()
    azure.after_write = lambda position: position == 3 and (writing.set(), stopped.wait(120))
    work = publishing.start_publishing(desk.workshop, TOPIC, preview.seal)
    assert writing.wait(120)
    try:
        for erase in (desk.person.reset_topic, desk.person.delete_topic):
            with pytest.raises(TableError, match="being published"):
                erase(TOPIC)
    finally:
        desk.workshop.interrupt()
        stopped.set()
    desk.ended(work)
    desk.edit(desk.items()[-1], priority=1)
    desk.preview()
    assert desk.view().half_published

    desk.person.reset_topic(TOPIC)
    assert "half done" in desk.said().text
    desk.draft()
    desk.publish()
    assert len(azure.items) == len(preview.changes)
    assert not desk.view().half_published
    _, report = desk.table.attachment(desk.view().published_report.id)
    assert desk.items()[0].title in report.read_text(encoding="utf-8")


def test_the_plan_names_the_checks_that_fail(desk):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    assert desk.preview().errors == ()
    desk.edit(desk.items()[0], criteria="It works.")
    assert {error.keys[0] for error in desk.preview().errors} == {desk.items()[0].key}
