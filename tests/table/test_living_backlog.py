"""Answers, adoption, conflicts and status, from the table."""

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.core.errors import SquadError
from backlog_squad.formats.board import Placement
from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table import answers, conflicts, hand_edits, on_board, proposals, publishing
from backlog_squad.table.draft_state import draft_of
from backlog_squad.table.errors import TableError
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at, plain
from tests.support.squad import Squad, rule_text, spec_text, thing_of
from tests.support.team import asking
from tests.table.desk import TOPIC

QUESTIONS = {"RF01": "How long is an unclaimed parcel kept?", "RF03": "Who pays for a damaged locker?"}


def answer(desk, id_, text):
    return desk.ended(answers.start_answer(desk.workshop, TOPIC, {id_: text}, "Rita"))


def propose(desk, id_, text):
    return proposals.propose_answer(desk.agent, draft_of(desk.table, TOPIC), TOPIC, id_, text, "It is so.")


def test_an_answer_outlasts_a_changed_spec_and_reaches_the_board_with_its_author(desk):
    azure = AzureStandIn()
    desk = desk(azure, GeminiStandIn(Squad(asking(QUESTIONS))))
    desk.draft()
    untouched = desk.story("RF04")
    assert answer(desk, "q1", "30 days").state == "done"
    assert "30 days" in desk.story("RF01").criteria
    assert desk.story("RF04") == untouched

    desk.draft(spec_text(5, changes={1: rule_text(1).replace("2 hours", "5 hours")}))
    backlog = desk.view().backlog
    assert [question.id for question in backlog.questions] == ["Q2"]
    assert [(d.id, d.text, d.author, d.in_doubt) for d in backlog.decisions] == [
        ("Q1", "30 days", "Rita", True)
    ]
    assert desk.publish().status == "complete"
    assert "30 days (Rita, 20" in plain(people_at(azure).item(desk.story("RF01").on_board.id).description)

    people_at(azure).comment(desk.story("RF03").on_board.id, "Answer Q2: the courier")
    answer(desk, "Q2", "the owner")
    desk.publish()
    desk.again()
    assert [each.text for each in desk.view().backlog.decisions] == ["30 days", "the owner"]


def test_an_answer_is_kept_when_the_model_fails_and_is_owed_until_it_works(desk):
    broken = []

    def change(brief, reply, attempt):
        return {"items": []} if broken and brief.stage is Stage.STORIES else reply

    desk = desk(GeminiStandIn(Squad(change)))
    desk.draft()
    broken.append(True)
    answer(desk, "rf02", "Never on Sundays")
    assert [each.text for each in desk.view().backlog.decisions] == ["Never on Sundays"]
    assert desk.view().backlog.gaps
    broken.clear()
    desk.again()
    assert "Never on Sundays" in desk.story("RF02").criteria


def test_answers_are_saved_together_or_not_at_all_and_never_in_a_stale_draft(desk, program):
    desk = desk()
    desk.draft()
    desk.publish()
    with pytest.raises(SquadError, match="Q9 is no question"):
        answers.start_answer(desk.workshop, TOPIC, {"RF01": "By day", "Q9": "No"}, "Rita")
    assert program("run", program.write("spec.md", spec_text(5))).status == 0
    with pytest.raises(SquadError, match="stale"):
        answer(desk, "RF01", "By day")
    assert desk.draft(spec_text(5)).state == "done"
    desk.ended(answers.start_answer(desk.workshop, TOPIC, {"RF01": "By day", "RF05": "By night"}, "Rita"))
    assert [each.text for each in desk.view().backlog.decisions] == ["By day", "By night"]


