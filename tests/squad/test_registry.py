import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.backlog.assignment import Assignment, Order, assignments
from backlog_squad.backlog.backlog import DEFAULT_THEMES, Backlog
from backlog_squad.backlog.draft import Draft
from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.rules import Rules
from backlog_squad.backlog.validation import mistakes
from backlog_squad.core.spec import Requirement
from tools import create_tool

REQUIREMENTS = (
    *(Requirement(id=f"RF0{n}", text=f"Rule {n}") for n in (1, 2, 3)),
    Requirement(id="P-1", text="Welcome to this document.", labelled=False),
)
PAY = Item(key="F-1", type="feature", title="Pay", description="d", requirement_ids=("RF01", "RF02"))
SHIP = Item(key="F-2", type="feature", title="Ship", description="d", requirement_ids=("RF03",))
STORY = Item(
    key="S-1",
    type="story",
    parent_key="F-1",
    title="Pay by card",
    description="d",
    criteria="c",
    requirement_ids=("RF01", "RF02"),
    needs_tasks=True,
)


class Bench:
    def __init__(self, kind, *items, work=None):
        self.kind = ItemType(kind)
        self.draft = Draft(Backlog(name="Shop", language="en", requirements=REQUIREMENTS, items=items))
        work = work or assignments(self.draft.backlog(), self.kind, Rules())
        self.tool, self.remaining = create_tool(self.draft, Order(self.kind, work))

    def send(self, *items, **arguments):
        return self.tool.invoke({"items": list(items), **arguments})

    @property
    def saved(self):
        return self.draft.backlog().live(self.kind)


def story(**changes):
    fields = {
        "title": "Pay by card",
        "description": "d",
        "criteria": "c",
        "requirement_ids": ["RF01", "RF02"],
    }
    return {"parent_id": "F-1", **fields, **changes}


def feature(title, *ids):
    return {"title": title, "description": "d", "requirement_ids": list(ids)}


def task(theme):
    return {"parent_id": "S-1", "theme": theme, "title": f"Do the {theme}", "description": "d"}


def test_one_call_saves_many_items_and_ends_the_work():
    bench = Bench("story", PAY, SHIP)
    answer = bench.send(story(), story(parent_id="F-2", title="Ship it", requirement_ids=["RF03"]))
    assert answer == "Saved 2 items."
    assert [(item.parent_key, item.title) for item in bench.saved] == [
        ("F-1", "Pay by card"),
        ("F-2", "Ship it"),
    ]
    assert bench.remaining() == []


@pytest.mark.parametrize(
    ("item", "told"),
    [
        (story(parent_id="F-99"), "parent_id F-99 does not exist. Valid: F-1, F-2."),
        (story(parent_id=4711), "parent_id 4711 does not exist. Valid: F-1, F-2."),
        (story(parent_id=None), "parent_id is missing. Valid: F-1, F-2."),
        (
            story(requirement_ids=["RF01", "RF77"]),
            "RF77 is not a requirement of the spec. Valid: RF01, RF02.",
        ),
        (story(requirement_ids=["RF03"]), "RF03 is not a requirement of its feature. Valid: RF01, RF02."),
        (story(requirement_ids=[]), "requirement_ids is missing"),
        (story(title="x" * 256), "the title has 256 characters, and the limit is 255"),
        (story(title="😀" * 128), "the title has 256 characters"),
        (story(title=None), "title is missing"),
        (story(title="[rf-01]"), "the title is only an id"),
        (story(title="S-1654cc"), "the title is only an id"),
        (story(description=" "), "description is missing"),
        (story(criteria=None), "no `scenarios`"),
        (story(priority=9), "priority: Input should be less than or equal to 4"),
        (story(estimate="NaN"), "estimate:"),
        (story(tipo_item="Task"), "this job creates items of type story, not task"),
        ("a sentence", "Input should be a valid dictionary"),
    ],
)
def test_a_bad_item_is_refused_with_what_would_be_valid(item, told):
    bench = Bench("story", PAY, SHIP)
    answer = bench.send(item)
    assert told in answer
    assert "Still to do under F-1: cover RF01, RF02." in answer
    assert bench.saved == []


