"""Each mistake gets a short message with its remedy, the right status, no secret and no write."""

import pytest

from tests.support.azure.server import PAT, AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text

WRONG = "wrong-secret-0123456789"


@pytest.fixture
def servers(program):
    with GeminiStandIn(Squad()) as gemini, AzureStandIn() as azure:
        program.settings |= gemini.env() | azure.env()
        program.write("spec.md", spec_text(3))
        program.write("empty.md", " \n")
        yield gemini, azure


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "remedy", "requests"),
    [
        (["absent.md"], {}, 2, "Check the path", 0),
        (["empty.md"], {}, 2, "empty", 0),
        ([], {}, 2, "empty", 0),
        (["spec.md", "--dry"], {}, 2, "--dry", 0),
        (["spec.md", "other.md"], {}, 2, "other.md", 0),
        (["spec.md", "--field", "Team"], {}, 2, "Ref.Name=value", 0),
        (["spec.md", "--language", "elvish"], {}, 2, "such as en, pt or es", 0),
        (["spec.md", "--name", " "], {}, 2, "--name", 0),
        (["spec.md", "--area", "Nowhere"], {}, 2, "--area", 0),
        (["plan", "spec.md", "-o", "spec.md"], {}, 2, "is the spec itself", 0),
        (["plan", "spec.md", "-o", "absent/plan.json"], {}, 2, "a folder that exists", 0),
        (["spec.md"], {"LLM_RPM": "fast"}, 2, "LLM_RPM", 0),
        (["spec.md"], {"LLM_RETRY_BASE_DELAY": "nan"}, 2, "LLM_RETRY_BASE_DELAY", 0),
        (["spec.md"], {"LLM_MAX_RETRIES": WRONG}, 2, "LLM_MAX_RETRIES", 0),
        (["spec.md"], {"LOG_LEVEL": "loud"}, 2, "'DEBUG'", 0),
        (["spec.md"], {"LLM_MODEL": "gpt"}, 2, "PROVIDER:NAME", 0),
        (["spec.md"], {"LLM_FALLBACK_MODEL": "outline"}, 2, "must be a language model", 0),
        (["spec.md"], {"LLM_INPUT_PRICE": "1"}, 2, "LLM_OUTPUT_PRICE", 0),
        (["spec.md"], {"AZURE_PROJECT": "", "AZURE_PAT": ""}, 2, "AZURE_PROJECT and AZURE_PAT", 0),
        (["spec.md"], {"AZURE_PAT": "$(AZURE_PAT)"}, 2, "did not replace", 0),
        (["spec.md"], {"GEMINI_API_KEY": ""}, 2, "LLM_MODEL=outline", 0),
        (["spec.md"], {"GEMINI_API_KEY": "", "LLM_MODEL": "gemini-3.8-flash"}, 2, "Set GEMINI_API_KEY", 0),
        (["spec.md"], {"AZURE_PAT": WRONG}, 1, "AZURE_PAT", 0),
        (["spec.md"], {"GEMINI_API_KEY": WRONG}, 1, "GEMINI_API_KEY", 1),
    ],
)
def test_a_mistake_is_explained_and_costs_nothing(
    program, servers, arguments, settings, status, remedy, requests
):
    gemini, azure = servers
    outcome = program(*arguments, **settings)
    assert (outcome.status, outcome.out) == (status, "")
    assert remedy in outcome.err
    assert len(outcome.err) < 600
    assert not [secret for secret in (WRONG, PAT, gemini.KEY, "Traceback") if secret in outcome.err]
    assert (azure.counts.positions, len(gemini.requests)) == (0, requests)


def test_a_required_field_is_named_before_any_model_request_and_its_flag_supplies_it(program, servers):
    gemini, azure = servers
    azure.project.add_field("User Story", "Custom.Team", required=True)
    refused = program("spec.md")
    assert (refused.status, gemini.requests) == (1, [])
    assert "--field Custom.Team=" in refused.err
    assert program("spec.md", "--field", "Custom.Team=A=B").status == 0


def test_a_failed_run_still_prints_its_json(program, servers):
    outcome = program("spec.md", "--json", AZURE_PAT=WRONG)
    assert (outcome.status, outcome.json["status"], outcome.json["items"]) == (1, "failed", [])
    assert {"run", "backlog", "changes", "coverage", "usage", "report"} <= outcome.json.keys()


def test_in_a_pipeline_the_local_board_must_be_asked_for(program):
    refused = program(stdin=spec_text(2), TF_BUILD="True")
    assert (refused.status, "--local" in refused.err) == (2, True)
    assert program("--local", stdin=spec_text(2), TF_BUILD="True").status == 0


def test_local_ignores_whatever_is_set_for_azure(program, servers):
    _, azure = servers
    assert program("spec.md", "--local", AZURE_PROJECT="").status == 0
    assert azure.counts.requests == 0


def test_a_data_folder_that_cannot_be_made_is_explained(program):
    outcome = program(stdin=spec_text(2), BACKLOG_SQUAD_HOME=program.write("a-file", "") + "/home")
    assert (outcome.status, "BACKLOG_SQUAD_HOME" in outcome.err) == (1, True)


def test_a_reader_that_goes_away_changes_neither_the_work_nor_the_status(program):
    with program.start(program.write("spec.md", spec_text(2))) as process:
        process.stdout.close()
        process.stderr.close()
    assert process.returncode == 0
    assert program("spec.md", "--json").json["changes"]["unchanged"] == 11
