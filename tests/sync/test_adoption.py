"""People's Features and Stories are taken in, and get our marker and nothing else."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from backlog_squad.backlog.adoption import Candidate, cited_matches
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.core.errors import UsageError
from backlog_squad.formats.board import Placement
from backlog_squad.service.export import export_run
from backlog_squad.service.run import run_spec
from tests.support.people import plain
from tests.support.squad import Squad, rule_text, spec_text, thing_of
from tests.support.team import options_for, with_dependencies

SPEC = spec_text(6)


def changed(n):
    return spec_text(6, changes={n: rule_text(n).replace(" hours", " days")})


@pytest.fixture
def theirs(team):
    """RF01 is cited and done, RF02 is only described, RF03 has a Feature, and RF04's Story has none."""
    add = team.people.add
    epic = add("epic", "Lockers")
    feature = add("feature", "Drop-off", epic, f"All about the {thing_of(3)} and more")
    items = SimpleNamespace(
        epic=epic,
        feature=feature,
        cited=add("story", "RF01 - hand over", feature, "Needs RF06 first."),
        described=add("story", f"Deliver the {thing_of(2)}", feature),
        loose=add("story", "Night delivery", epic, "<p>Implements <b>RF04</b></p>"),
        other=add("story", "Paint the lobby", feature),
    )
    items.task = add("task", "Their own task", items.described)
    team.people.close(items.cited)
    team.people.start(items.described)
    return items


def adopt(team, theirs, text=SPEC):
    result = team.run(text, parent=theirs.epic, adopt=True)
    assert result.exit_status == 0, result.problems
    return result


def as_people_see_it(card):
    return replace(card, rev=0, marker=None, children=())


def ours(team):
    return [card for card in team.people.items() if card.marker and not card.marker.adopted]


def quoted(team):
    return sorted(id_ for card in ours(team) for id_ in SPEC.split() if f"[{id_[:-1]}]" in card.description)


def test_only_what_is_left_is_written_and_their_items_get_nothing_but_the_marker(team, theirs):
    team.squad, before = Squad(with_dependencies), team.board()
    result = adopt(team, theirs)

    after = team.board()
    assert all(as_people_see_it(after[id_]) == as_people_see_it(card) for id_, card in before.items())
    marked = {id_ for id_ in before if after[id_].marker}
    assert marked == {theirs.feature, theirs.cited, theirs.described, theirs.loose}
    assert after[theirs.described].children == (theirs.task,)
    assert not any(card.predecessors for card in after.values() if set(card.predecessors) & before.keys())
    assert quoted(team) == ["RF03:", "RF05:", "RF06:"]
    assert team.story("RF03").parent == theirs.feature
    summary = result.summary()
    assert (summary["changes"]["adopted"], summary["coverage"]["covered"]) == (4, 6)
    assert {item["id"] for item in summary["items"] if item.get("adopted")} == marked
    assert result.errors() == []

    for options in ({"adopt": True, "parent": theirs.epic}, {}):
        team.change_machine()
        assert (team.run(SPEC, **options).exit_status, team.requests, team.writes) == (0, 0, 0)


def test_a_changed_requirement_gets_one_comment_and_no_rewrite(team, theirs):
    adopt(team, theirs)
    before = team.people.item(theirs.described)
    assert (team.rerun(changed(2)).exit_status, team.requests) == (0, 0)
    after = team.people.item(theirs.described)
    (comment,) = map(plain, after.comments)
    assert "3 hours" in comment and "3 days" in comment
    assert as_people_see_it(replace(after, comments=())) == as_people_see_it(before)
    team.change_machine()
    assert team.is_idle(changed(2))


def test_a_requirement_that_leaves_the_spec_gets_a_comment_and_no_tag(team, theirs):
    adopt(team, theirs)
    team.rerun(spec_text(6, changes={4: None}))
    card = team.people.item(theirs.loose)
    assert (card.tags, len(card.comments), thing_of(4) in card.comments[0]) == ((), 1, True)
    team.rerun(SPEC)
    assert "RF04:" not in quoted(team)


