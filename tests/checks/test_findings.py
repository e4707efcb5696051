import re

import pytest

from backlog_squad.backlog.mentions import Mentions
from backlog_squad.checks.findings import findings_of
from tests.reports.sample import edited, large, library

BORROW = library().by_key()["S-borrow"]


def errors(backlog):
    return [finding for finding in findings_of(backlog) if finding.kind == "error"]


def test_a_sound_backlog_leaves_only_its_own_open_points():
    assert [(f.kind, f.keys, f.requirement_ids) for f in findings_of(library())] == [
        ("assumption", ("S-renew",), ("LOAN-2",)),
        ("question", ("S-borrow",), ("LOAN-1",)),
    ]


def test_a_large_sound_backlog_has_no_errors():
    assert errors(large()) == []


@pytest.mark.parametrize(
    ("change", "code", "named"),
    [
        ({"criteria": BORROW.criteria.replace("[LOAN-1] ", "")}, "no_scenario", "marked [LOAN-1]"),
        ({"criteria": BORROW.criteria.replace("LOAN-1", "LOAN-10")}, "no_scenario", "LOAN-1 is not tested"),
        ({"criteria": BORROW.criteria.replace("When she", "Once she")}, "bad_gherkin", "Once she borrows"),
        ({"criteria": BORROW.criteria.replace("five", "many")}, "lost_fact", '"5 books"'),
        ({"criteria": BORROW.criteria.replace("409", "422")}, "status_not_in_contract", "422"),
        ({"contract": "POST /loans"}, "bad_contract", "no response"),
        ({"estimate": None}, "no_estimate", "estimate"),
        ({"priority": None}, "no_priority", "from 1"),
        ({"depends_on": ("LOAN-9",)}, "unknown_dependency", '"LOAN-9"'),
    ],
)
def test_one_fault_gives_one_error_that_states_it_and_gives_no_order(change, code, named):
    (error,) = errors(edited(library(), "S-borrow", **change))
    assert (error.code, error.keys[0]) == (code, "S-borrow")
    assert named in error.message
    sentences = re.split(r"(?<=\.) ", error.message)
    assert all(sentence.startswith(("The ", "A ", "LOAN-1 ")) for sentence in sentences)


def about_borrowing(**change):
    found = findings_of(edited(library(), "S-borrow", questions=(), **change))
    return [(finding.kind, finding.code) for finding in found if "S-borrow" in finding.keys]


def test_scenarios_with_no_failure_draw_only_a_warning():
    criteria = BORROW.criteria.replace("@failure\n", "").replace("409", "201")
    assert about_borrowing(criteria=criteria) == [("warning", "no_failure_scenario")]


@pytest.mark.parametrize(
    ("criteria", "found"),
    [
        ("- [LOAN-1] A member borrows five books for 21 days\n- The shelf is updated", []),
        ("- [ ] [LOAN-1] A member borrows five books\n  for 21 days", []),
        ("- [LOAN-1] A member borrows five books for 21 weeks", [("error", "lost_fact")]),
        ("- A member borrows five books for 21 days", [("error", "no_scenario")]),
    ],
)
def test_a_checklist_is_held_to_its_citations_and_facts_and_needs_no_failure(criteria, found):
    assert about_borrowing(criteria=criteria) == found


def test_a_user_is_a_persona_like_any_other():
    assert about_borrowing(description="As a user, I want to borrow books and see them for 21 days.") == []


def test_a_description_that_is_there_twice_is_a_warning():
    twice = findings_of(edited(library(), "S-reserve", description=BORROW.description.upper()))
    assert [set(f.keys) for f in twice if f.code == "near_duplicate"] == [{"S-borrow", "S-reserve"}]


@pytest.mark.parametrize("added", ['Request: {"queue": true}', "202:", '409: {"place": 3}'])
def test_a_story_may_extend_an_operation_with_only_what_it_adds(added):
    backlog = edited(library(), "S-reserve", contract=f"POST /loans\n{added}")
    assert [finding for finding in findings_of(backlog) if "S-reserve" in finding.keys] == []


def test_a_cycle_names_the_link_to_remove_from_a_story_that_can_be_edited():
    backlog = edited(library(), "S-borrow", depends_on=("HOLD-1",))
    (error,) = errors(edited(backlog, "S-reserve", standing="closed"))
    assert (error.code, error.keys) == ("dependency_cycle", ("S-borrow", "S-reserve"))
    assert "by depending on HOLD-1" in error.message


def test_two_stories_may_add_to_an_operation_but_not_give_a_field_two_types():
    def reserving(body):
        return edited(library(), "S-reserve", contract=f"POST /loans\nRequest: {body}\n201: {{}}")

    assert errors(reserving('{"bookId": "b2", "queue": true}')) == []
    (error,) = errors(reserving('{"bookId": 2}'))
    assert (error.code, error.keys) == ("contract_clash", ("S-reserve", "S-borrow"))
    assert "`bookId`" in error.message


@pytest.mark.parametrize("gone", [{"status": "obsolete"}, {"standing": "deleted"}])
def test_items_that_are_gone_are_not_checked(gone):
    backlog = edited(library(), "S-renew", criteria="?", contract="?", **gone)
    assert [finding for finding in findings_of(backlog) if "S-renew" in finding.keys] == []


def test_an_outline_is_neither_passed_nor_failed():
    backlog = edited(library(), "S-reserve", outline=True, criteria="Words.", estimate=None, description="")
    backlog = edited(backlog, "S-notify", outline=True, criteria="", description="")
    kinds = {finding.kind: finding for finding in findings_of(backlog)}
    assert set(kinds) == {"assumption", "question", "not_assessed"}
    assert "2 of 4 Stories" in kinds["not_assessed"].message


def test_a_translated_backlog_says_what_it_could_not_compare():
    assert "translation" in {finding.code for finding in findings_of(library().but(language="pt"))}


@pytest.mark.parametrize(
    ("text", "tags", "named"),
    [
        ("[RF01, RF02] Pay", (), ("RF01", "RF02")),
        ("[rf-01] Pay", (), ("RF01",)),
        ("Pay (RF02)", (), ("RF02",)),
        ("Pay", ("@RN_001",), ("RN 001",)),
        ("3.2: is it so?", (), ("3.2",)),
        ("Pay 3.2 dollars under RF011", (), ()),
    ],
)
def test_ids_are_recognised_as_models_write_them(text, tags, named):
    assert Mentions(["RF01", "RF02", "RN 001", "3.2"]).named(text, tags) == named
