"""A topic's draft: its jobs, edits and approvals, on the local board or the stand-ins."""

import asyncio
import os
import subprocess
import sys
import threading

import pytest

from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.table import hand_edits, publishing, squad_requests
from backlog_squad.table.draft_view import view_draft
from backlog_squad.table.errors import OverLimit, TableError
from backlog_squad.table.jobs import Busy
from backlog_squad.table.limits import MAX_CHAIN
from backlog_squad.table.mentions import answer_mentions
from backlog_squad.table.table import poll
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.program import ROOT
from tests.support.squad import Squad, spec_text
from tests.table.desk import TOPIC


def test_an_edit_voids_a_request_and_an_approval_of_the_earlier_plan(desk):
    desk = desk()
    desk.draft()
    request = desk.ask()
    with pytest.raises(TableError, match="from its plan"):
        publishing.allow(desk.table, request.id)
    desk.edit(desk.items()[0], title="Another title")
    assert desk.table.authorization(request.id).state == "refused"
    desk.preview()
    with pytest.raises(TableError, match="has changed since you saw it"):
        publishing.publish(desk.workshop, TOPIC, request.subject)
    assert desk.preview().counts.keys() == {"create"}


def test_a_change_on_the_board_voids_an_approval_and_is_never_overwritten(desk):
    azure = AzureStandIn()
    desk = desk(azure, GeminiStandIn(Squad()))
    desk.draft()
    assert desk.publish().status == "complete"
    story = desk.items()[0]
    desk.edit(story, title="From the table")
    request = desk.ask()
    azure.project.update(story.on_board.id, [{"op": "add", "path": "/fields/System.Title", "value": "Mine"}])
    azure.reset_counts()
    with pytest.raises(TableError, match="board has changed"):
        publishing.publish(desk.workshop, TOPIC, request.subject)
    assert azure.counts.writes == 0
    assert desk.preview().counts == {"conflict": 1}
    desk.publish()
    assert azure.items[story.on_board.id].title == "Mine"


def test_a_stopped_publication_can_be_edited_and_finished_with_no_twins(desk):
    azure = AzureStandIn()
    desk = desk(azure, GeminiStandIn(Squad()))
    desk.draft()
    preview = desk.preview()
    azure.after_write = lambda position: position == 3 and desk.workshop.interrupt()
    assert desk.ended(publishing.start_publishing(desk.workshop, TOPIC, preview.seal)).state == "interrupted"
    assert 0 < len(azure.items) < len(preview.changes)
    desk.edit(desk.items()[0], title="Edited in between")
    assert desk.publish().status == "complete"
    assert len(azure.items) == len(preview.changes)


def test_a_bad_or_outdated_edit_changes_nothing(desk):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    story = desk.items()[0]
    for fields, reason in [
        ({"title": "x" * 256}, "the title has 256 characters"),
        ({"requirement_ids": ("RF99",)}, "RF99 is not a requirement of its feature"),
        ({"depends_on": ("nothing",)}, "not in the plan"),
    ]:
        with pytest.raises(TableError, match=reason):
            desk.edit(story, **fields)
    assert desk.items()[0] == story
    desk.edit(story, criteria="It works.")
    findings = view_draft(desk.table, TOPIC).backlog.findings
    assert any(finding.kind == "error" and story.key in finding.keys for finding in findings)
    with pytest.raises(TableError, match="after you opened it"):
        desk.edit(story, criteria="From an older view.")


def test_dropping_a_feature_drops_its_tree_and_shows_the_gap(desk):
    desk = desk()
    desk.draft()
    feature = desk.items(ItemType.FEATURE)[0]
    hand_edits.drop_item(desk.workshop, TOPIC, feature.key, feature.stamp)
    backlog = view_draft(desk.table, TOPIC).backlog
    assert backlog.coverage.missing == feature.requirement_ids
    assert not any(set(item.requirement_ids) & set(feature.requirement_ids) for item in backlog.items)
    assert desk.draft().state == "done"
    assert view_draft(desk.table, TOPIC).backlog.coverage.missing == ()


