import csv
import io
import json
import re
import subprocess
import sys

import pytest
import typer

from backlog_squad.cli.app import app
from tests.support.program import EXAMPLE, ROOT
from tests.support.squad import rule_text, spec_text


def test_help_loads_nothing_heavy(program):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "workflow.py", "--help"], capture_output=True, text=True
    )
    assert (done.returncode, "Exit status" in done.stdout) == (0, True)
    assert not re.findall(
        r"\| +(langchain\w*|pydantic|requests|rich|jinja2|textual|starlette|mcp)\n", done.stderr
    )


def test_the_reference_names_every_command_and_flag():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")

    def names(command):
        yield from (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--"))
        for name, below in getattr(command, "commands", {}).items():
            yield from (name, *names(below))

    assert [name for name in names(typer.main.get_command(app)) if name not in reference] == []


def test_requirements_needs_no_settings_and_leaves_nothing_behind(program):
    outcome = program("requirements", "--json", stdin=spec_text(2), AZURE_ORG="half-set", LLM_RPM="bad")
    assert outcome.json["requirements"][1] == {
        "id": "RF02",
        "text": rule_text(2),
        "section": "Area 1",
        "labelled": True,
        "source": "standard input",
    }
    assert outcome.json["set_aside"] == []
    assert not program.home.exists()


def test_requirements_lists_what_was_found_and_what_was_set_aside(program):
    out = program("requirements", EXAMPLE).out
    assert "23 requirements: 23 with the spec's own id" in out
    assert "Set aside" in out


def test_accents_survive_an_ascii_locale(program):
    outcome = program.spawn("requirements", EXAMPLE, LC_ALL="C", PYTHONIOENCODING="ascii")
    assert (outcome.status, "Automático" in outcome.out) == (0, True)


@pytest.mark.parametrize(("process", "story"), [("agile", "User Story"), ("Basic", "Issue")])
def test_a_preview_exports_as_the_processs_csv(program, process, story):
    program("--dry-run", stdin=spec_text(2))
    out = program("export", "--format", "csv", "--process", process).out
    rows = list(csv.DictReader(io.StringIO(out.removeprefix("\ufeff"))))
    assert [row["Work Item Type"] for row in rows].count(story) == 2
    assert "attached" not in out


def test_export_chooses_by_name_or_run_and_writes_files(program):
    first = program("--json", "--name", "One", stdin=spec_text(2)).json
    program("--name", "Two", stdin=spec_text(3))
    for choice in ([first["run"]], ["--name", "One"]):
        assert program("export", *choice, "--format", "json", "-o", "out.json").status == 0
        assert json.loads((program.folder / "out.json").read_text(encoding="utf-8"))["backlog"] == "One"
    program("export", "--format", "gherkin", "-o", "features")
    assert len(list((program.folder / "features").glob("*.feature"))) == 3


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--format", "xls"], "Choose from"),
        (["--format", "gherkin"], "Name a folder"),
        (["--name", "Other"], "no backlog for Other"),
        (["-o", "absent/out.md"], "Cannot write"),
        (["--process", "xp"], "one of agile"),
    ],
)
def test_a_bad_export_is_explained(program, arguments, told):
    program(stdin=spec_text(2))
    outcome = program("export", *arguments)
    assert (outcome.status, outcome.out, told in outcome.err) == (2, "", True)
