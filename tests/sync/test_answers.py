"""A question is answered on the board or by command, and the answer is material like the spec."""

import pytest

from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.backlog.replies import Ids, answers_in
from backlog_squad.core.errors import UsageError
from backlog_squad.service.apply import read_plan
from backlog_squad.service.export import export_run
from tests.support.people import plain
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import asking

SPEC = spec_text(4)
QUESTIONS = {"RF01": "How long is an unclaimed parcel kept?", "RF03": "Who pays for a damaged locker?"}
CHANGED = spec_text(4, changes={1: rule_text(1).replace("2 hours", "5 hours")})


@pytest.fixture
def asked(team):
    team.squad = Squad(asking(QUESTIONS))
    assert team.run(SPEC).exit_status == 0
    return team


def said(team, id_):
    return plain(team.story(id_).description)


def decisions(team):
    return export_run(team.context(), "decisions")["decisions.md"].decode()


def test_a_question_stands_on_its_item_with_its_id_and_how_to_reply(asked):
    assert "Q1. RF01: How long is an unclaimed parcel kept?" in said(asked, "RF01")
    assert "Answer Q2:" in said(asked, "RF03")


def test_an_answer_in_a_comment_revises_just_its_items_and_is_not_asked_again(asked):
    team, before = asked, asked.board()
    story = team.story("RF01")
    team.people.comment(story.id, "Answer Q1: 30 days", author="Product owner")
    team.change_machine()
    assert team.run(SPEC).exit_status == 0

    changed = {id_ for id_, card in team.board().items() if card.description != before[id_].description}
    assert story.id in changed
    assert changed <= {story.id, story.parent, *story.children}
    assert "30 days (Product owner, 20" in said(team, "RF01")
    assert "30 days" in team.story("RF01").criteria
    assert "Open questions" not in said(team, "RF01")
    assert "Q2. RF03" in said(team, "RF03")
    assert team.is_idle(SPEC)
    team.change_machine()
    assert team.is_idle(SPEC)


def test_the_command_needs_no_store_and_the_last_answer_stands(asked):
    asked.change_machine()
    asked.answer("q-1", "30 days")
    asked.answer("Q1", "<b>45</b> days & no more")
    asked.change_machine()
    asked.run(SPEC)
    assert "<b>45</b> days & no more" in said(asked, "RF01")
    assert "30 days" not in said(asked, "RF01")


def test_a_decision_that_nobody_asked_for_follows_its_requirement_through_a_renumbering(asked):
    asked.answer("RF02", "Not on holidays.")
    story = asked.story("RF02").id
    renumbered = SPEC.replace("RF02", "RF09")
    asked.rerun(renumbered)
    assert asked.story("RF09").id == story
    assert "RF09: Not on holidays." in said(asked, "RF09")
    assert asked.is_idle(renumbered)


def test_an_id_outlasts_a_rewording_and_is_never_given_to_another_question(asked):
    asked.squad = Squad(asking({"RF01": "How long exactly is an unclaimed parcel kept?"}))
    asked.rerun(CHANGED)
    assert "Q1. RF01: How long exactly" in said(asked, "RF01")
    asked.squad = Squad(asking({"RF01": "May a neighbour sign?"}))
    asked.rerun(SPEC)
    assert "Q3. RF01: May a neighbour sign?" in said(asked, "RF01")


def test_the_facts_of_an_answer_are_checked_like_the_specs(asked):
    def forgetful(brief, reply, attempt):
        for item in reply["items"] if brief.stage is Stage.STORIES else ():
            item |= {name: item[name].replace("30 days", "a while") for name in ("description", "criteria")}
        return reply

    asked.answer("Q1", "Keep it for 30 days.")
    asked.squad = Squad(forgetful)
    (error,) = asked.run(SPEC).errors()
    assert (error.code, error.requirement_ids) == ("lost_fact", ("RF01",))
    assert "Q1" in error.message and "30 days" in error.message


def test_a_decision_is_flagged_when_its_requirement_changes_until_it_is_answered_again(asked):
    def flagged(result):
        return [f.requirement_ids for f in result.findings if f.code == "old_decision"]

    asked.answer("Q1", "30 days")
    assert flagged(asked.rerun(SPEC)) == []
    assert flagged(asked.rerun(CHANGED)) == [("RF01",)]
    assert "look at this decision again" in said(asked, "RF01")
    assert "look at this decision again" in decisions(asked)
    asked.answer("Q1", "30 days")
    assert flagged(asked.rerun(CHANGED)) == []
    assert "look at this decision again" not in said(asked, "RF01")


