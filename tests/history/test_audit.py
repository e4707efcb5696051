"""The audit log, and the privacy of the whole data folder."""

import base64
import os
import re
import stat
import subprocess
import sys
import zlib
from contextlib import suppress

import pytest

from backlog_squad.core.errors import Interrupted
from backlog_squad.runs.audit import audited
from backlog_squad.wiring import Context
from tests.support.azure.server import PAT
from tests.support.program import ROOT
from tests.support.squad import rule_text

WRITER = """
import sys
from concurrent.futures import ThreadPoolExecutor
from backlog_squad.runs.audit import Audit
from backlog_squad.wiring import Context
from workflow import wire

audit = Audit(Context(wire()), "test")
print(flush=True)
sys.stdin.read()
with ThreadPoolExecutor(3) as pool:
    list(pool.map(lambda n: audit.record("INFO", "counted", n=n), range(150)))
"""


def events(lines, name):
    return [line for line in lines if line["event"] == name]


def test_a_run_is_logged_from_start_to_finish(program, model, azure, spec, audit_lines):
    run = program(spec, "--json").json["run"]
    first, *_, last = lines = audit_lines()
    assert {(line["run"], line["command"]) for line in lines} == {(run, "run")}
    assert first["event"] == "run_started" and first["board"].startswith(azure.url)
    assert [line["agent"] for line in events(lines, "step_started")] == ["bic", "mimi", "givaldo", "jaiminho"]
    calls = events(lines, "model_called")
    assert [call["input_tokens"] for call in calls] == [request.input_tokens for request in model.requests]
    assert (last["event"], last["status"], last["exit_status"]) == ("run_finished", "complete", 0)
    assert sorted(last["items"]["create"]) == sorted(azure.items)


def test_a_preview_claims_no_item_and_undo_and_clear_are_logged(program, spec, audit_lines):
    program(spec, "--dry-run")
    created = program(spec, "--json").json["changes"]["created"]
    program("undo", "--yes")
    program("history", "clear", "--yes")
    preview, _, undo = events(audit_lines(), "run_finished")
    assert (preview["preview"], preview["items"]) == (True, {})
    assert (undo["command"], undo["changes"]["removed"]) == ("undo", created)
    assert audit_lines()[-1].items() >= {"event": "history_cleared", "runs": 3}.items()


def test_no_text_of_the_spec_is_logged_even_where_an_error_quotes_it(program, model, spec, audit_lines):
    refuse = model.refuse
    model.refuse = lambda fault, message="": refuse("invalid", f"Cannot parse: {rule_text(1)}")
    model.fail_next(None, None, None, "500")
    assert "courier" in program(spec, BACKLOG_SQUAD_AUDIT_LEVEL="DEBUG").err
    assert events(audit_lines(), "items_drafted") and events(audit_lines(), "written")
    assert not re.search("courier|parcel|you are", str(audit_lines()), re.IGNORECASE)


def test_the_level_keeps_only_what_is_at_least_that_grave(program, model, spec, audit_lines):
    model.fail_always("bad_key")
    assert program(spec, BACKLOG_SQUAD_AUDIT_LEVEL="warning").status == 1
    call, ending = audit_lines()
    assert (call["level"], call["ok"]) == ("WARNING", False)
    assert (ending["level"], ending["status"], ending["error"]) == ("ERROR", "failed", "ModelUnavailable")


@pytest.mark.parametrize(("error", "status"), [(Interrupted, "incomplete"), (RuntimeError, "failed")])
def test_a_run_that_raises_still_gets_its_last_line(program, audit_lines, error, status):
    with pytest.raises(error), audited(Context(program.setup()), "council", "1"):
        raise error
    assert audit_lines()[-1].items() >= {"status": status, "error": error.__name__}.items()


@pytest.mark.parametrize(("name", "value"), [("LEVEL", "loud"), ("MAX_BYTES", "5MB"), ("BACKUPS", "0")])
def test_a_bad_value_fails_at_the_start(program, spec, name, value):
    refused = program(spec, **{f"BACKLOG_SQUAD_AUDIT_{name}": value})
    assert refused.status == 2 and f"BACKLOG_SQUAD_AUDIT_{name}" in refused.err
    assert not program.home.exists()


def test_rotation_keeps_the_newest_lines_within_the_limits(program, spec, audit_lines):
    program(spec, BACKLOG_SQUAD_AUDIT_MAX_BYTES="1024", BACKLOG_SQUAD_AUDIT_BACKUPS="1")
    sizes = {path.name: path.stat().st_size for path in (program.home / "logs").glob("*.jsonl*")}
    assert sizes.keys() == {"audit.jsonl", "audit.jsonl.1"} and max(sizes.values()) <= 1024
    assert not events(audit_lines(), "run_started") and audit_lines()[-1]["event"] == "run_finished"


def test_processes_that_rotate_the_same_log_lose_no_line(program, audit_lines):
    settings = program.environment(
        PYTHONPATH=str(ROOT), BACKLOG_SQUAD_AUDIT_MAX_BYTES="1024", BACKLOG_SQUAD_AUDIT_BACKUPS="100"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER], cwd=program.folder, env=settings, **pipes)
        for _ in range(3)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        assert writer.wait(60) == 0
        writer.stdout.close()
    written = sorted((line["pid"], line["n"]) for line in audit_lines())
    assert written == sorted((writer.pid, n) for writer in writers for n in range(150))


def test_a_log_that_cannot_be_written_is_reported_once_and_the_run_goes_on(program, spec):
    program.home.mkdir()
    (program.home / "logs").write_text("in the way")
    done = program(spec)
    assert done.status == 0 and done.err.count("The audit log could not be written") == 1


def inflated(content):
    """Results and records are compressed in the store, where a plain search would see nothing."""
    for start in re.finditer(b"\x78[\x01\x5e\x9c\xda]|\x1f\x8b", content):
        with suppress(zlib.error):
            yield zlib.decompressobj(wbits=47).decompress(content[start.start() :][:2000])


def test_the_data_folder_is_private_and_holds_no_secret(program, model, azure, spec, stored):
    refuse = model.refuse
    model.refuse = lambda fault, message="": refuse("invalid", f"Bad header: Bearer {model.KEY}")
    model.fail_next(None, None, None, "500")
    program.settings |= {
        "LOG_LEVEL": "DEBUG",
        "BACKLOG_SQUAD_AUDIT_LEVEL": "DEBUG",
        "BACKLOG_SQUAD_AUDIT_MAX_BYTES": "2048",
        "BACKLOG_SQUAD_AUDIT_BACKUPS": "50",
    }
    umask = os.umask(0)
    try:
        runs = [program(spec), program(spec), program(spec, "--local")]
    finally:
        os.umask(umask)
    assert [run.status for run in runs] == [3, 0, 0]

    paths = [program.home, *program.home.rglob("*")]
    assert {"store.sqlite3", "board.sqlite3", "reports", "locks", "audit.jsonl.2"} <= {p.name for p in paths}
    assert [p for p in paths if stat.S_IMODE(p.stat().st_mode) != (0o700 if p.is_dir() else 0o600)] == []
    printed = "".join(run.out + run.err for run in runs).encode()
    everything = b"".join([stored(), *inflated(stored()), printed])
    assert b"Bad header" in stored()
    for secret in (model.KEY.encode(), PAT.encode(), base64.b64encode(f":{PAT}".encode())):
        assert secret not in everything