def test_a_parent_of_the_wrong_type_is_named_as_such():
    bench = Bench("task", PAY, STORY)
    answer = bench.send(*({**task(theme), "parent_id": "F-1"} for theme in DEFAULT_THEMES))
    assert "F-1 is a feature, and a task goes under a story. Valid: S-1." in answer
    assert bench.saved == []


def test_the_valid_items_of_a_call_are_kept_and_only_the_rest_is_owed():
    bench = Bench("story", PAY, SHIP)
    bench.send(story(requirement_ids=["RF01"]), story(title="", requirement_ids=["RF02"]))
    assert len(bench.saved) == 1
    assert [(work.parent_key, work.cover) for work in bench.remaining()] == [
        ("F-1", ("RF02",)),
        ("F-2", ("RF03",)),
    ]


def test_a_duplicate_is_refused_whatever_its_case_and_accents():
    bench = Bench("story", PAY)
    answer = bench.send(story(title="Pagar com cartão"), story(title="PAGAR  COM CARTAO"))
    assert "it duplicates S-" in answer
    assert len(bench.saved) == 1


def test_sending_the_same_call_again_makes_no_second_copy():
    bench = Bench("task", PAY, STORY)
    for _ in range(2):
        bench.send(*map(task, DEFAULT_THEMES))
    assert [item.theme for item in bench.saved] == list(DEFAULT_THEMES)


@pytest.mark.parametrize("themes", [DEFAULT_THEMES[:3], (*DEFAULT_THEMES, "deployment")])
def test_a_wrong_count_of_tasks_is_refused_whole(themes):
    bench = Bench("task", PAY, STORY)
    assert "there must be exactly 4" in bench.send(*map(task, themes))
    assert bench.saved == []


def test_too_many_stories_are_refused_in_a_first_draft_but_not_in_a_revision():
    six = [story(title=f"Part {n}") for n in range(6)]
    assert "there must be 1 to 5" in Bench("story", PAY).send(*six)
    revision = Bench("story", PAY, STORY, work=[Assignment(PAY, request="Split it in six.")])
    assert revision.send(*six, remove=["S-1"]) == "Saved 7 items."
    assert len(revision.saved) == 6


def test_four_tasks_of_one_theme_do_not_pass_as_four_themes():
    bench = Bench("task", PAY, STORY)
    bench.send(*({**task("analysis"), "title": f"Look {n}"} for n in range(4)))
    assert bench.remaining()[0].themes == DEFAULT_THEMES[1:]


def test_tasks_with_translated_themes_are_taken_in_order():
    bench = Bench("task", PAY, STORY)
    bench.send(*map(task, ["análise", "desenvolvimento", "testes de integração", "testes unitários"]))
    assert [(item.theme, item.title) for item in bench.saved][2] == (
        "integration tests",
        "Do the testes de integração",
    )


PORTUGUESE = {
    "Titulo": "Pay by card",
    "descricao": "d",
    "tipo_item": "User Story",
    "criterios_aceite": ["c"],
    "parentId": "F-1",
    "requisitos": "rf-01; [RF02]",
    "estimativa": "3",
    "prioridade": 2.0,
}


@pytest.mark.parametrize(
    "arguments",
    [
        {"items": [PORTUGUESE]},
        {"itens": [{"properties": PORTUGUESE}]},
        {"properties": {"items": [PORTUGUESE]}},
        {"items": json.dumps([PORTUGUESE])},
        {"items": PORTUGUESE},
        PORTUGUESE,
        {"calls": [{"items": []}, PORTUGUESE]},
        {"items": [story(estimate=3, priority=2, key="1", self="x", contract=None)]},
    ],
)
def test_input_is_read_under_any_of_its_usual_names_and_shapes(arguments):
    clean, tolerant = Bench("story", PAY), Bench("story", PAY)
    clean.send(story(estimate=3, priority=2))
    assert tolerant.tool.invoke(arguments) == "Saved 1 items."
    assert tolerant.saved == clean.saved


