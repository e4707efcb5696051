"""What the commands take from the team file, and what they say of a mistake in it."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.people import people_at
from tests.support.program import ROOT
from tests.support.squad import spec_text

LOCKERS = ("[[backlog]]", 'name = "Lockers"', 'specs = ["lockers.md"]')


def test_a_bare_command_in_any_folder_does_what_the_file_says(program, repository, azure):
    people = people_at(azure)
    epic = people.add("epic", "Payments in 2027")
    repository(
        f"parent = {epic}", 'area = "Payments"', 'tag = "q1"', 'tasks = "none"', specs="['specs\\refunds.md']"
    )
    first = program("--json").json
    assert (first["status"], first["backlog"]) == ("complete", "Money back")
    assert {card.parent for card in people.items("feature")} == {epic}
    assert {card.area.rpartition("\\")[2] for card in people.items("story")} == {"Payments"}
    assert all("q1" in card.tags for card in people.items("story"))
    assert not people.items("task")

    program.folder /= "specs"
    for again in (program("--json"), program("plan", "-o", "plan.json", "--json")):
        assert again.json["changes"]["unchanged"] == len(again.json["items"]) == len(first["items"])


def test_a_flag_wins_and_a_table_keeps_its_other_entries(program, repository):
    repository('area = "A"', 'tag = ["a"]', 'field = { "Custom.Team" = "Blue", "Custom.Size" = 3 }')
    program("plan", "-o", "plan.json", "--area", "B", "--tag", "b", "--field", "custom.team=Red")
    assert json.loads((program.folder / "plan.json").read_text())["placement"] == {
        "area": "B",
        "tags": ["b"],
        "fields": {"Custom.Size": "3", "custom.team": "Red"},
    }


def test_requirements_takes_the_specs_and_the_roles(program, repository):
    repository('role = { "Reports" = "ignore" }', *LOCKERS)
    found = program("requirements", "--name", "money back", "--json").json
    assert [each["id"] for each in found["requirements"]] == ["RF01", "RF02"]


def test_a_colleague_who_types_or_pipes_the_spec_gets_the_same_backlog(program, repository):
    repository(*LOCKERS)
    spec = program.folder / "specs" / "refunds.md"
    assert program(spec, "--dry-run", "--json").json["backlog"] == "Money back"
    assert program("--dry-run", "--json", stdin=spec.read_bytes()).json["backlog"] == "Money back"
    assert program(spec, "--name", "Trial", "--dry-run", "--json").json["backlog"] == "Trial"
    assert program("--dry-run", "--json", stdin=spec_text(2)).json["backlog"] == "Parcel lockers"


def test_one_of_a_backlogs_specs_alone_starts_no_other_backlog(program, repository):
    program.write("annex.md", "# Annex\n\n- RF09: A courier shall collect the parcel.")
    repository(specs='["specs/refunds.md", "annex.md"]')
    refused = program("annex.md")
    assert refused.status == 2 and '"Money back"' in refused.err
    assert program("requirements", "annex.md", "--json").json["title"] == "Annex"
    assert program("requirements", "annex.md", "specs/refunds.md", "--json").json["title"] == "Refunds"


def test_a_name_is_needed_among_several_and_must_be_listed(program, repository):
    repository(*LOCKERS)
    assert "--name: Money back, Lockers" in program().err
    assert 'Did you mean "Lockers"?' in program("--name", "Lokers").err


@pytest.mark.parametrize("mode", [os.O_RDONLY, os.O_WRONLY], ids=["cron", "nohup"])
def test_an_input_that_is_no_terminal_and_holds_nothing_is_no_spec(program, repository, mode):
    repository()
    nothing = os.open(os.devnull, mode)
    command = [sys.executable, ROOT / "workflow.py", "requirements", "--json"]
    out = subprocess.check_output(command, stdin=nothing, cwd=program.folder, env=program.environment())
    os.close(nothing)
    assert json.loads(out)["title"] == "Refunds"


@pytest.mark.parametrize(
    ("line", "key", "advice"),
    [
        ("max_obsolete = 30", "max_obsolete", '"max-obsolete"'),
        ('tags = ["a"]', "tags", '"tag"'),
        ('tasks = "autos"', "tasks", '"auto"'),
        ('parent = "Epic 4"', "parent", "a whole number"),
        ("parent = true", "parent", "a whole number"),
        ("max-obsolete = 130", "max-obsolete", "0 to 100"),
        ("max-obsolete = nan", "max-obsolete", "0 to 100"),
        ('strict = "yes"', "strict", "true or false"),
        ("local = true", "local", "--local"),
        ('language = "klingonish"', "language", "en, pt or es"),
        ('flow = "reviwed"', "flow", '"reviewed"'),
        ('flow = "council"', "flow", "`council`"),
        ('context = ["Specs/refund.md"]', "context", '"specs/refunds.md"'),
        ('role = { Glossary = "requirements" }', 'role."Glossary"', '"requirement"'),
        ('role = { Glosary = "ignore" }', "role", '"Glossary"'),
        ('role = ["Glossary=ignore"]', "role", "a table"),
        ('field = { Custom.Team = "Blue" }', 'field."Custom"', "in quotes"),
        ('areas = { Report = "Payments" }', "areas", '"2. Reports"'),
        ('areas = { Reports = "Paymnts" }', "areas", 'Payments"?'),
        ('area = "Paymnts"', "area", 'Payments"?'),
        ('azure-org = "https://example.test"', "azure-org", "no such key"),
    ],
)
def test_a_mistake_is_named_with_its_key_and_what_would_be_right(
    program, repository, azure, line, key, advice
):
    repository(line)
    refused = program()
    said = " ".join((refused.out + refused.err).split())
    assert refused.status == 2 and not azure.items
    assert f'backlog-squad.toml, backlog "Money back", key {key}: ' in said and advice in said


@pytest.mark.parametrize(
    "path",
    ["../outside.md", "{outside}", "C:/outside.md", "\\\\host\\x.md", "link.md", ".env", "env.md", ".git"],
)
@pytest.mark.parametrize("key", ["specs", "context", "repo", "flow"])
def test_no_path_leaves_the_folder_or_reaches_a_key(program, repository, key, path):
    (outside := program.folder.parent / "outside.md").write_text(spec_text(2))
    (program.folder / "link.md").symlink_to(outside)
    (program.folder / "env.md").symlink_to(program.write(".env", "# Keys"))
    value = f"'{path.format(outside=outside)}'"
    repository(specs=value) if key == "specs" else repository(f"{key} = {value}")
    refused = program()
    assert refused.status == 2 and f"key {key}: " in refused.err
    assert "file's folder" in refused.err or "secrets" in refused.err


def test_a_url_of_another_server_is_refused_unasked(program, repository, azure):
    repository(specs='["http://127.0.0.1:9/other/Shop/_workitems/edit/1"]')
    refused = program()
    assert refused.status == 2 and "organization" in refused.err and not azure.counts.requests


def test_the_files_flow_needs_trust_and_then_applies(program, repository):
    role = {"model": "outline"}
    flow = {"version": 1, "kind": "backlog", "roles": {"bic": role}, "rules": {"tasks": ["build"]}}
    program.write("team.json", json.dumps(flow))
    repository('flow = "team.json"')
    program.folder /= "specs"
    refused = program()
    assert refused.status == 2 and "is not trusted" in refused.err
    assert program("--flow", "default", "--dry-run").status == 0
    assert "from the team file" in program("flow", "show").err
    assert program("flow", "trust").status == 0
    tasks = [item for item in program("--json").json["items"] if item["type"] == "task"]
    assert tasks and all(task["title"].startswith("build") for task in tasks)


def test_doctor_tries_the_files_placement(program, repository, azure):
    repository('areas = { Reports = "Operações" }')
    assert program("doctor").status == 0
    repository('areas = { Reports = "Operation" }')
    checked = program("doctor")
    assert checked.status == 2 and "key areas" in checked.out


def test_export_and_undo_do_not_take_another_backlog_for_the_teams(program, repository):
    repository()
    program()
    program(program.write("other.md", spec_text(2)))
    assert "monthly total" in program("export").out
    refused = program("undo", "--yes")
    assert refused.status == 2 and "Parcel lockers" in refused.out + refused.err
    assert program("undo", "--yes", "--name", "money back", "--json").json["backlog"] == "Money back"
