"""What a server that enforces the schema will and will not let a model write."""

import pytest
from jsonschema import Draft202012Validator

from backlog_squad.backlog.assignment import Order
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.core.spec import Requirement
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.narrowed_schema import narrowed_schema
from backlog_squad.drafting.small_models import guide

STORY = {"key": "S-1", "title": "Pay", "requirement_ids": ["RF01"]}
GROUP = Group(parent=STORY, themes=("unit tests",), count=(1, 1))
BRIEF = Brief(stage=Stage.TASKS, language="en", title="Shop", groups=(GROUP,))
TASK = {"parent_id": "S-1", "theme": "unit tests", "title": "Test the limits", "description": "- Each limit"}


@pytest.mark.parametrize(
    ("items", "valid"),
    [
        ([TASK], True),
        ([], False),
        ([TASK, TASK], False),
        ([TASK | {"parent_id": "S-2"}], False),
        ([TASK | {"theme": "analysis"}], False),
        ([TASK | {"title": ""}], False),
    ],
)
def test_only_the_missing_task_fits(items, valid):
    assert (
        Draft202012Validator(narrowed_schema(Order(ItemType.TASK, ()), BRIEF)).is_valid({"items": items})
        is valid
    )


def features_fit(group, *cited, small=False, areas=()):
    requirements = tuple(Requirement(id=id_, text="A rule.") for id_ in ("RF01", "RF02", "RF03"))
    brief = Brief(
        stage=Stage.FEATURES, language="en", title="Shop", requirements=requirements, groups=(group,)
    ).but(areas=dict(areas))
    items = [{"title": "Pay", "description": "Paying.", "requirement_ids": ids.split()} for ids in cited]
    schema = narrowed_schema(Order(ItemType.FEATURE, ()), brief)
    if small:
        guide(schema, brief, routine=False)
    return Draft202012Validator(schema).is_valid({"items": items})


def test_only_a_small_model_must_make_one_feature_of_a_tiny_spec():
    first = Group(cover=("RF01", "RF02", "RF03"), count=(1, 3))
    assert features_fit(first, "RF01 RF02 RF03", small=True)
    assert not features_fit(first, "RF01", "RF02 RF03", small=True)
    assert not features_fit(first, "RF01 RF02", small=True)
    assert features_fit(first, "RF01", "RF02 RF03")
    assert features_fit(first, "RF01", "RF02 RF03", small=True, areas={"RF01": "Payments"})


def test_what_a_first_draft_left_out_is_all_that_the_next_reply_can_cite():
    rest = Group(cover=("RF03",), count=(0, 2), existing=({"key": "F-1", "requirement_ids": ["RF01"]},))
    assert features_fit(rest, "RF03")
    assert not features_fit(rest, "RF01")
    assert not features_fit(rest)