def test_a_call_with_no_items_goes_back_to_the_model():
    assert "Nothing was saved" in Bench("story", PAY).tool.invoke({})


def test_only_a_passage_without_an_id_can_be_set_aside_and_only_with_a_reason():
    bench = Bench("feature")
    answer = bench.send(set_aside=[{"id": "RF01", "reason": "Boring."}, {"id": "P-1"}])
    assert "RF01 cannot be set aside" in answer
    assert "without a reason" in answer
    bench.send(feature("Sell", "RF01", "RF02", "RF03"), set_aside=[{"id": "P-1", "reason": "A greeting."}])
    assert bench.draft.head.dismissed == {"P-1": "A greeting."}
    assert bench.remaining() == []


def test_a_revision_that_drops_a_requirement_leaves_it_owed():
    bench = Bench("story", PAY, STORY.but(changed={"RF01": "Before"}))
    answer = bench.send({"key": "S-1", "requirement_ids": ["RF01"]})
    assert "Still to do under F-1: cover RF02." in answer
    assert (bench.saved[0].title, bench.saved[0].changed) == ("Pay by card", {})


def test_an_item_that_nobody_asked_about_cannot_be_revised_or_removed():
    other = STORY.but(key="S-2", title="Other")
    bench = Bench("story", PAY, STORY.but(rework="Look again."), other)
    answer = bench.send({"key": "S-2", "title": "Mine now"}, remove=["S-2"])
    assert answer.count("S-2 cannot be revised in this job. Valid: S-1.") == 2
    assert bench.draft.get("S-2") == other


def test_a_closed_item_is_not_revised_even_on_request():
    closed = STORY.but(standing="closed")
    bench = Bench("story", PAY, closed, work=[Assignment(PAY, request="Rename it.")])
    assert "cannot be revised" in bench.send({"key": "S-1", "title": "New"})
    assert bench.draft.get("S-1") == closed


def test_rewriting_a_story_sends_its_tasks_back_and_keeping_it_does_not():
    child = Item(key="T-1", type="task", parent_key="S-1", title="t", description="d", theme="analysis")
    flagged = STORY.but(rework="Look again.")
    kept, rewritten = Bench("story", PAY, flagged, child), Bench("story", PAY, flagged, child)
    kept.send(keep=["S-1"])
    rewritten.send({"key": "S-1", "description": "Something else"})
    assert (kept.draft.get("T-1").outdated, rewritten.draft.get("T-1").outdated) == (False, True)
    assert kept.remaining() == rewritten.remaining() == []


def test_a_dependency_may_name_a_story_of_the_same_call_by_title():
    bench = Bench("story", PAY)
    bench.send(story(title="First", requirement_ids=["RF01"]), story(depends_on=["first", "rf 03"]))
    by_title = {item.title: item for item in bench.saved}
    assert by_title["Pay by card"].depends_on == (by_title["First"].key, "RF03")


@given(st.integers(1, 60), st.integers(1, 12), st.integers(0, 8), st.integers(1, 20))
@settings(max_examples=60, derandomize=True, deadline=None)
def test_the_parts_of_an_assignment_add_up_to_it(size, most, revisions, wanted):
    whole = Assignment(None, cover=tuple(map(str, range(size))), count=(1, most))
    whole = replace(whole, revise={str(n): ("why",) for n in range(revisions)})
    parts = whole.parts(wanted)
    assert 1 <= len(parts) <= wanted
    assert tuple(id_ for part in parts for id_ in part.cover) == whole.cover
    assert [key for part in parts for key in part.revise] == list(whole.revise)
    assert sum(part.count[1] for part in parts if part.count) == most
    assert all(part.owed for part in parts)


NAMES = st.sampled_from(
    [*story(), "items", "key", "keep", "remove", "set_aside", "properties", "estimate", "type"]
)
LEAVES = st.sampled_from([None, True, 0, 1.5, "", "F-1", "S-1", "RF01", "[1", "\x1b[2J", "\ud83d", story()])
JUNK = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=5)
)


