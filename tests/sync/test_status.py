"""`status` says where each requirement stands, from the board alone."""

from pathlib import Path

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.core.errors import UsageError
from tests.support.people import plain
from tests.support.squad import Squad, rule_text, spec_text
from tests.support.team import asking

SPEC = spec_text(6)


def changed(n):
    return spec_text(6, changes={n: rule_text(n).replace(" hours", " days")})


def status(team):
    team.change_machine()
    before = team.board()
    summary = team.status().summary()
    assert (team.writes, team.requests, team.board()) == (0, 0, before)
    return summary


def states(team):
    return {each["id"]: (each["state"], each["stories"]) for each in status(team)["requirements"]}


def test_each_requirement_has_the_state_of_its_story(team):
    team.run(SPEC)
    ids = [team.story(f"RF0{n}").id for n in range(1, 7)]
    people = team.people
    for act, id_ in zip(
        (people.close, people.start, people.resolve, people.remove, people.delete), ids, strict=False
    ):
        act(id_)
    assert states(team) == {
        "RF01": ("done", [ids[0]]),
        "RF02": ("doing", [ids[1]]),
        "RF03": ("doing", [ids[2]]),
        "RF04": ("uncovered", []),
        "RF05": ("uncovered", []),
        "RF06": ("todo", [ids[5]]),
    }


def test_a_requirement_is_done_only_when_all_its_stories_are(team):
    epic = team.people.add("epic", "Lockers")
    first, second = (team.people.add("story", f"RF01 by {way}", epic) for way in ("day", "night"))
    team.run(SPEC, parent=epic, adopt=True)
    team.people.close(first)
    team.people.edit(first, "estimate", 8)
    found = status(team)
    assert found["requirements"][0]["state"] == "doing"
    assert sorted(found["requirements"][0]["stories"]) == sorted(found["adopted"]) == [first, second]
    loose = found["features"][-1]
    assert (loose["id"], sorted(loose["stories"]), loose["points_done"]) == (None, [first, second], 8)
    team.people.remove(second)
    assert states(team)["RF01"] == ("done", [first])


def test_a_closed_story_that_delivers_an_older_version_does_not_count(team):
    team.run(SPEC)
    old = team.story("RF01").id
    team.people.close(old)
    team.rerun(changed(1))
    new = team.story("RF01").id
    assert new != old and states(team)["RF01"] == ("todo", [new])
    assert sum(feature["points_done"] for feature in status(team)["features"]) == 0


def test_a_story_that_a_stopped_run_never_created_covers_nothing(team):
    assert team.crash(lambda: team.run(SPEC), 5)
    assert team.people.items("feature") and len(stories := team.people.items("story")) < 6
    assert [state for state, _ in states(team).values()].count("uncovered") == 6 - len(stories)


def test_points_titles_and_parents_are_the_boards_own(team):
    team.run(SPEC)
    moved = team.story("RF01")
    target = next(card for card in team.people.items("feature") if card.id != moved.parent)
    for id_ in target.children:
        team.people.edit(id_, "estimate", 2)
    team.people.edit(moved.id, "estimate", 0.5)
    team.people.move(moved.id, target.id)
    team.people.close(moved.id)
    team.people.edit(target.id, "title", "Our name for it")
    feature = next(each for each in status(team)["features"] if each["id"] == target.id)
    assert feature == {
        "id": target.id,
        "title": "Our name for it",
        "stories": [moved.id, *target.children],
        "points": 0.5 + 2 * len(target.children),
        "points_done": 0.5,
    }


def test_questions_show_an_answer_at_once_and_a_decision_in_doubt_later(team):
    team.squad = Squad(asking({"RF01": "How long is it kept?", "RF03": "Who pays for damage?"}))
    team.run(SPEC)
    team.people.comment(team.story("RF01").id, "Answer Q1: 30 days")
    assert status(team)["questions"] == [
        {"id": "Q1", "text": "RF01: How long is it kept?", "requirement_ids": ["RF01"], "answer": "30 days"},
        {"id": "Q2", "text": "RF03: Who pays for damage?", "requirement_ids": ["RF03"], "answer": None},
    ]
    team.rerun(SPEC)
    assert status(team)["decisions_in_doubt"] == []
    team.rerun(changed(1))
    assert status(team)["decisions_in_doubt"] == [{"subject": "Q1", "text": "30 days"}]


def test_a_conflict_is_listed_until_it_is_resolved(team):
    team.run(SPEC)
    story = team.story("RF02").id
    team.people.edit(story, "description", "<p>Our own words</p>")
    assert status(team)["conflicts"] == []
    team.rerun(changed(2))
    assert status(team)["conflicts"] == [{"id": story, "fields": ["description"]}]
    team.resolve(story, "keep")
    assert status(team)["conflicts"] == []


def test_with_several_backlogs_it_asks_for_a_name(local):
    local.run(SPEC)
    local.run(spec_text(2), name="Other")
    with pytest.raises(UsageError, match='"Other", "Parcel lockers"'):
        local.status()
    assert len(local.status(name="other").status.requirements) == 2


def test_the_page_and_the_runs_report_show_the_same_picture(team):
    def picture(path):
        page = Path(path).read_text(encoding="utf-8")
        return page.partition('<section id="section.progress" data-group>')[2].partition("</section>")[0]

    team.run(SPEC, language="pt")
    team.people.close(team.story("RF01").id)
    team.people.edit(team.story("RF01").parent, "title", "<script>alert(1)</script>")
    page = team.status().report
    assert picture(page) == picture(team.run(SPEC).report)
    assert "1 / 6 requisitos concluídos" in plain(picture(page))
    assert "<script>alert(1)</script>" in plain(picture(page))
    assert "<script" not in Path(page).read_text(encoding="utf-8")
    assert picture(team.plan(changed(1)).result.report) == ""


def test_630_items_take_at_most_25_reads_with_no_store_and_no_name(azure):
    def ask(brief, reply, attempt):
        for item in reply["items"] if brief.stage is Stage.STORIES else ():
            item["questions"] = [f"Is {item['requirement_ids'][0]} needed at launch?"]
        return reply

    azure.squad = Squad(ask, stories_per_feature=5)
    azure.run(spec_text(300))
    assert len(azure.board()) >= 630
    azure.people.comment(azure.story("RF01").id, "Answer Q1: yes")
    for name in (None, "Parcel lockers"):
        azure.change_machine()
        azure.azure.reset_counts()
        found = azure.status(name=name).summary()
        counts = azure.azure.counts
        assert counts.requests == counts.reads <= 25
        assert (len(found["requirements"]), found["questions"][0]["answer"]) == (300, "yes")