def test_a_decision_comes_back_with_its_requirement(asked):
    asked.answer("Q1", "30 days")
    asked.run(SPEC)
    asked.rerun(spec_text(4, changes={1: None}))
    result = asked.rerun(SPEC)
    assert "30 days" in said(asked, "RF01")
    assert [f for f in result.findings if f.code == "old_decision"] == []


def test_an_edited_comment_changes_the_decision_and_a_deleted_one_opens_the_question_again(asked):
    story = asked.story("RF01").id
    comment = asked.people.comment(story, "Resposta Q1: 30 dias")
    asked.rerun(SPEC)
    asked.people.edit_comment(story, comment, "Resposta Q1: 60 dias")
    asked.rerun(SPEC)
    assert "60 dias" in said(asked, "RF01") and "30 dias" not in said(asked, "RF01")
    asked.people.delete_comment(story, comment)
    asked.rerun(SPEC)
    assert "Q1. RF01: How long is an unclaimed parcel kept? To answer" in said(asked, "RF01")
    assert "dias" not in said(asked, "RF01")


def test_an_answer_about_a_closed_story_gets_a_story_of_its_own(asked):
    closed = asked.story("RF01")
    asked.people.close(closed.id)
    asked.answer("Q1", "30 days")
    asked.rerun(SPEC)
    assert asked.people.item(closed.id).description == closed.description
    assert asked.story("RF01").id != closed.id
    assert "30 days" in asked.story("RF01").criteria


def test_an_undone_revision_is_owed_again_since_the_answer_still_stands(asked):
    asked.answer("Q1", "30 days")
    asked.run(SPEC)
    asked.undo()
    assert "30 days" not in said(asked, "RF01")
    asked.run(SPEC)
    assert "30 days" in said(asked, "RF01")


def test_an_unknown_id_is_named_with_the_open_questions(asked):
    with pytest.raises(UsageError, match=r"Q7 is no question.*Q1, Q2"):
        asked.answer("Q7", "Yes")
    asked.people.comment(story := asked.story("RF01").id, "Answer Q7: yes")
    result = asked.run(SPEC)
    assert (result.exit_status, asked.requests, asked.writes) == (0, 0, 0)
    assert f"#{story}" in result.warnings[0] and "Q7" in result.warnings[0]


def test_decisions_are_exported_from_the_board_in_the_order_of_the_spec(asked):
    asked.people.comment(asked.story("RF03").id, "Answer Q2: The *courier*.", author="Tech lead")
    asked.answer("RF02", "Not on holidays.")
    asked.change_machine()
    lines = [line for line in decisions(asked).splitlines() if line]
    assert [line.split(" (")[0] for line in lines] == [
        "# Decisions: Parcel lockers",
        "## RF02",
        "- Not on holidays.",
        "## RF03",
        r"- The \*courier\*.",
        "  - Q2. RF03: Who pays for a damaged locker?",
    ]
    assert "(Tech lead, " in lines[4]


@pytest.mark.parametrize(
    ("comment", "answers"),
    [
        ("Answer Q3: 30 days", [("Q3", "30 days")]),
        ("resposta q3 - 30 dias", [("q3", "30 dias")]),
        ("**Respuesta a Q3:** 30 días", [("Q3", "30 días")]),
        ("Decisão RF-02: às 08:00", [("RF-02", "às 08:00")]),
        (
            "Hi,\nAnswer Q1: yes,\nbut not on Sundays\nAnswer to Q2: no",
            [("Q1", "yes,\nbut not on Sundays"), ("Q2", "no")],
        ),
        ('To answer, leave a comment such as "Answer Q3: your decision".', []),
        ("- Answer Q1: yes\n2. Resposta **Q2**: não", [("Q1", "yes"), ("Q2", "não")]),
        ("Answer Q1 - 2: the second", [("Q1", "2: the second")]),
        ("Decision time: on Friday", []),
        ("Answer: I do not know", []),
        ("Q3: we ship in the third quarter", []),
    ],
)
def test_answers_as_people_type_them(comment, answers):
    assert answers_in(comment, Ids(["Q1", "Q2", "Q3", "Q12", "RF02"])) == answers


@pytest.mark.parametrize("id_", ["REQ-LOGIN", "P-abcdef", "RF 01", "SRS:12", "RF01 - A", "A 1", "3.2"])
def test_the_comment_that_the_command_leaves_is_read_back_whatever_the_id(id_):
    assert answers_in(f"Decision {id_}: at 08:00", Ids([id_, "RF01"])) == [(id_, "at 08:00")]


def test_a_spelling_that_fits_two_ids_means_neither():
    ids = Ids(["RF-1-11", "RF-11-1"])
    assert [ids.meant_by(typed) for typed in ("RF-1-11", "RF-11-1", "rf111")] == ["RF-1-11", "RF-11-1", None]