@given(st.sampled_from(ItemType), st.dictionaries(NAMES, JUNK, max_size=5))
@settings(max_examples=150, derandomize=True, deadline=None)
def test_whatever_a_model_sends_gets_an_answer_and_leaves_a_valid_draft(kind, arguments):
    bench = Bench(kind, PAY, SHIP, STORY.but(rework="Look again." if kind is ItemType.STORY else ""))
    assert bench.tool.invoke({"calls": [arguments]}).startswith("Saved ")
    assert mistakes(bench.draft.backlog()) == []


@pytest.mark.parametrize("names", [{"key": "S-1"}, {}])
def test_keep_does_not_cover_for_a_refused_revision_of_the_same_item(names):
    bench = Bench("story", PAY, STORY.but(changed={"RF01": "Before"}))
    bench.send(story(priority=5, **names), keep=["S-1"])
    assert bench.draft.get("S-1").outdated
    assert list(bench.remaining()[0].revise) == ["S-1"]


def test_a_new_item_may_bring_a_key_of_its_own_but_not_a_mistyped_one_of_ours():
    bench = Bench("story", PAY, STORY.but(requirement_ids=("RF01",)))
    new = story(title="Refund", requirement_ids=["RF02"])
    assert "A new item has no `key`" in bench.send(new | {"key": "S-0a1b2c"})
    assert bench.send(new | {"key": "S-new1"}) == "Saved 1 items."
    assert [item.title for item in bench.saved] == ["Pay by card", "Refund"]


def test_a_full_feature_is_told_to_extend_a_story_and_can():
    bench = Bench("story", PAY)
    bench.send(*(story(title=f"Part {n}", requirement_ids=["RF01"]) for n in range(5)))
    assert "revise an existing one by `key`" in bench.send(story(requirement_ids=["RF02"]))
    bench.send({"key": bench.saved[0].key, "requirement_ids": ["RF01", "RF02"]})
    assert bench.remaining() == []


@pytest.mark.parametrize(("mended", "saved"), [(["RF02"], 2), (["RF99"], 1)])
def test_a_refused_story_gets_one_more_try_even_if_its_siblings_cover_everything(mended, saved):
    bench = Bench("story", PAY)
    assert "send what was refused" in bench.send(story(), story(title="Reject", requirement_ids=["RF99"]))
    bench.send(story(title="Reject", requirement_ids=mended))
    assert (len(bench.saved), bench.remaining()) == (saved, [])


def test_a_whole_revision_clears_the_fields_that_it_leaves_out_and_a_partial_one_does_not():
    old = STORY.but(rework="Look again.", assumptions=("The limit is 9 kg.",))
    whole, partial = Bench("story", PAY, old), Bench("story", PAY, old)
    whole.send(story(key="S-1", estimate=3, priority=2))
    partial.send({"key": "S-1", "title": "New"})
    assert (whole.saved[0].assumptions, partial.saved[0].assumptions) == ((), old.assumptions)


def test_a_placeholder_cannot_be_kept():
    bench = Bench("story", PAY, STORY.but(outline=True, rework="Write it."))
    assert "only a placeholder" in bench.send(keep=["S-1"])


@pytest.mark.parametrize(
    ("sent", "saved"),
    [(r"One\n- two\n- three", "One\n- two\n- three"), (r"In C:\new", r"In C:\new"), (r'{"a": "\n\n"}',) * 2],
)
def test_line_breaks_that_were_escaped_twice_are_read_as_line_breaks(sent, saved):
    bench = Bench("story", PAY)
    bench.send(story(description=sent))
    assert bench.saved[0].description == saved


def test_an_item_that_is_both_revised_and_removed_is_revised():
    bench = Bench("story", PAY, STORY.but(rework="Look again."))
    bench.send({"key": "S-1", "title": "Better"}, remove=["S-1"])
    assert [item.title for item in bench.saved] == ["Better"]
