"""--repo through the whole program, on the lending system of tests/fixtures."""

import json
import shutil

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.program import ROOT
from tests.support.squad import Squad

SPEC = """# Lending

## Loans

- RF01: A member can renew a loan once, before its due date.

## Catalogue

- RF02: The list of items can be filtered by category.
"""
RUN = ("spec.md", "--repo", "code")


@pytest.fixture
def code(program):
    program.write("spec.md", SPEC)
    return shutil.copytree(ROOT / "tests" / "fixtures" / "lending", program.folder / "code")


def exported(program):
    return json.loads(program("export", "--format", "json").out)


def naming(*attempts):
    """A model whose Tasks have these fields at each attempt, and the last ones from then on."""

    def change(brief, reply, attempt):
        if brief.stage is not Stage.TASKS:
            return reply
        return {"items": [item | attempts[min(attempt, len(attempts)) - 1] for item in reply["items"]]}

    return Squad(change)


def test_the_outline_names_the_likeliest_files_and_the_repositorys_stack(program, code):
    assert program(*RUN).status == 0
    backlog = exported(program)
    tasks = {item["title"].partition(" renew")[0]: item for item in backlog["items"]}
    development = tasks["Development: A member can"]
    assert {"internal/domain/loan.go", "internal/api/loans.go"} <= {*development["files"]}
    assert not [path for path in development["files"] if "test" in path]
    assert "internal/domain/loan_test.go" in tasks["Unit tests: A member can"]["files"]
    assert "internal/domain/item.go" in tasks[f"Development: {SPEC.rpartition(': ')[2][:-2]}"]["files"]
    assert not tasks["Analysis: A member can"]["files"]
    assert "Go (chi, pgx), TypeScript (React, Vite)" in development["description"]
    assert "Go (chi, pgx)" in backlog["note"]


def test_a_change_to_the_code_alone_costs_no_request_and_no_write(program, code):
    with GeminiStandIn(naming({"files": ["internal/api/loans.go"]})) as gemini, AzureStandIn() as azure:
        program.settings |= gemini.env() | azure.env()
        assert program(*RUN).status == 0
        assert "internal/api/loans.go" in str(azure.items)
        before = len(gemini.requests), azure.counts.writes
        (code / "internal/api/loans.go").rename(code / "internal/api/lending.go")
        (code / "internal/domain/renewal.go").write_text("type Renewal struct {\n\tLoanID int\n}\n")
        shutil.rmtree(code / "web")
        assert program(*RUN).status == 0
        assert program(*RUN, BACKLOG_SQUAD_HOME=str(program.folder / "another machine")).status == 0
        assert (len(gemini.requests), azure.counts.writes) == before


def test_an_invented_path_is_rejected_and_mended(program, code):
    mended = {"files": ["internal/api/loans.go"], "new_files": ["internal/domain/renewal.go"]}
    with GeminiStandIn(squad := naming({"files": ["internal/handlers/loans.go"]}, mended)) as gemini:
        assert program(*RUN, LLM_PARALLEL="1", **gemini.env()).status == 0
    assert len(squad.asked(Stage.TASKS)) == 2
    refusal = gemini.requests[-1].user.partition("</job>")[2]
    assert "internal/handlers/loans.go is not in the repository" in refusal
    assert "internal/api/loans.go" in refusal
    tasks = [item for item in exported(program)["items"] if item["type"] == "task"]
    assert len(tasks) == 8 and all(task | mended == task for task in tasks)


def test_a_path_that_stays_invented_never_reaches_the_board(program, code):
    with GeminiStandIn(naming({"files": ["src/Loans.cs"]})) as gemini, AzureStandIn() as azure:
        assert program(*RUN, **gemini.env(), **azure.env()).status == 3
        assert azure.items and "Loans.cs" not in str(azure.items)


def test_a_model_is_sent_names_and_nothing_that_is_private(program, code, tmp_path):
    def declaring(name):
        return f"type Loan{name} struct {{\n\tID int\n}}\n"

    (tmp_path / "outside.go").write_text(declaring("Hunter2"))
    (code / "loan_link.go").symlink_to(tmp_path / "outside.go")
    (code / ".gitignore").write_text("loan_local.go\n")
    for name in (".env", "loan.pem", "loan_local.go"):
        (code / name).write_text(declaring("Hunter2"))
    (code / "loan_fee.go").write_text(declaring("Fee") + 'var key = "hunter2" // hunter2\n')
    with GeminiStandIn(Squad()) as gemini:
        assert program(*RUN, **gemini.env()).status == 0
    sent = str([request.body for request in gemini.requests]).lower()
    assert "loanfee(id)" in sent and "post /api/loans/{id}/return" in sent
    assert not [
        word for word in ("hunter2", "loan_link", "loan_local", "loan.pem", str(code)) if word in sent
    ]


def test_the_estimate_lists_what_would_be_sent_and_counts_it(program, code):
    flags = (*RUN[1:], "--context", program.write("terms.md", "# Terms\n\n- Loan: an item that is out.\n"))
    with GeminiStandIn(squad := Squad()) as gemini:
        program.settings |= gemini.env()
        text = program("spec.md", *flags, "--estimate").out
        plain, found = (program("spec.md", *each, "--estimate", "--json").json for each in ((), flags))
        assert not gemini.requests
        used = program("spec.md", *flags, "--json").json["usage"]["input_tokens"]
        used -= program("spec.md", "--name", "Plain", "--json").json["usage"]["input_tokens"]
        assert program("spec.md", *flags, "--estimate", "--json").json["sends"] == []
    assert [(each["what"], each["sources"]) for each in found["sends"]] == [
        ("spec", ["spec.md"]),
        ("context", ["terms.md"]),
        ("repository", [str(code.resolve())]),
    ]
    overview = squad.asked(Stage.ARCHITECTURE)[0].repository
    assert found["sends"][2]["text"] == overview
    assert all(part in text for part in ("spec.md", "terms.md", *overview.splitlines()))
    assert found["estimate"]["input_tokens"] - plain["estimate"]["input_tokens"] == pytest.approx(
        used, rel=0.3
    )
