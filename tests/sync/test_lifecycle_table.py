import inspect
import re

from backlog_squad.backlog import lifecycle
from tests.support.program import ROOT


def test_the_design_page_has_a_row_for_each_thing_that_can_happen_to_an_item():
    page = (ROOT / "docs" / "design.md").read_text(encoding="utf-8")
    table = page.partition("## An item's life")[2].partition("\n## ")[0]
    transitions = [
        name
        for name, function in inspect.getmembers(lifecycle, inspect.isfunction)
        if function.__annotations__.get("return") in (lifecycle.Item, list[lifecycle.Item])
    ]
    assert sorted(re.findall(r"^\|[^|]+\| `(\w+)` \|", table, re.MULTILINE)) == transitions