def test_an_edited_outline_story_is_not_held_to_gherkin_until_it_has_a_scenario(desk):
    def complaints():
        findings = view_draft(desk.table, TOPIC).backlog.findings
        return {finding.code for finding in findings if finding.kind in ("error", "warning")}

    desk = desk()
    desk.draft()
    desk.edit(desk.items()[0], title="My own words", criteria="It works at night too.")
    assert complaints() == set()
    desk.publish()
    assert complaints() == set()
    desk.edit(desk.items()[0], criteria="Scenario: At night\n  Given a parcel\n  When left\n  Then it waits")
    assert "no_failure_scenario" in complaints()


def test_edits_made_with_no_keys_are_not_stranded_once_keys_are_set(desk):
    keyless = desk()
    keyless.draft()
    keyless.edit(keyless.items()[0], title="My own words")
    azure = AzureStandIn()
    keyed = desk(azure, GeminiStandIn(Squad()))
    assert keyed.draft().state == "done"
    assert "Discard my changes" in keyed.table.messages(TOPIC).messages[-1].text
    assert keyed.publish().status == "complete"
    assert (keyed.items()[0].title, azure.items) == ("My own words", {})
    keyed.draft(discard_edits=True)
    assert keyed.publish().status == "complete"
    assert azure.items


def test_an_edited_draft_that_another_run_made_stale_names_the_way_out(desk, program):
    desk = desk()
    desk.draft()
    desk.edit(desk.items()[0], title="My own words")
    assert program("run", program.write("spec.md", spec_text(5))).status == 0
    problem = desk.draft().problem
    assert "stale" in problem
    assert "Discard my changes" in problem
    assert desk.draft(discard_edits=True).state == "done"


def test_a_draft_that_was_not_brought_up_to_a_new_spec_says_so(desk):
    desk = desk()
    desk.draft()
    with desk.table.store.change():
        work = desk.start(spec_text(5))
        work.context.clock.stop()
    assert desk.ended(work).state == "interrupted"
    assert "older than the topic's spec" in desk.preview().gaps[0]
    assert view_draft(desk.table, TOPIC).backlog.gaps == desk.preview().gaps
    desk.ended(squad_requests.start_draft(desk.workshop, desk.person, TOPIC))
    assert desk.preview().gaps == ()


@pytest.mark.parametrize("published", [False, True])
@pytest.mark.parametrize("namesakes", [False, True])
def test_merged_features_keep_their_stories_and_can_be_published_and_dropped(desk, published, namesakes):
    def merge(brief, reply, attempt):
        if brief.stage is not Stage.FEATURES or not brief.groups[0].request:
            return reply
        ids = [*first.requirement_ids, *second.requirement_ids]
        return {"items": [{"key": first.key, "requirement_ids": ids}], "remove": [second.key]}

    desk = desk(GeminiStandIn(Squad(merge, stories_per_feature=2)))
    desk.draft(spec_text(6))
    first, second, _ = desk.items(ItemType.FEATURE)
    for number, story in enumerate(desk.items()[:4] if namesakes else ()):
        desk.edit(story, title=f"Step {number % 2}")
    if published:
        desk.publish()
    keys = [first.key, second.key]
    work = squad_requests.ask_for_revision(desk.workshop, desk.person, TOPIC, "mimi", "merge these two", keys)
    assert desk.ended(work).state == "done"
    assert [story.parent_key for story in desk.items()[:4]] == [first.key] * 4
    for story in desk.items()[2:4] if namesakes else ():
        desk.edit(story, title=f"{story.title}, again")
    assert desk.publish().status == "complete"
    merged = next(item for item in desk.items(ItemType.FEATURE) if item.key == first.key)
    hand_edits.drop_item(desk.workshop, TOPIC, merged.key, merged.stamp)
    assert desk.preview().counts == {"obsolete": 21}
    assert desk.publish().status == "incomplete"