def test_a_finished_story_does_not_cover_the_next_version_of_its_requirement(team, theirs):
    adopt(team, theirs)
    team.rerun(changed(1))
    assert team.story("RF01").parent == theirs.feature
    assert team.is_idle(changed(1))


def test_a_later_requirement_may_go_under_their_feature_without_the_flag(team, theirs):
    adopt(team, theirs)
    team.rerun(SPEC + f"- RF07: The courier shall weigh the {thing_of(3)} first.\n")
    assert team.story("RF07").parent == theirs.feature


def test_the_preview_lists_each_match_and_a_plan_corrects_it(team, theirs):
    planned = team.plan(SPEC, parent=theirs.epic, adopt=True)
    items = {item.adopted: item for item in planned.plan.backlog.items if item.adopted}
    reasons = {change.key: change.reason for change in planned.result.changes if change.action == "adopt"}
    assert reasons[items[theirs.cited].key] == "RF01: It cites RF01."
    assert reasons[items[theirs.described].key] == "RF02: It names the same thing."
    assert team.writes == 0

    def with_match(**changes):
        wrong = items[theirs.described]
        edited = tuple(i.but(**changes) if i is wrong else i for i in planned.plan.backlog.items)
        return planned.plan.but(backlog=planned.plan.backlog.but(items=edited))

    refused = team.apply(with_match(adopted=theirs.task))
    assert (refused.exit_status, team.writes, f"#{theirs.task}" in refused.problems[0]) == (2, 0, True)
    with pytest.raises(UsageError, match="adopted 2 times"):
        team.apply(with_match(adopted=theirs.cited))
    team.change_machine()
    assert team.apply(with_match(adopted=theirs.other)).exit_status == 0
    assert team.people.item(theirs.other).marker and not team.people.item(theirs.described).marker


def test_a_match_that_a_plan_turns_down_is_not_made_again(team, theirs):
    plan = team.plan(SPEC, parent=theirs.epic, adopt=True).plan
    items = tuple(i.but(status="obsolete") if i.adopted == theirs.loose else i for i in plan.backlog.items)
    assert team.apply(plan.but(backlog=plan.backlog.but(items=items))).exit_status == 3
    team.change_machine()
    adopt(team, theirs)
    assert "RF04:" in quoted(team)
    assert not team.people.item(theirs.loose).marker


def test_undo_lets_them_go_whatever_their_authors_did_since(team, theirs):
    before = team.board()
    adopt(team, theirs)
    first, team.machine = team.machine, 7
    assert team.is_idle(SPEC)
    team.machine = first
    team.people.edit(theirs.loose, "title", "Late delivery")
    assert team.undo().exit_status == 0
    before[theirs.loose] = replace(before[theirs.loose], title="Late delivery")
    assert {i: replace(c, rev=0) for i, c in team.board().items()} == {
        i: replace(c, rev=0) for i, c in before.items()
    }
    team.machine = 7
    team.run(SPEC)
    assert len(quoted(team)) == 6


def test_an_undo_that_spares_a_story_of_ours_keeps_only_its_feature(team, theirs):
    adopt(team, theirs)
    team.people.start(team.story("RF03").id)
    team.undo()
    assert {card.id for card in team.people.items() if card.marker and card.marker.adopted} == {
        theirs.feature
    }
    team.rerun(SPEC)
    assert len(quoted(team)) == 6


def test_a_marker_that_its_author_removes_is_not_put_back(team, theirs):
    adopt(team, theirs)
    team.people.unmark(theirs.loose)
    team.change_machine()
    team.run(SPEC, parent=theirs.epic, adopt=True)
    assert (team.requests, team.writes) == (0, 0)


