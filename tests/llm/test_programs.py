"""Command-line programs as models, through stand-in programs."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage

from backlog_squad.core.errors import BadReply, Interrupted, ModelUnavailable, TooLarge, UsageError
from backlog_squad.core.events import ModelCalled, Output
from backlog_squad.llm.access import SECRET_NAMES
from tests.support.providers import PROGRAMS
from tests.support.providers_rig import ITEMS, SCHEMA, Rig, access_to

every_program = pytest.mark.parametrize("program", PROGRAMS)


def running(pid):
    state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def left_running(stand_in):
    """A process takes a moment to die of its signal, so those that are still there get one."""
    pids = [request.body["pid"] for request in stand_in.requests] + stand_in.children
    deadline = time.monotonic() + 5
    while (pids := [pid for pid in pids if running(pid)]) and time.monotonic() < deadline:
        time.sleep(0.02)
    return pids


@every_program
def test_a_program_gets_an_empty_folder_and_no_secret_but_its_own_key(start, program, monkeypatch):
    stand_in = start(program)
    for variable in (*SECRET_NAMES, "AZURE_PAT", "GITHUB_TOKEN", "NODE_OPTIONS", "ANYTHING_ELSE"):
        monkeypatch.setenv(variable, "someone-elses")
    monkeypatch.setenv("HOME", "/home/ana")
    others = {name: "someone-elses" for name in SECRET_NAMES if name not in stand_in.env()}
    Rig(stand_in, access=access_to(stand_in, **others)).call()
    started = stand_in.requests[0].body
    assert "someone-elses" not in json.dumps(started)
    assert started["env"].get(stand_in.KEY_VARIABLE) == (stand_in.KEY_VARIABLE and stand_in.KEY)
    assert started["env"]["HOME"] == "/home/ana"
    assert started["files"] == []
    assert not Path(started["folder"]).exists()
    assert not any(stand_in.KEY in argument or "Estorno" in argument for argument in started["argv"])


@pytest.mark.parametrize(
    ("program", "setting"),
    [
        ("cli-claude", "ANTHROPIC_BASE_URL"),
        ("cli-gemini", "GOOGLE_GEMINI_BASE_URL"),
        ("cli-codex", "OPENAI_BASE_URL"),
        ("cli-ollama", "OLLAMA_HOST"),
    ],
)
def test_a_gateways_address_travels_with_its_key(start, program, setting):
    stand_in = start(program)
    Rig(stand_in, access=access_to(stand_in, **{setting: stand_in.url})).ask()
    assert stand_in.url in json.dumps(stand_in.requests[0].body)


@every_program
def test_noise_and_fences_do_not_hide_the_answer(start, program):
    stand_in = start(program)
    stand_in.noisy, stand_in.wrap_json = (
        True,
        "Sure! Here are the {{items}}:\n```json\n{}\n```\nAnything else?",
    )
    rig = Rig(stand_in)
    assert rig.call().tool_calls[0]["args"] == ITEMS
    shown = "".join(event.text for event in rig.seen(Output))
    assert shown.strip() == stand_in.wrap_json.format(json.dumps(ITEMS, ensure_ascii=False))


@every_program
def test_a_crash_is_retried_and_its_half_answer_is_not_used(start, program):
    stand_in = start(program)
    stand_in.fail_next("crash")
    rig = Rig(stand_in)
    assert rig.call().tool_calls[0]["args"] == ITEMS
    assert "status -9 and no answer (panic: oh no)" in rig.seen(ModelCalled)[0].error


@every_program
def test_a_hang_times_out(start, program):
    stand_in = start(program)
    stand_in.fail_always("hang")
    with pytest.raises(ModelUnavailable, match=r"did not answer within 0\.3 s"):
        Rig(stand_in, access=access_to(stand_in, timeout=0.3), attempts=1).ask()
    assert left_running(stand_in) == []


@every_program
def test_output_streams_and_stopping_the_clock_ends_the_whole_group(start, program):
    stand_in = start(program)
    stand_in.fail_next("stall")
    rig, shown = Rig(stand_in), threading.Event()
    rig.traffic.listener = lambda event: (
        isinstance(event, Output) and "Pensando" in event.text and shown.set()
    )
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(rig.ask)
        streamed = shown.wait(20)
        rig.clock.stop()
    assert streamed
    assert isinstance(call.exception(), Interrupted)
    assert not running(stand_in.requests[0].body["pid"])
    assert len(stand_in.children) == 1
    assert left_running(stand_in) == []


def test_a_child_that_outlives_the_program_neither_holds_the_answer_back_nor_survives(start):
    stand_in = start("cli-codex")
    stand_in.leaves_child = True
    Rig(stand_in).ask()
    assert len(stand_in.children) == 1
    assert left_running(stand_in) == []


@every_program
def test_what_a_program_reports_is_sorted_like_an_apis_errors(start, program):
    stand_in = start(program)
    lasting = {"bad_key": "not signed in", "per_day": "allowance", "not_found": "Check the name in LLM_MODEL"}
    for fault, words in lasting.items():
        stand_in.fail_next(fault)
        with pytest.raises(ModelUnavailable, match=words):
            Rig(stand_in).ask()
    stand_in.fail_next("per_minute", "empty", "overflow")
    rig = Rig(stand_in)
    with pytest.raises(TooLarge):
        rig.ask()
    assert [
        event.error.split(" (")[0].removeprefix(stand_in.MODEL) for event in rig.seen(ModelCalled)[:2]
    ] == [
        " is over its rate limit",
        " sent an empty reply.",
    ]


@pytest.mark.parametrize("program", ["cli-claude", "cli-gemini", "cli-codex"])
def test_a_program_that_uses_a_tool_all_the_same_is_stopped(start, program):
    stand_in = start(program)
    stand_in.fail_always("tool")
    with pytest.raises(BadReply, match="tool of its own"):
        Rig(stand_in, attempts=1).ask()
    assert left_running(stand_in) == []


def test_endless_output_is_cut_short(start):
    stand_in = start("cli-claude")
    stand_in.fail_always("flood")
    with pytest.raises(BadReply, match="without end"):
        Rig(stand_in, attempts=1).ask()


def test_an_old_release_is_told_to_update(start):
    stand_in = start("cli-claude")
    stand_in.FLAGS = {flag: value for flag, value in stand_in.FLAGS.items() if flag != "--safe-mode"}
    with pytest.raises(ModelUnavailable, match=r"'--safe-mode'\)\. Update it"):
        Rig(stand_in).ask()
    assert len(stand_in.requests) == 1


def test_a_program_that_is_missing_or_cannot_start_is_named(start):
    stand_in = start("cli-codex")
    with pytest.raises(UsageError, match="claude program, which is not on PATH"):
        Rig(stand_in, "cli:claude").ask()
    stand_in.program.write_text("#!/no/such/interpreter\n")
    with pytest.raises(ModelUnavailable, match="could not be started"):
        Rig(stand_in).ask()


@every_program
def test_a_long_prompt_full_of_shell_and_mentions_comes_back_as_it_went(start, program):
    stand_in = start(program)
    stand_in.answer = lambda system, user, tools: user[:200]
    text = "/help $(date) `id` ; ação para ana@loja.com @notas.md\n" * 4000
    assert Rig(stand_in).ask([HumanMessage(text)]).text.startswith(text[:150])


def test_claude_gets_the_schema_in_a_form_that_no_batch_file_can_misread(start):
    stand_in = start("cli-claude")
    Rig(stand_in, "cli:claude:opus").call()
    [request] = stand_in.requests
    schema = request.body["argv"][request.body["argv"].index("--json-schema") + 1]
    assert (json.loads(schema), request.model) == (SCHEMA, "opus")
    assert not set("<>()") & set(schema)


def test_streamed_output_cannot_drive_the_terminal(start):
    stand_in = start("cli-ollama")
    stand_in.answer = lambda *_: "Olá\x1b[2J\x07"
    rig = Rig(stand_in)
    rig.ask()
    assert "".join(event.text for event in rig.seen(Output)).strip() == "Olá[2J"
