"""Listing, reading and erasing past runs."""

import pytest

from tests.support.squad import NOTE, rule_text, spec_text


def test_runs_are_listed_newest_first_up_to_the_limit(program, spec):
    assert program("history").out == "No runs yet.\n"
    first, second = (program(spec, "--json", *more).json["run"] for more in ((), ("--dry-run",)))
    listed = program("history").out.splitlines()
    assert [line.split()[:3] for line in listed] == [[second, "plan", "complete"], [first, "run", "complete"]]
    assert "Parcel lockers" in listed[1] and "created" in listed[1]
    assert program("history", "runs").out.splitlines() == listed
    for arguments in (["runs", "--limit", 1], ["--limit", 1], ["--limit", 1, "runs"]):
        assert program("history", *arguments).out.splitlines() == listed[:1]


@pytest.mark.parametrize("arguments", [["runs", "--limit", "0"], ["show"], ["show", "no-such-run"]])
def test_asking_for_what_cannot_be_shown_is_bad_usage(program, arguments):
    refused = program("history", *arguments)
    assert (refused.status, refused.out) == (2, "")
    assert "Error: " in refused.err


def test_show_has_every_request_with_its_model_time_and_tokens(program, model, spec):
    model.fail_next("503")
    run = program(spec, "--json").json["run"]
    program(spec)
    shown = program("history", "show", run).out
    assert shown.count("\n=== ") == len(model.requests) == 5
    assert shown.count("--- Error") == 1 and NOTE in shown
    for request in model.requests[1:]:
        assert request.user in shown
        assert f" s, {request.input_tokens:,} tokens in, {request.output_tokens:,} out" in shown
    assert f"stories, by givaldo on {model.MODEL}" in shown
    assert "===" not in program("history", "show").out, "the last run asked nothing"


def test_a_models_text_cannot_drive_the_terminal(program, model, spec):
    squad = model.answer
    model.answer = lambda system, user, tools: squad(system, user, tools) if tools else "A note\x1b]0;x\x07."
    program(spec)
    shown = program("history", "show").out
    assert "A note" in shown and "\x1b" not in shown and "\x07" not in shown


def test_clear_erases_nothing_unless_confirmed(program, spec):
    run = program(spec, "--json").json["run"]
    refused = program("history", "clear")
    assert refused.status == 2 and "--yes" in refused.err
    assert run in program("history").out


def test_clear_leaves_no_text_and_sync_still_has_nothing_to_do(program, model, azure, spec, stored):
    program(spec)
    program.write(spec, spec_text(2, changes={2: rule_text(7)}))
    assert program(spec, "--json").json["changes"]["updated"]
    program(program.write("other.md", spec_text(1, "Unpublished", {1: rule_text(9)})), "--dry-run")
    texts = ["You are Givaldo", "One service and one", "Unpublished", *map(rule_text, (1, 2, 7, 9))]
    assert all(text.encode() in stored() for text in texts)

    assert program("history", "clear", "--yes").out == "Erased 3 runs.\n"
    assert [text for text in texts if text.encode() in stored()] == []
    assert program("history").out == "No runs yet.\n"
    assert program("undo", "--yes").status == 2

    azure.reset_counts()
    model.requests.clear()
    assert program(spec).status == 0
    assert (azure.counts.positions, model.requests) == (0, [])
