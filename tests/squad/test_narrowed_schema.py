"""What a server that enforces the schema will and will not let a small model write."""

import pytest
from jsonschema import Draft202012Validator

from backlog_squad.backlog.assignment import Order
from backlog_squad.backlog.item import ItemType, Stage
from backlog_squad.drafting.brief import Brief, Group
from backlog_squad.drafting.narrowed_schema import narrowed_schema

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
