"""--context is background: each request gets the part that concerns it, and nothing is built from it."""

import json

import pytest

from backlog_squad.backlog.item import Stage
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad

SPEC = """# Shop

## Rules

- RF01: The clerk shall issue a voucher for each returned parcel.
- RF02: The manager shall approve refunds above the threshold.
"""
GLOSSARY = """# Terms

- Voucher: store credit that lasts 90 days.
- Threshold: 500 euros, before tax.
- Pallet: a wooden platform, which the system must never count.
"""
API = {
    "openapi": "3.0.3",
    "paths": {
        "/v2/vouchers": {
            "post": {
                "summary": "Issue a voucher",
                "requestBody": {
                    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Voucher"}}}
                },
                "responses": {"201": {"description": "Issued"}},
            }
        },
        "/v2/forklifts": {"get": {"summary": "List forklifts"}},
    },
    "components": {"schemas": {"Voucher": {"properties": {"state": {"enum": ["ISSUED", "SPENT"]}}}}},
}
API_AS_YAML = """openapi: 3.0.3
paths:
  /v2/vouchers:
    post: {summary: Issue a voucher}
  /v2/forklifts:
    get: {summary: List forklifts}
components:
  schemas:
    Voucher: &voucher
      properties:
        state: {enum: [ISSUED, SPENT]}
"""


def shown(program, *arguments):
    """The outcome, and all the context that Givaldo was given."""
    with GeminiStandIn(squad := Squad()) as gemini:
        outcome = program(program.write("spec.md", SPEC), *arguments, "--json", **gemini.env())
    assert outcome.status == 0, outcome.err
    return outcome, " ".join(
        passage.text for brief in squad.asked(Stage.STORIES) for passage in brief.context
    )


def test_a_request_gets_the_terms_that_its_requirements_use(program):
    outcome, text = shown(program, "--context", program.write("terms.md", GLOSSARY))
    assert "90 days" in text and "500 euros" in text and "Pallet" not in text
    assert outcome.json["coverage"]["total"] == 2


@pytest.mark.parametrize("content", [json.dumps(API), json.dumps(API, indent="\t"), API_AS_YAML])
def test_an_api_description_gives_its_operations_and_schemas(program, content):
    _, text = shown(program, "--context", program.write("api", content))
    assert "POST /v2/vouchers" in text and "ISSUED|SPENT" in text and "forklift" not in text


def test_an_api_in_english_reaches_the_stories_of_a_spec_in_portuguese(program):
    def architect(brief, reply, attempt):
        if brief.stage is Stage.ARCHITECTURE and any("POST /v2/vouchers" in p.text for p in brief.context):
            return "## Nomes\n\n- POST /v2/vouchers (RF01)"
        return reply

    spec = program.write("spec.md", "# Loja\n\n- RF01: O atendente deve emitir um vale para cada devolução.")
    with GeminiStandIn(squad := Squad(architect)) as gemini:
        program(spec, "--context", program.write("api.yaml", API_AS_YAML), **gemini.env())
    text = " ".join(passage.text for passage in squad.asked(Stage.STORIES)[0].context)
    assert "Issue a voucher" in text and "ISSUED|SPENT" in text and "forklift" not in text


def test_a_folder_is_read_without_its_secrets_or_links_that_leave_it(program):
    (program.folder / "notes" / ".git").mkdir(parents=True)
    program.write("notes/terms.md", GLOSSARY)
    for name in (".env", "prod.env", "credentials.json", ".git/config", "../outside.md"):
        program.write(f"notes/{name}", "voucher refunds hunter2")
    program.write("notes/deploy.txt", "voucher hunter2\n-----BEGIN RSA PRIVATE KEY-----")
    (program.folder / "notes" / "link.md").symlink_to(program.folder / "outside.md")
    (program.folder / "notes" / "logo.png").write_bytes(b"\x89PNG\0\0")
    outcome, text = shown(program, "--context", "notes")
    assert "90 days" in text and "hunter2" not in text
    assert "logo.png" in outcome.json["warnings"][0]


def test_a_change_to_the_context_alone_rewrites_nothing(program):
    shown(program, "--context", program.write("terms.md", GLOSSARY))
    outcome, _ = shown(program, "--context", program.write("terms.md", GLOSSARY.replace("90", "30")))
    assert (outcome.json["usage"]["requests"], outcome.json["changes"]["updated"]) == (0, 0)


@pytest.mark.parametrize(
    ("name", "content"), [("api.yaml", "openapi: 3.0.0\npaths: [}"), ("prod.env", "A=1")]
)
def test_a_named_file_that_cannot_serve_is_refused(program, name, content):
    outcome = program(program.write("spec.md", SPEC), "--context", program.write(name, content))
    assert outcome.status == 2 and name in outcome.err
