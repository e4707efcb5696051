"""How a program signs in, from the user's settings to the variables that it starts with."""

import json

import pytest

from tests.support.providers import PROGRAMS
from tests.support.squad import Squad, spec_text

SPEC = spec_text(1)
DIRECT = {
    "token": {"CLAUDE_CODE_OAUTH_TOKEN": "secret-oauth-token"},
    "gateway": {
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:9/gateway",
        "ANTHROPIC_AUTH_TOKEN": "secret-gateway-token",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Team: shop\nX-Key: Bearer secret-header-key",
    },
}
CLOUDS = {
    "BEDROCK": {
        "AWS_REGION": "sa-east-1",
        "AWS_PROFILE": "shop",
        "AWS_ACCESS_KEY_ID": "secret-key-id",
        "AWS_SECRET_ACCESS_KEY": "secret-access-key",
        "AWS_SESSION_TOKEN": "secret-session",
        "AWS_BEARER_TOKEN_BEDROCK": "secret-bearer",
        "ANTHROPIC_BEDROCK_BASE_URL": "http://127.0.0.1:9/bedrock",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
    },
    "VERTEX": {
        "ANTHROPIC_VERTEX_PROJECT_ID": "shop",
        "CLOUD_ML_REGION": "global",
        "GOOGLE_APPLICATION_CREDENTIALS": "/keys/shop.json",
        "VERTEX_REGION_CLAUDE_4_5_SONNET": "us-east5",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
    },
    "FOUNDRY": {
        "ANTHROPIC_FOUNDRY_RESOURCE": "shop",
        "ANTHROPIC_FOUNDRY_API_KEY": "secret-foundry-key",
        "AZURE_TENANT_ID": "tenant",
        "AZURE_CLIENT_ID": "client",
        "AZURE_CLIENT_SECRET": "secret-client",
    },
}
EVERY_CLOUD = {name: value for cloud in CLOUDS.values() for name, value in cloud.items()}
SWITCHES = {f"CLAUDE_CODE_USE_{cloud}": "1" for cloud in CLOUDS}
EVERYTHING = DIRECT["token"] | DIRECT["gateway"] | EVERY_CLOUD | SWITCHES


def started_with(program, name="cli-claude", **settings):
    with PROGRAMS[name](Squad()) as stand_in:
        program("--local", "--max-requests", "1", stdin=SPEC, **stand_in.env(), **settings)
    return stand_in.requests[0].body["env"]


def failing(program, name, stream, said, **settings):
    """The outcome of a run whose program always ends with these words, and how often it was started."""
    with PROGRAMS[name](Squad()) as stand_in:
        if stream == "err":
            stand_in.failed = lambda _: [("err", said)]
        stand_in.SIGNED_OUT = said
        stand_in.fail_always("bad_key")
        outcome = program(stdin=SPEC, LLM_PARALLEL="1", LLM_MAX_RETRIES="2", **stand_in.env(), **settings)
    return outcome, len(stand_in.requests)


@pytest.mark.parametrize("way", DIRECT)
def test_claude_gets_a_token_or_a_gateway(program, way):
    assert DIRECT[way].items() <= started_with(program, **DIRECT[way]).items()


@pytest.mark.parametrize("cloud", CLOUDS)
def test_claude_gets_the_variables_of_the_cloud_that_is_switched_on_and_of_no_other(program, cloud):
    switch = f"CLAUDE_CODE_USE_{cloud}"
    others = {"AZURE_PAT": "the-boards", "AZURE_TOKEN": "the-boards", "ANTHROPIC_ADMIN_KEY": "the-admins"}
    settings = EVERY_CLOUD | others | dict.fromkeys(SWITCHES, "0") | {switch: "1"}
    given = started_with(program, **settings)
    assert {name: given[name] for name in settings if name in given} == CLOUDS[cloud] | {switch: "1"}