def test_where_people_wrote_everything_one_item_holds_the_record(team):
    stories = [team.people.add("story", f"RF0{n} by hand") for n in (1, 2, 3)]
    assert team.run(spec_text(3), adopt=True).exit_status == 0
    assert [card.id for card in team.people.items()] == stories
    assert sum(bool(card.attachments) for card in team.people.items()) == 1
    team.change_machine()
    assert team.is_idle(spec_text(3))


@pytest.mark.parametrize("committed", [False, True])
def test_another_machine_finishes_after_a_kill_at_any_write(local, committed):
    team, text = local, spec_text(2)
    feature = team.people.add("feature", "RF02 Drop-off")
    story = team.people.add("story", "RF01 by hand", feature)
    rewind, position = team.snapshot(), 1
    while team.crash(lambda: team.run(text, adopt=True, tasks="none"), position, committed=committed):
        team.change_machine()
        assert team.run(text, adopt=True, tasks="none").exit_status == 0
        cards = team.people.items()
        assert [(card.parent, bool(card.marker)) for card in cards] == [(None, True), *[(feature, True)] * 2]
        assert not team.people.item(story).attachments
        rewind()
        position += 1
    assert position > 4


def test_without_the_flag_a_first_run_names_the_look_alikes_before_it_writes(team, theirs):
    result = team.run(SPEC, parent=theirs.epic, confirm=lambda question: False)
    assert (result.exit_status, team.requests, team.writes) == (3, 0, 0)
    (warning,) = result.warnings
    assert f"#{theirs.cited}, #{theirs.loose}." in warning and "--adopt" in warning
    assert team.run(SPEC, parent=theirs.epic).warnings == (warning,)
    assert team.run(SPEC, parent=theirs.epic).warnings == ()


def test_a_title_in_the_specs_own_words_is_a_look_alike(local):
    alike = local.people.add("story", f"Hand the {thing_of(2)} to a courier")
    local.people.add("story", "Hand the invoices to the accountant")
    assert f": #{alike}." in local.run(SPEC).warnings[0]


def test_a_model_that_cannot_match_stops_the_run_before_anything_is_written_twice(local):
    def inventing(brief, reply, attempt):
        return (
            {"matches": [{"id": 999, "requirement_ids": ["RF01"], "reason": "?"}]}
            if brief.candidates
            else reply
        )

    local.people.add("story", f"Deliver the {thing_of(2)}")
    local.squad = Squad(inventing)
    result = local.run(SPEC, adopt=True)
    assert (result.exit_status, "999: it is no candidate" in result.problems[0]) == (3, True)
    assert (len(local.people.items()), local.squad.asked(Stage.FEATURES)) == (1, [])


@pytest.mark.parametrize(
    ("title", "text", "ids"),
    [
        ("RF01 Hand over (depends on RF02)", "", ("RF01",)),
        ("Do not lose parcels", "Implements RF01, but not RF02.", ("RF01",)),
        ("Hand over", "Blocked by RF02. Covers RF01 and RF03.", ("RF01", "RF03")),
        ("Hand over", "Needs RF02 first.", ()),
        ("Entrega", "Atende ao RF01.\nNão inclui o RF02; ver RF03.", ("RF01",)),
        ("Entrega", "Fora do escopo\n\n- RF02\n- Multas (RF03)\n\nRequisitos:\n- RF01", ("RF01",)),
        ("Entrega", "Dependências:\nRF02", ()),
        ("Ver pedidos (RF01)", "", ("RF01",)),
        ("Hand over", "It does not cover [RF02]. RF03 is out of scope.", ()),
        ("Entrega", "Descrito no RF01", ("RF01",)),
    ],
)
def test_an_id_that_an_item_only_points_to_is_no_match(title, text, ids):
    backlog = Backlog(name="Lockers", language="en", requirements=options_for(SPEC).spec.requirements)
    matches = cited_matches(backlog, [Candidate(7, ItemType.STORY, title, text)])
    assert tuple(id_ for match in matches for id_ in match.requirement_ids) == ids


