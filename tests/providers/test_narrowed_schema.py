"""What a server that enforces the schema lets a model write."""

import pytest
from jsonschema import Draft202012Validator

from backlog_squad.backlog.item import Stage
from tests.support.providers import STAND_INS
from tests.support.squad import Squad, rule_text, spec_text


@pytest.fixture
def exchanges(program):
    """A first draft in which one Story lacks a Task at first, then a changed and a new requirement."""
    seen = []

    def record(brief, reply, attempt):
        if brief.stage is not Stage.ARCHITECTURE:
            # Beside new items, a revised one has the same required fields as they do.
            if brief.stage is not Stage.FEATURES and any(g.cover or g.themes for g in brief.groups):
                parents = {old["key"]: g.parent["key"] for g in brief.groups for old in g.existing}
                reply = {"items": [{"parent_id": parents.get(i.get("key"))} | i for i in reply["items"]]}
            seen.append((brief, reply, Draft202012Validator(model.request.json_schema).is_valid))
        return {"items": reply["items"][1:]} if (brief.stage, attempt) == (Stage.TASKS, 1) else reply

    with STAND_INS["cli-claude"](Squad(record, in_fields=True)) as model:
        for text in (spec_text(2), spec_text(2, changes={1: rule_text(8)}), spec_text(3)):
            done = program(program.write("spec.md", text), **model.env())
            assert done.status == 0, done.err
    return seen


def test_every_good_reply_is_allowed_and_none_that_repeats_itself(exchanges):
    for _, reply, allowed in exchanges:
        assert allowed(reply)
        assert not allowed({"items": reply["items"] * 20})


def test_values_that_would_be_refused_cannot_be_written(exchanges):
    _, reply, allowed = next(each for each in exchanges if each[0].stage is Stage.STORIES)
    first, *others = reply["items"]
    wrong = {"parent_id": "F-0", "requirement_ids": ["RF99"], "title": "", "scenarios": [], "priority": 5}
    assert [name for name in wrong if allowed({"items": [first | {name: wrong[name]}, *others]})] == []


def test_exactly_the_missing_tasks_are_asked_for(exchanges):
    first, retry = [each for each in exchanges if each[0].stage is Stage.TASKS][:2]
    for (_, reply, allowed), count in ((first, 8), (retry, 4)):
        assert [n for n in range(12) if allowed({"items": reply["items"][:1] * n})] == [count]


def test_a_revision_must_name_its_item_and_cannot_remove_it(exchanges):
    _, reply, allowed = next(each for each in exchanges if each[0].groups[0].revise)
    assert not allowed({"items": [{n: v for n, v in reply["items"][0].items() if n != "key"}]})
    assert "remove" not in allowed.__self__.schema["properties"]
