"""Azure's documented limits: 1,000 links on an item, and 1M characters in a long text field."""

import pytest

from backlog_squad.backlog.assignment import Order, assignments
from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.dependencies import resolve_dependencies
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.rules import Rules
from backlog_squad.checks.planning import check_dependencies
from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import Requirement
from backlog_squad.drafting.briefing import Briefing
from backlog_squad.drafting.outline_rules import Outline
from tests.support.azure.links import PARENT
from tests.support.azure.rejection import Rejected
from tests.support.squad import spec_text
from tools import create_tool


def add(path, value):
    return {"op": "add", "path": path, "value": value}


def fill_with_links(project, item_id, total):
    links = project.items[item_id].relations
    links += [
        {"rel": "Hyperlink", "url": f"https://example.invalid/{n}", "attributes": {"id": n}}
        for n in range(total - len(links))
    ]


def big_backlog(stories, new=0, **story):
    ids = [f"RF{n}" for n in range(stories + new)]
    feature = Item(key="F-1", type="feature", title="Pay", description="- Pay", requirement_ids=ids[:stories])
    children = (
        Item(key=f"S-{id_}", type="story", title=id_, parent_key="F-1", requirement_ids=[id_], **story)
        for id_ in ids[:stories]
    )
    requirements = [Requirement(id=id_, text=f"Rule {id_}", section="Pay") for id_ in ids]
    return Backlog(name="Shop", language="en", requirements=requirements, items=[feature, *children])


def test_the_stand_in_refuses_what_is_over_a_limit(azure):
    project, title = azure.azure.project, add("/fields/System.Title", "T")
    feature = project.create("Feature", [title])
    for field in ("System.Description", "System.History"):
        project.update(feature.id, [add(f"/fields/{field}", "x" * 1_000_000)])
        with pytest.raises(Rejected):
            project.update(feature.id, [add(f"/fields/{field}", "x" * 1_000_001)])
    fill_with_links(project, feature.id, 999)
    child = [title, add("/relations/-", {"rel": PARENT, "url": project.item_url(feature.id)})]
    project.create("User Story", child)
    with pytest.raises(Rejected):
        project.create("User Story", child)


@pytest.mark.parametrize("text", ["word " * 220_000, "a & " * 130_000], ids=["long", "long once escaped"])
def test_a_requirement_that_no_field_can_hold_is_refused_before_any_request(azure, text):
    with pytest.raises(UsageError, match=r"RF02 takes 1,\d+,\d+ characters .* allows 1,000,000"):
        azure.run(spec_text(3, changes={2: text}))
    assert (azure.requests, azure.azure.counts.reads, azure.board()) == (0, 0, {})


def test_a_field_that_is_over_the_limit_keeps_the_whole_plan_off_the_board(azure):
    plan = azure.plan(spec_text(3)).plan
    *others, last = plan.backlog.items
    backlog = plan.backlog.but(items=(*others, last.but(description="<" * 250_001)))
    result = azure.apply(plan.but(backlog=backlog))
    assert (result.exit_status, azure.board()) == (2, {})
    assert f"The description of {last.key}" in result.problems[0]


def test_a_comment_that_is_over_the_limit_starts_no_publication(azure):
    azure.run(spec_text(3))
    azure.azure.project.update(azure.story("RF01").id, [add("/fields/System.State", "Active")])
    plan = azure.plan(spec_text(3)).plan
    long = {"description": "<" * 150_000, "criteria": ">" * 150_000}
    items = tuple(item.but(**long) if item.type == "story" else item for item in plan.backlog.items)
    result = azure.apply(plan.but(backlog=plan.backlog.but(items=items)))
    assert (result.exit_status, azure.writes) == (2, 0)
    assert result.problems[0].startswith("The comment of S-")


@pytest.mark.parametrize(("links", "status"), [(999, 0), (1000, 2)])
def test_a_story_is_added_only_if_peoples_links_leave_room_for_it(azure, links, status):
    azure.use_outline()
    azure.run(spec_text(3))
    fill_with_links(azure.azure.project, azure.story("RF01").parent, links)
    before = len(azure.board())
    result = azure.run(spec_text(4))
    assert (result.exit_status, len(azure.board()) - before) == (status, 0 if status else 5)
    assert ("would have 1,001 links" in "".join(result.problems)) == bool(status)


def test_a_full_epic_gets_no_features(azure):
    epic = azure.azure.project.create("Epic", [add("/fields/System.Title", "Epic")])
    fill_with_links(azure.azure.project, epic.id, 999)
    result = azure.run(spec_text(12), parent=epic.id)
    assert (result.exit_status, azure.writes) == (2, 0)
    assert f"--parent {epic.id} would have 1,002 links" in result.problems[0]


def test_requirements_that_a_feature_has_no_room_for_go_to_a_new_one():
    draft = Draft(big_backlog(890, new=200))
    work = assignments(draft.backlog(), ItemType.FEATURE, Rules())
    tool, remaining = create_tool(draft, Order(ItemType.FEATURE, work, outline=True))
    answer = tool.invoke({"items": [{"key": "F-1", "requirement_ids": list(draft.requirements)}]})
    assert "it has room for 10 more requirements" in answer

    tool.invoke(Outline(Briefing(draft, "Shop", ItemType.FEATURE).brief(work)).arguments())
    assert remaining() == []
    assert [len(feature.requirement_ids) for feature in draft.backlog().children()[None]] == [900, 190]


def test_a_story_that_all_others_wait_for_gets_only_the_links_it_can_hold():
    backlog = big_backlog(1101, depends_on=["RF0"])
    assert sum(map(len, resolve_dependencies(backlog).predecessors.values())) == 900
    (finding,) = check_dependencies(backlog)
    assert (finding.kind, finding.keys) == ("warning", ("S-RF0",))
    assert "leaves out 200" in finding.message