def test_a_story_about_another_specs_rf01_is_named_before_it_is_adopted(local):
    stranger = local.people.add("story", "RF01 Export the monthly payroll")
    local.people.add("story", "RF02 Courier hand-over")
    result = local.run(SPEC, adopt=True, confirm=lambda question: False)
    assert (result.exit_status, local.writes) == (3, 0)
    assert f": #{stranger} (RF01)." in result.warnings[0]


def test_an_item_that_another_backlog_has_adopted_is_left_alone(team):
    story = team.people.add("story", "RF01 by hand")
    team.run(spec_text(2), name="First", adopt=True, tasks="none")
    team.people.unmark(story)
    team.run(spec_text(1).replace("hours", "days"), name="Second", adopt=True)
    before = team.people.item(story)
    assert (team.run(spec_text(2), name="First").exit_status, team.people.item(story)) == (0, before)


def test_a_story_that_is_removed_before_it_gets_its_marker_leaves_its_requirement_to_us(local):
    story = local.people.add("story", "RF01 by hand")
    local.plan(spec_text(2), adopt=True)
    local.people.set(story, "System.State", "Removed")
    assert local.run(spec_text(2), adopt=True).summary()["coverage"]["missing"] == ()


def test_the_area_that_a_section_is_sent_to_is_searched_too(local):
    story = local.people.add("story", "RF01 by hand", area="Reports")
    placement = Placement(area="Payments", areas={"Area 1": "Reports"})
    run_spec(local.context(), replace(options_for(spec_text(1), adopt=True), placement=placement))
    assert [card.id for card in local.people.items()] == [story]


def test_a_plan_cannot_make_their_item_ours_to_write(local):
    local.people.add("story", "RF01 by hand", local.people.add("feature", "Drop-off"))
    local.run(spec_text(1), adopt=True)
    plan = local.plan(spec_text(1)).plan
    items = tuple(item.but(adopted=None) for item in plan.backlog.items)
    result = local.apply(plan.but(backlog=plan.backlog.but(items=items)))
    assert (result.exit_status, local.writes) == (2, 0)


def test_an_export_does_not_bring_their_items_a_second_time(local):
    local.people.add("story", "RF01 by hand", local.people.add("feature", "RF02 Drop-off"))
    local.plan(spec_text(2), adopt=True, tasks="none")
    _, row = export_run(local.context(), "csv")["backlog.csv"].decode().splitlines()
    assert row.startswith("User Story,Handle") and "RF02" in row
    assert len(export_run(local.context(), "gherkin")) == 1


def a_feature_with_one_story(team):
    feature = team.people.add("feature", "RF02 Drop-off")
    return feature, team.people.add("story", "RF01 by hand", feature)


@pytest.mark.parametrize("position", [1, 2, 3, 4])
def test_two_people_who_adopt_at_once_leave_no_twin_unreported(local, position):
    theirs = a_feature_with_one_story(local)
    results = local.race(lambda: local.run(spec_text(2), adopt=True, tasks="none"), position, lag=0)
    assert not local.duplicates() or any("twins" in str(each.problems) for each in results)
    assert all(local.people.item(id_).marker.adopted for id_ in theirs)


@pytest.mark.parametrize("committed", [False, True])
def test_an_undo_that_is_killed_at_any_write_can_be_finished_or_run_over(local, committed):
    team, text = local, spec_text(2)
    a_feature_with_one_story(team)
    before = [replace(card, rev=0) for card in team.people.items()]
    team.run(text, adopt=True, tasks="none")
    adopted, rewind, position = team.content(), team.snapshot(), 1
    while team.crash(team.undo, position, committed=committed):
        killed = team.snapshot()
        team.undo()
        assert [replace(card, rev=0) for card in team.people.items()] == before
        killed()
        team.change_machine()
        assert (team.run(text, adopt=True, tasks="none").exit_status, team.content()) == (0, adopted)
        rewind()
        position += 1
    assert position > 4