@pytest.fixture
def small(local):
    local.squad = Squad(asking(QUESTIONS))
    local.run(SPEC, tasks="none")
    return local


def test_an_answer_with_no_colon_is_named_and_not_guessed_at(small):
    small.people.comment(small.story("RF01").id, "Answer Q1. 30 days")
    (warning,) = small.run(SPEC).warnings
    assert ("colon after Q1" in warning, small.writes) == (True, 0)


def test_an_answers_own_lines_open_no_other_answer(small):
    small.answer("Q1", "As in\nAnswer Q2: nobody")
    assert list(small.run(SPEC).backlog.answers()) == ["Q1"]


SWAPPED = SPEC.replace("RF02", "RF0x").replace("RF04", "RF02").replace("RF0x", "RF04")


def test_a_comment_edited_after_a_renumbering_stays_with_its_requirement(small):
    story = small.story("RF02").id
    comment = small.people.comment(story, "Decision RF02: not on holidais")
    small.run(SWAPPED)
    small.people.edit_comment(story, comment, "Decision RF02: not on holidays")
    (decision,) = small.run(SWAPPED).backlog.decisions
    assert (decision.text, decision.requirement_ids) == ("not on holidays", ("RF04",))


def test_an_answer_given_while_a_plan_waits_is_about_the_requirement_that_the_board_showed(small):
    plan = small.plan(SWAPPED + "- RF05: The locker shall lock itself.\n").plan
    small.answer("RF02", "Not on holidays.")
    assert (small.apply(plan).exit_status, small.writes) == (2, 0)
    plan = small.plan(SWAPPED + "- RF05: The locker shall lock itself.\n").plan
    assert [decision.requirement_ids for decision in plan.backlog.decisions] == [("RF04",)]
    small.answer("Q1", "30 days")
    assert small.apply(plan).exit_status == 0


def test_a_question_of_an_undone_run_is_about_no_requirement_that_the_undo_took_away(small):
    small.squad = Squad(asking({"RF05": "Who has the spare key?"}))
    small.run(spec_text(5))
    small.undo()
    small.people.comment(small.story("RF01").id, "Answer Q3: the porter")
    assert "RF05" not in decisions(small).partition("the porter")[0]


def test_a_spec_without_ids_is_answered_alike(local):
    text = "# Lockers\n\n## Rules\n\n" + "\n\n".join(rule_text(n) for n in (1, 2))
    passage = local.run(text, tasks="none").backlog.requirements[0].id
    local.answer(passage, "Not on holidays.")
    local.run(text.replace("2 hours", "5 hours"))
    (story,) = (card for card in local.people.items("story") if "holidays" in card.description)
    assert "5 hours" in story.description and "P-" not in story.description


def with_questions(plan, kind, questions):
    items = (
        item.but(questions=questions.get(item.requirement_ids[0], ())) if item.type is kind else item
        for item in plan.backlog.items
    )
    return plan.but(backlog=plan.backlog.but(items=tuple(items)))


def test_the_same_words_on_two_items_are_answered_for_both_and_for_no_third(local):
    def ask(*ids):
        plan = local.plan(SPEC, tasks="none").plan
        return local.apply(with_questions(plan, ItemType.STORY, dict.fromkeys(ids, ("Who pays?",))))

    ask("RF01", "RF02")
    local.answer("Q1", "The sender")
    local.run(SPEC)
    assert all("The sender" in said(local, id_) for id_ in ("RF01", "RF02"))
    ask("RF03")
    assert "Q2. RF03: Who pays?" in said(local, "RF03")


def test_a_question_that_a_plan_puts_on_a_task_can_be_answered(local):
    local.apply(with_questions(local.plan(spec_text(1)).plan, ItemType.TASK, {"RF01": ("Which queue?",)}))
    local.answer("Q1", "The slow one")
    assert list(local.run(spec_text(1)).backlog.answers()) == ["Q1"]


def test_a_plan_file_cannot_reword_a_decision_or_reuse_a_questions_id(small, tmp_path):
    path = tmp_path / "plan.json"
    plan = with_questions(small.plan(SPEC).plan, ItemType.STORY, {"RF02": ("May a neighbour sign?",)})
    small.apply(plan.but(backlog=plan.backlog.but(questions=())))
    assert "Q3. May a neighbour sign?" in said(small, "RF02")

    small.answer("Q3", "Only an adult")
    path.write_text(small.plan(SPEC).plan.to_json(), encoding="utf-8")
    plan = read_plan(path)
    with pytest.raises(UsageError, match="Q3 is answered"):
        small.apply(plan.but(backlog=plan.backlog.but(questions=())))
    path.write_text(plan.to_json().replace("Only an adult", "Anyone"), encoding="utf-8")
    with pytest.raises(UsageError, match="decisions"):
        read_plan(path)
