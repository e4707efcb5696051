"""`doctor` names each fault with its remedy, and changes nothing."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.azure.server import PAT, AzureStandIn
from tests.support.providers import STAND_INS
from tests.support.squad import Squad, spec_text

CHECKS = ["settings", "flow", "board", "fields", "model", "store", "encryption"]


@pytest.fixture
def azure(program):
    with AzureStandIn("Scrum") as stand_in:
        program.settings |= stand_in.env()
        yield stand_in


@pytest.fixture
def model(program):
    with STAND_INS["gemini"](Squad()) as stand_in:
        program.settings |= stand_in.env()
        yield stand_in


def lines(outcome, verdict):
    """What each check with this verdict said, by its name."""
    rows = (line.split(None, 2) for line in outcome.out.splitlines())
    return {name: text for given, name, text in rows if given == verdict}


def files(program):
    paths = (path for path in program.home.parent.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if path.parent.name != "logs"}


def flow(**roles):
    return json.dumps({"version": 1, "kind": "backlog", "roles": roles})


def test_with_no_keys_it_passes_and_leaves_only_its_audit_events(program):
    done = program("doctor")
    assert (done.status, list(lines(done, "ok"))) == (0, CHECKS)
    assert "not a language model" in lines(done, "ok")["model"]
    assert [path.name for path in program.home.iterdir()] == ["logs"]
    logged = map(json.loads, (program.home / "logs" / "audit.jsonl").read_text().splitlines())
    assert [(line["check"], line["verdict"]) for line in logged] == [(name, "ok") for name in CHECKS]


def test_it_changes_no_byte_of_a_data_folder_in_use(program):
    feature = program(program.write("spec.md", spec_text(2)), "--json").json["items"][0]["id"]
    before = files(program)
    done = program("doctor", "--parent", feature)
    assert done.status == 0 and "is sound" in lines(done, "ok")["store"]
    assert files(program) == before


def test_a_sound_setup_is_confirmed_with_nothing_written_or_generated(program, azure, model):
    done = program("doctor", "--area", "Payments")
    assert (done.status, list(lines(done, "ok"))) == (0, CHECKS)
    assert "Feature > Product Backlog Item > Task" in lines(done, "ok")["board"]
    assert (azure.counts.positions, azure.counts.probes, azure.items) == (0, 3, {})
    assert (len(model.probes), model.requests) == (1, [])


def test_every_fault_is_reported_in_one_go(program, azure, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography", None)
    program.home.mkdir()
    (program.home / "store.sqlite3").write_text("not a database, " * 20)
    before = files(program)
    wrong = {"AZURE_PAT": f"x{PAT}", "GEMINI_API_KEY": "wrong-key-0123", "BACKLOG_SQUAD_PASSPHRASE": "p" * 9}
    done = program("doctor", "--flow", "revewed", **wrong)
    remedies = {
        "flow": "reviewed",
        "board": "AZURE_PAT",
        "model": "GEMINI_API_KEY",
        "store": "move it away",
        "encryption": ".[encryption]",
    }
    assert [name for name, text in lines(done, "failed").items() if remedies[name] in text] == list(remedies)
    assert (done.status, list(lines(done, "skipped"))) == (2, ["fields"])
    assert not any(secret in done.out + done.err for secret in wrong.values())
    assert files(program) == before


@pytest.mark.parametrize(
    ("settings", "check", "remedy", "status"),
    [
        ({"LLM_RPM": "fast"}, "settings", "LLM_RPM", 2),
        ({"LLM_MODEL": "gpt"}, "settings", "PROVIDER:NAME", 2),
        ({"AZURE_PAT": ""}, "board", "Set AZURE_PAT", 2),
        ({"AZURE_PAT": "an-expired-token"}, "board", "AZURE_PAT", 1),
        ({"LLM_MODEL": "", "GEMINI_API_KEY": ""}, "model", "LLM_MODEL=outline", 2),
        ({"GEMINI_API_KEY": "a-revoked-key"}, "model", "GEMINI_API_KEY", 1),
        ({"LLM_FALLBACK_MODEL": "anthropic:claude"}, "model", "Set ANTHROPIC_API_KEY", 2),
        ({"LLM_MODEL": "cli:claude", "PATH": "nowhere"}, "model", "not on PATH", 2),
    ],
)
def test_it_ends_as_a_run_would(program, azure, model, settings, check, remedy, status):
    done = program("doctor", **settings)
    assert list(lines(done, "failed")) == [check] and remedy in lines(done, "failed")[check]
    assert list(dict.fromkeys(line.split()[1] for line in done.out.splitlines())) == CHECKS
    assert done.status == program(program.write("spec.md", spec_text(1)), **settings).status == status


def test_required_fields_take_one_line_and_the_options_that_supply_them_pass(program, azure, model):
    for type_name in ("Feature", "Task"):
        azure.project.add_field(type_name, "Custom.Team", required=True)
    done = program("doctor")
    assert done.status == 1 and len(done.out.splitlines()) == len(CHECKS)
    assert "--field Custom.Team=value" in lines(done, "failed")["fields"]
    assert program("doctor", "--field", "Custom.Team=Blue").status == 0
    assert "Did you mean" in lines(program("doctor", "--area", "Paymnets"), "failed")["fields"]


def test_local_leaves_azure_alone(program, azure):
    assert (program("doctor", "--local").status, azure.counts.requests) == (0, 0)


def test_each_model_of_the_flow_is_asked_once(program, model):
    model.fail_always("not_found", "gemini-gone")
    roles = flow(bic={"model": "gemini-gone"}, mimi={"model": "gemini-gone"})
    done = program("doctor", "--flow", program.write("team.json", roles))
    assert lines(done, "failed")["model"].startswith("gemini-gone (bic, mimi): ")
    assert "(givaldo, jaiminho): " in lines(done, "ok")["model"]
    assert (done.status, len(model.probes)) == (1, 2)


def test_no_key_goes_to_the_address_of_an_untrusted_flow(program, model):
    with STAND_INS["gemini"](Squad()) as other:
        program.write("flow.json", flow(bic={"base_url": other.url}))
        done = program("doctor")
    assert "flow trust" in lines(done, "failed")["flow"]
    assert (done.status, other.connections) == (2, 0)


def test_a_store_from_a_newer_version_is_named(program):
    program.home.mkdir()
    with closing(sqlite3.connect(program.home / "store.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "Upgrade backlog-squad" in lines(program("doctor"), "failed")["store"]


def test_a_data_folder_that_cannot_be_made_is_named(program):
    done = program("doctor", BACKLOG_SQUAD_HOME=f"{program.write('a-file', '')}/home")
    assert (done.status, list(lines(done, "failed"))) == (1, ["store", "audit"])
    assert "BACKLOG_SQUAD_HOME" in lines(done, "failed")["store"]