def test_an_agents_answer_counts_only_once_a_person_approves_what_was_proposed(desk):
    desk = desk(GeminiStandIn(Squad(asking(QUESTIONS))))
    desk.draft()
    first, second = propose(desk, "Q1", "30 days"), propose(desk, "Q1", "45 days")
    assert desk.view().backlog.decisions == ()
    with pytest.raises(TableError, match="with your name"):
        publishing.allow(desk.table, first.id)
    answers.approve_answer(desk.workshop, first.id, "Rita")
    assert desk.said().to == ("you", "ana")
    with pytest.raises(TableError, match="has been answered"):
        answers.approve_answer(desk.workshop, second.id, "Rita")
    assert [(each.text, each.author) for each in desk.view().backlog.decisions] == [("30 days", "Rita / ana")]
    assert [desk.table.authorization(each.id).state for each in (first, second)] == ["used", "pending"]


def test_matches_are_shown_with_their_reasons_and_a_wrong_one_is_dropped(desk):
    azure = AzureStandIn()
    desk = desk(azure, GeminiStandIn(Squad()))
    people = people_at(azure)
    epic = people.add("epic", "Lockers")
    cited = people.add("story", "RF01 - hand over", epic)
    wrong = people.add("story", f"Paint the {thing_of(2)}", epic)
    desk.draft(choices=Choices(adopt=True, placement=Placement(parent=epic)))
    assert {(each.id, each.requirement_ids, each.reason) for each in desk.preview().adoptions} == {
        (cited, ("RF01",), "It cites RF01."),
        (wrong, ("RF02",), "It names the same thing."),
    }
    with pytest.raises(TableError, match="its authors'"):
        desk.edit(desk.story("RF01"), title="Ours now")
    with pytest.raises(TableError, match="it is adopted"):
        desk.revise("mimi", [desk.story("RF01").key])

    hand_edits.drop_item(desk.workshop, TOPIC, desk.story("RF02").key, desk.story("RF02").stamp)
    assert desk.view().backlog.coverage.missing == ("RF02",)
    desk.again()
    assert desk.publish().status == "complete"
    assert "1 adopted" in desk.said().text
    assert (people.item(cited).key, people.item(wrong).key) == (desk.story("RF01").key, None)

    hand_edits.drop_item(desk.workshop, TOPIC, desk.story("RF01").key, desk.story("RF01").stamp)
    desk.again()
    assert desk.publish().status == "complete"
    desk.again()
    assert not any(story.adopted for story in desk.items())
    assert (people.item(cited).title, people.item(cited).tags) == ("RF01 - hand over", ())


@pytest.mark.parametrize(("choice", "title"), [("keep", "Theirs"), ("replace", "Ours, again")])
def test_status_shows_progress_and_both_texts_and_only_those_that_were_read_are_resolved(desk, choice, title):
    azure = AzureStandIn()
    desk = desk(azure, GeminiStandIn(Squad()))
    people = people_at(azure)
    desk.draft(spec_text(2))
    with pytest.raises(TableError, match="not been published"):
        on_board.view_board(desk.workshop, TOPIC)
    desk.publish()
    done, edited = (desk.story(id_).on_board.id for id_ in ("RF01", "RF02"))
    people.close(done)
    people.edit(edited, "title", "Theirs")
    desk.edit(desk.story("RF02"), title="Ours")
    desk.publish()

    board = on_board.view_board(desk.workshop, TOPIC)
    assert [(each.state, each.stories) for each in board.requirements] == [
        ("done", (done,)),
        ("todo", (edited,)),
    ]
    assert sum(feature.points_done for feature in board.features) == 3
    [conflict] = board.conflicts
    assert [(each.field, each.person, each.squad) for each in conflict.fields] == [
        ("title", "Theirs", "Ours")
    ]
    desk.edit(desk.story("RF02"), title="Ours, again")
    desk.publish()
    with pytest.raises(SquadError, match="changed since you read it"):
        conflicts.resolve(desk.workshop, TOPIC, edited, conflict.stamp, choice)
    [conflict] = on_board.view_board(desk.workshop, TOPIC).conflicts
    conflicts.resolve(desk.workshop, TOPIC, edited, conflict.stamp, choice)
    assert people.item(edited).title == title
    assert on_board.view_board(desk.workshop, TOPIC).conflicts == ()
    assert desk.view().backlog.published
