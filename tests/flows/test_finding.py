import json
import re
from pathlib import Path

import jsonschema
import pytest

from backlog_squad.flows import files as flows
from backlog_squad.formats.flow import BacklogFlow
from tests.support.gemini import GeminiStandIn
from tests.support.program import ROOT

STEP = {"name": "ask", "role": "sage", "instructions": "Answer."}
REVIEW = {"name": "look", "type": "review", "after": "stories", "role": "reviewer"}


def flow_text(kind="backlog", **fields):
    return json.dumps({"version": 1, "kind": kind, **fields}, indent=1, ensure_ascii=False)


def test_the_published_schema_is_the_models_and_accepts_every_bundled_flow(program):
    schema = program("flow", "schema").json
    assert schema == flows.flow_schema(), (
        "Write flow_schema() to backlog_squad/flows/bundled/flow.schema.json"
    )
    assert {path.stem for path in flows.FOLDER.glob("*.json")} == {*flows.BUNDLED, "flow.schema"}
    for name in flows.BUNDLED:
        jsonschema.validate(program("flow", "show", "--flow", name).json, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"version": 1}, schema)


def test_the_documented_flows_are_valid():
    examples = re.findall(r"```json\n(.*?)```", (ROOT / "docs/flows.md").read_text("utf-8"), re.DOTALL)
    assert [flows.parse_flow(example, "flows.md").kind for example in examples] == ["backlog", "council"]


def test_the_built_in_flow_shares_its_drafts_with_no_flow_at_all():
    built_in = flows.read_flow(flows.path_of("default"), "").flow
    assert built_in.model_dump_json() == BacklogFlow().model_dump_json()
    assert "tasks" not in built_in.rules.model_fields_set


def test_each_place_wins_over_the_next(program):
    def shown(*arguments, **settings):
        outcome = program("flow", "show", *arguments, **settings)
        return outcome.json["description"], outcome.err.strip().rpartition(", ")[2]

    assert shown()[1] == "built in"
    user = Path(program.settings["XDG_CONFIG_HOME"], "backlog-squad", "flow.json")
    user.parent.mkdir(parents=True)
    user.write_text(flow_text(description="mine"))
    assert shown() == ("mine", "from your config folder")
    program.write("flow.json", flow_text(description="ours"))
    assert shown() == ("ours", "from the working folder")
    program.write("other.json", flow_text(description="set"))
    assert shown(BACKLOG_SQUAD_FLOW="other.json") == ("set", "from BACKLOG_SQUAD_FLOW")
    assert shown("--flow", "reviewed", BACKLOG_SQUAD_FLOW="other.json")[1] == "from --flow"


def test_lookup_skips_the_other_kind_and_a_choice_of_it_is_refused(program, spec):
    program.write("flow.json", flow_text("council", steps=[STEP]))
    assert "built in" in program("flow", "show", BACKLOG_SQUAD_FLOW="spec").err
    assert "working folder" in program("flow", "show", "--kind", "council", BACKLOG_SQUAD_FLOW="reviewed").err
    refused = program(spec, "--flow", "spec")
    assert (refused.status, "is a council flow" in refused.err) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_flow_reads_the_same_however_it_was_saved(program, encoding):
    text = flow_text(roles={"mimi": {"instructions": "Use a voz ativa, sem jargão nem citações."}})
    (program.folder / "flow.json").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert program("flow", "show").out == text + "\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('{"version": 1,\n}', "line 2"),
        ("[]", 'no "version"'),
        ('{"version": 1}', 'needs a "kind"'),
        ('{"version": 2, "kind": "backlog"}', "newer backlog-squad"),
        pytest.param(" " * 300_000, "larger than", id="huge"),
        (flow_text(role={}), "role: Extra inputs"),
        (flow_text(roles={"mimmi": {}}), "no step has the role mimmi"),
        (flow_text(roles={"bic": {"model": "cli:/bin/sh"}}), "roles.bic.model"),
        (flow_text(roles={"bic": {"base_url": "http://me:secret@localhost"}}), "roles.bic.base_url"),
        (flow_text(steps=[REVIEW, REVIEW]), "more than one step is named look"),
        (flow_text(steps=[REVIEW | {"name": "tasks"}]), "reserved"),
        (flow_text(steps=[REVIEW | {"role": None}]), "needs a role"),
        (flow_text(steps=[REVIEW | {"type": "critique"}]), "add a consolidate step"),
        (flow_text(steps=[REVIEW | {"type": "consolidate", "role": None}]), "has no critique"),
        (flow_text("council", steps=[STEP | {"sees": ["ask"]}]), "not an earlier step"),
    ],
)
def test_a_bad_flow_is_refused_with_its_cause(program, text, cause):
    outcome = program("flow", "show", "--flow", program.write("bad.json", text))
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err and "bad.json" in outcome.err and "secret" not in outcome.err


