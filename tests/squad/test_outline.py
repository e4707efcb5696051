import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from backlog_squad.backlog.rules import Rules
from backlog_squad.core.messages import LANGUAGES, in_language
from backlog_squad.core.text import words
from backlog_squad.drafting import outline_rules
from tests.support.program import ROOT, Program
from tests.support.squad import rule_text, spec_text


@pytest.mark.parametrize("spec", sorted((ROOT / "specs").glob("*.md")), ids=lambda path: path.name)
def test_the_outline_uses_no_word_but_the_specs_and_its_own_few_labels(program, spec):
    assert program(spec).status == 0
    labels = [
        in_language(code, "board", text) for code in LANGUAGES for text in outline_rules.PHRASES.values()
    ]
    allowed = {*words(spec.read_text(encoding="utf-8")), *words(" ".join(labels))}
    items = json.loads(program("export", "--format", "json").out)["items"]
    written = {
        word for i in items for name in ("title", "description", "criteria") for word in words(i[name])
    }
    assert {word for word in written - allowed if not word.isdigit()} == set()


def test_its_output_says_that_no_model_was_used_and_that_scenarios_were_not_assessed(program):
    outcome = program(stdin=spec_text(10))
    assert "no language model was used" in outcome.out
    assert "0 requests" in outcome.out
    assert [finding["kind"] for finding in program("--json", stdin=spec_text(10)).json["findings"]] == [
        "not_assessed"
    ]


def test_a_new_rule_joins_the_feature_of_its_section(program):
    before = program("--json", stdin=spec_text(18)).json
    after = program("--json", stdin=spec_text(19)).json
    features = [item for item in after["items"] if item["type"] == "feature"]
    assert [(f["title"], len(f["requirement_ids"])) for f in features] == [("Area 1", 10), ("Area 2", 9)]
    assert len(after["items"]) - len(before["items"]) == after["changes"]["created"] == 5


HEADINGS = st.sampled_from(["", "", "", "## Same\n\n", "### Deep\n\n", "## 1. " + "Long " * 70 + "\n\n"])
BODIES = st.sampled_from(["The system shall work.", "😀" * 200, "x", "A **bold** rule. " * 30, rule_text(1)])


@given(st.lists(st.tuples(HEADINGS, BODIES), min_size=1, max_size=45))
@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
def test_any_spec_gets_a_whole_backlog_within_the_counts(tmp_path_factory, rules):
    spec = "# Shop\n\n" + "".join(f"{head}- RF{n:02}: {body}\n\n" for n, (head, body) in enumerate(rules, 1))
    outcome = Program(tmp_path_factory.mktemp("outline"))("--json", stdin=spec)
    assert outcome.status == 0, outcome.err
    items, coverage = outcome.json["items"], outcome.json["coverage"]
    children = Counter(item["parent_key"] for item in items)
    least, most = Rules().feature_range(coverage["total"])
    assert coverage["covered"] == coverage["total"]
    assert least <= children[None] <= most
    assert all(1 <= children[item["key"]] <= 5 for item in items if item["type"] == "feature")
    assert all(children[item["key"]] == 4 for item in items if item["type"] == "story")
