"""From a model's text to a tool call."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage

from backlog_squad.llm.json_adapter import as_tool_call
from backlog_squad.llm.replies import is_cut_off
from tests.support.providers_rig import ITEMS, SCHEMA

TEXT = json.dumps(ITEMS, ensure_ascii=False)


def convert(text):
    return as_tool_call(AIMessage(text), "create_items", SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        f"\ufeff```json\r\n{json.dumps(ITEMS, indent=2)}\r\n```",
        f'Using {{braces}}, [1] and {{"a": 1}}:\n{TEXT}\nDone {{"oops" here}}.',
        f"The schema is {json.dumps(SCHEMA)}, so: {TEXT}",
        f'<think>Perhaps {{"items": [{{"title": "{"a long first draft " * 9}"}}]}}</think>{TEXT}',
        json.dumps(ITEMS["items"]),
        json.dumps({"name": "create_items", "arguments": ITEMS}),
        json.dumps([{"name": "create_items", "args": ITEMS}]),
        f"{TEXT}\nOnce more: {TEXT}",
    ],
)
def test_the_arguments_are_found_whatever_stands_around_them(text):
    assert [call["args"] for call in convert(text).tool_calls] == [ITEMS]


def test_an_object_of_another_shape_is_left_for_the_tool_to_judge():
    assert convert('{"itens": [{"titulo": "Uma\nlinha"}]}').tool_calls[0]["args"] == {
        "itens": [{"titulo": "Uma\nlinha"}]
    }


def test_prose_stays_prose():
    reply = convert("I created {all} of them [really].")
    assert (reply.text, reply.tool_calls, reply.invalid_tool_calls) == (
        "I created {all} of them [really].",
        [],
        [],
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"items": [{"title": "a"} {"title": "b"}, {"title": "c"}]}',
        '{"items": [{"title": "say "hi" now"}, {"title": "b"}]}',
        '{"a": ' * 100_000,
        '{"a" x ' * 100_000,
    ],
    ids=["no comma", "bare quotes", "deep", "many"],
)
def test_a_piece_of_broken_json_is_never_taken_for_the_whole(text):
    reply = convert(text)
    assert (reply.tool_calls, len(reply.invalid_tool_calls), is_cut_off(reply)) == ([], 1, False)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(
    st.lists(
        st.dictionaries(st.text(max_size=5), st.text(max_size=9) | st.booleans() | st.integers()), max_size=3
    )
)
def test_any_arguments_survive_whole_and_are_cut_off_when_cut_anywhere(items):
    text = json.dumps({"items": items})
    assert convert(f"```json\n{text}\n```").tool_calls[0]["args"] == {"items": items}
    for length in range(2, len(text)):
        reply = convert(text[:length])
        assert (reply.tool_calls, is_cut_off(reply)) == ([], True), text[:length]