def test_dotenv_serves_too_and_its_paths_still_lead_to_their_files(program):
    lines = [
        *(f"{switch}=true" for switch in SWITCHES),
        "CLAUDE_CODE_OAUTH_TOKEN=secret-oauth-token",
        "GOOGLE_APPLICATION_CREDENTIALS=key.json",
        "AWS_CONFIG_FILE=runs-a-command.ini",
    ]
    program.write(".env", "\n".join(lines))
    given = started_with(program)
    assert given["CLAUDE_CODE_OAUTH_TOKEN"] == "secret-oauth-token"
    assert given["GOOGLE_APPLICATION_CREDENTIALS"] == str(program.folder / "key.json")
    assert "AWS_CONFIG_FILE" not in given


@pytest.mark.parametrize("name", ["cli-gemini", "cli-codex", "cli-ollama"])
def test_no_other_program_gets_claudes_variables(program, name):
    assert not EVERYTHING.keys() & started_with(program, name, **EVERYTHING).keys()


@pytest.mark.parametrize("stream", ["out", "err"])
def test_claudes_secrets_reach_no_error_log_or_history(program, stream):
    secrets = [value.split()[-1] for value in EVERYTHING.values() if "secret-" in value]
    program.settings |= EVERYTHING | {"LOG_LEVEL": "DEBUG", "BACKLOG_SQUAD_AUDIT_LEVEL": "DEBUG"}
    outcome, _ = failing(program, "cli-claude", stream, f"Denied: {' '.join(secrets)}")
    assert "Denied: [CLAUDE_CODE_OAUTH_TOKEN]" in outcome.err
    stored = b"".join(path.read_bytes() for path in program.home.rglob("*") if path.is_file())
    assert b"Denied" in stored
    assert b"secret-" not in stored
    assert "secret-" not in json.dumps([outcome.out, outcome.err, program("history", "show").out])


INELIGIBLE = (
    "Error authenticating: IneligibleTierError: This client is no longer supported.\n"
    "    at throwIneligibleOrProjectIdError (file:///gemini/setup.js:1:1) {\n"
    "  ineligibleTiers: [ { reasonCode: 'UNSUPPORTED_CLIENT', tierId: 'free-tier' } ]\n}\n"
)


@pytest.mark.parametrize("said", [INELIGIBLE, "Please set an Auth method in your settings.json"])
def test_gemini_without_a_key_is_started_once_and_is_not_told_to_sign_in(program, said):
    outcome, starts = failing(program, "cli-gemini", "err", said)
    assert (outcome.status, starts) == (1, 1)
    assert "personal Google account" in outcome.err
    assert "GEMINI_API_KEY" in outcome.err
    assert "and sign in" not in outcome.err


@pytest.mark.parametrize(
    ("name", "said", "advice"),
    [
        ("cli-claude", "API Error: Could not load credentials from any providers", "cloud credentials"),
        ("cli-claude", "API Error: 403 The security token included in the request is expired", "cloud cred"),
        ("cli-claude", "API Error: Could not load the default credentials.", "cloud credentials"),
        ("cli-claude", "Unable to connect to API: Self-signed certificate detected", "SSL_CERT_FILE"),
        ("cli-gemini", "request failed, reason: unable to get local issuer certificate", "SSL_CERT_FILE"),
        ("cli-codex", "invalid peer certificate: UnknownIssuer", "SSL_CERT_FILE"),
        ("cli-ollama", "x509: certificate signed by unknown authority", "SSL_CERT_FILE"),
    ],
)
def test_a_refused_credential_or_certificate_is_not_retried(program, name, said, advice):
    outcome, starts = failing(program, name, "err", said)
    assert (outcome.status, starts, advice in outcome.err) == (1, 1, True)


def test_a_switch_is_no_path_and_an_unknown_home_is_no_crash(program):
    bedrock = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_SDK_LOAD_CONFIG": "1", "AWS_CA_BUNDLE": "~.aws/root.pem"}
    with PROGRAMS["cli-claude"](Squad()) as claude:
        assert program(stdin=spec_text(1), **bedrock, **claude.env()).status == 0
    assert claude.requests[0].body["env"]["AWS_SDK_LOAD_CONFIG"] == "1"