def test_edits_survive_a_new_version_of_the_spec_until_they_are_discarded(desk):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft()
    desk.edit(desk.items()[0], title="My own words")
    desk.draft(spec_text(5))
    assert desk.items()[0].title == "My own words"
    assert view_draft(desk.table, TOPIC).backlog.coverage.covered == 5
    with pytest.raises(TableError, match="not published"):
        desk.draft(spec_text(3, title="Something else"))
    desk.draft(discard_edits=True)
    assert desk.items()[0].title != "My own words"


def test_a_topic_has_one_job_which_can_be_stopped_while_the_model_hangs(desk):
    asked, released = threading.Event(), threading.Event()
    desk = desk(GeminiStandIn(Squad(), latency=lambda tokens: (asked.set(), released.wait(120))))
    work = desk.start()
    assert asked.wait(120)
    with pytest.raises(Busy):
        desk.start()
    desk.workshop.stop(TOPIC)
    stopped = work.ended.wait(10)
    released.set()
    assert stopped
    assert desk.workshop.job(TOPIC).state == "stopped"
    assert desk.draft().state == "done"


def test_a_job_whose_process_died_is_marked_interrupted(desk):
    desk = desk()
    work = desk.workshop.begin(TOPIC, "draft", "ana")
    assert desk.workshop.job(TOPIC).state == "running"
    work.lock.release()  # As the system does for a process that was killed.
    work.ended.set()
    assert desk.workshop.job(TOPIC).state == "interrupted"
    assert desk.table.messages(TOPIC).messages[-1].to == ("ana",)


def test_mentions_are_answered_in_turn_once_each_and_know_their_items(desk):
    squad = Squad()
    desk = desk(GeminiStandIn(squad))
    desk.draft()
    story, task = desk.items()[0], desk.items(ItemType.TASK)[-1]
    desk.person.post(TOPIC, f"@givaldo shorten {story.key}")
    desk.person.post(TOPIC, "@givaldo widen this", payload={"keys": [task.key]})
    desk.agent.post(TOPIC, "@givaldo rewrite everything")
    desk.person.disconnect("ana")
    desk.person.post(TOPIC, "@givaldo this one", payload={"keys": ["gone"]})

    async def until_answered():
        answering = asyncio.create_task(answer_mentions(desk.workshop))
        assert await poll(lambda: "no item gone" in desk.table.messages(TOPIC).messages[-1].text or None, 60)
        answering.cancel()

    asyncio.run(until_answered())
    groups = [group for brief in squad.asked(Stage.STORIES) for group in brief.groups if group.request]
    assert [list(group.revise) for group in groups] == [[story.key], [task.parent_key]]


def test_an_agents_drafting_counts_towards_the_quota_guard(desk):
    desk = desk()
    desk.draft()
    desk.table.store.set_chain(MAX_CHAIN - 1)
    desk.ended(squad_requests.start_draft(desk.workshop, desk.agent, TOPIC))
    with pytest.raises(OverLimit):
        squad_requests.start_draft(desk.workshop, desk.agent, TOPIC)
    with pytest.raises(OverLimit):
        squad_requests.ask_for_revision(desk.workshop, desk.agent, TOPIC, "mimi", "again", [])
    assert desk.workshop.busy_topics() == []


def test_approve_needs_a_terminal_shows_the_plan_and_publishes_with_no_page(desk, program):
    pty = pytest.importorskip("pty")
    desk = desk()
    desk.draft()
    request = desk.ask()
    assert f"Request {request.id}, in #lockers: ana asks to publish" in program("approve").out
    assert program("approve", request.id, stdin="y\n").status == 2
    assert program("approve", request.id, "--yes").status == 2
    assert desk.table.authorization(request.id).state == "pending"

    ours, terminal = pty.openpty()
    command = [sys.executable, ROOT / "workflow.py", "approve", str(request.id)]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"[y/n]" not in shown:
            shown += os.read(ours, 65536)
        os.write(ours, b"y\n")
        while b", complete" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    assert process.returncode == 0
    assert desk.items()[0].key.encode() in shown.partition(b"[y/n]")[0]
    assert desk.table.authorization(request.id).state == "used"
    assert desk.table.messages(TOPIC).messages[-1].to == ("you", "ana")
    assert desk.preview().changes == ()