def test_a_flow_that_does_not_exist_lists_those_that_do(program, spec):
    outcome = program("plan", spec, "-o", "plan.json", "--flow", "reviewd")
    assert (outcome.status, "default, reviewed" in outcome.err) == (2, True)


def test_trust_is_needed_to_redirect_and_is_tied_to_the_text_and_the_path(program, spec, model, team):
    with GeminiStandIn(team) as elsewhere:
        text = flow_text(roles={"bic": {"base_url": elsewhere.url}})
        program.write("flow.json", text)
        refused = program(spec)
        assert (refused.status, model.requests, elsewhere.requests) == (2, [], [])
        assert elsewhere.url in refused.err and "flow trust" in refused.err
        assert "not trusted" in program("flow", "show").err

        assert program("flow", "trust").status == 0
        assert (program(spec).status, len(elsewhere.requests)) == (0, 1)
        program.write("flow.json", text.replace("bic", "mimi"))
        assert program(spec).status == 2
        assert program(spec, "--flow", "flow.json").status == 0

        program.folder = program.folder / "copy"
        program.folder.mkdir()
        program.write("flow.json", text)
        assert program(f"../{spec}").status == 2


@pytest.mark.parametrize(
    ("role", "needs_trust"),
    [
        ({"model": "cli:claude"}, True),
        ({"model": "deepseek:deepseek-chat"}, True),
        ({"model": "outline"}, True),
        ({"model": GeminiStandIn.MODEL}, False),
        ({"model": "second", "instructions": "Be brief."}, False),
    ],
)
def test_only_a_model_that_the_user_has_not_chosen_needs_trust(program, model, role, needs_trust):
    program.write("flow.json", flow_text(roles={"bic": role}))
    assert ("not trusted" in program("flow", "show").err) is needs_trust


def test_a_folders_flow_does_not_silently_displace_the_users_own_models(program, spec, model):
    user = Path(program.settings["XDG_CONFIG_HOME"], "backlog-squad", "flow.json")
    user.parent.mkdir(parents=True)
    user.write_text(flow_text(roles={"bic": {"model": "ollama:qwen3"}}))
    program.write("flow.json", flow_text())
    refused = program(spec)
    assert (refused.status, model.requests, str(user) in refused.err) == (2, [], True)

    (program.folder / "flow.json").unlink()
    assert program("flow", "edit", stdin="save\n").status == 0
    shown = program("flow", "show")
    assert shown.json["roles"] == {"bic": {"model": "ollama:qwen3"}}
    assert "working folder" in shown.err and "not trusted" not in shown.err


def test_another_programs_flow_json_can_be_left_aside(program, spec):
    program.write("flow.json", '{"contracts": {}}')
    refused = program(spec)
    assert (refused.status, "pass --flow default" in refused.err) == (2, True)


def test_a_bundled_name_is_not_edited_as_a_file_that_no_command_would_read(program):
    refused = program("flow", "edit", "reviewed", stdin="save\n")
    assert (refused.status, "--from reviewed" in refused.err, [*program.folder.iterdir()]) == (2, True, [])


def answers(*lines):
    return "".join(f"{line}\n" for line in lines)


def test_questions_create_a_flow_that_is_trusted(program):
    typed = answers(
        *("add", "critique", "stories", "", "", "Mind the LGPD.", ""),
        *("role", "critic", "cli:rm -rf", "", ""),
        *("role", "critic", "cli:claude", "", ""),
        *("rules", "", "2, 3", ""),
        *("remove", "critique", "save"),
    )
    outcome = program("flow", "edit", "--from", "reviewed", stdin=typed)
    assert (outcome.status, "does not name a model" in outcome.err) == (0, True)
    shown = program("flow", "show")
    assert "not trusted" not in shown.err
    assert [step["name"] for step in shown.json["steps"]] == [
        *("review", "stories-critique", "stories-consolidation")
    ]
    assert shown.json["roles"]["critic"] == {"model": "cli:claude"}
    assert shown.json["rules"] == {"stories": [2, 3]}


def test_questions_change_a_council(program):
    typed = answers(
        "remove", "consolidate", "add", "test", "tester", "Try it.", "implement", "review", "save"
    )
    assert program("flow", "edit", "mine.json", "--from", "council", stdin=typed).status == 0
    steps = program("flow", "show", "--flow", "mine.json").json["steps"]
    assert [step["name"] for step in steps] == ["plan", "critique", "implement", "test", "review"]
    assert steps[-1]["sees"] == ["implement"]


def test_editing_neither_trusts_a_strangers_flow_nor_saves_unasked(program):
    text = flow_text(roles={"bic": {"model": "cli:claude"}})
    program.write("flow.json", text)
    assert program("flow", "edit", stdin=answers("role", "bic", "-", "", "")).status == 1
    assert program("flow", "edit", "--from", "reviewed", stdin="save\n").status == 2
    assert (program.folder / "flow.json").read_text() == text
    assert program("flow", "edit", stdin="save\n").status == 0
    assert "not trusted" in program("flow", "show").err
