import re

import pytest

from backlog_squad.llm.access import SETTING_NAMES
from backlog_squad.llm.names import parse_model
from config import Settings, create_llm
from tests.support.gemini import GeminiStandIn
from tests.support.program import ROOT

SAVED = 'AZURE_PROJECT="Gestão de Vendas"\nexport LLM_FALLBACK_AFTER = 5 # tries\nAZURE_PAT=a${HOME}b\n'


def load(program, **settings):
    with program.entered(**settings):
        return Settings.load()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_reads_the_same_however_it_was_saved(program, encoding, newline):
    (program.folder / ".env").write_text(SAVED, encoding=encoding, newline=newline)
    settings = load(program)
    assert (settings.azure_project, settings.llm_fallback_after) == ("Gestão de Vendas", 5)
    assert settings.azure_pat.get_secret_value() == "a${HOME}b"


def test_the_environment_wins_unless_it_is_empty(program):
    program.write(".env", SAVED)
    settings = load(program, AZURE_PROJECT="'Shop' ", LLM_FALLBACK_AFTER="")
    assert (settings.azure_project, settings.llm_fallback_after) == ("Shop", 5)


def test_the_example_gives_the_defaults_as_a_dotenv_and_as_dockers_env_file(program):
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    verbatim = dict(line.split("=", 1) for line in example.splitlines() if line and not line.startswith("#"))
    program.settings = {}
    assert load(program, **verbatim).model_dump() == Settings().model_dump()
    program.write(".env", example)
    assert load(program).model_dump() == Settings().model_dump()


def test_printing_the_settings_shows_no_secret(program):
    names = ["AZURE_PAT", "AZURE_TOKEN", "GEMINI_API_KEY", "BACKLOG_SQUAD_PASSPHRASE"]
    assert "s3cret" not in repr(load(program, **dict.fromkeys(names, "s3cret-value")))


def test_a_gateway_is_not_sent_another_providers_key(program):
    settings = load(program, GEMINI_API_KEY="k", LLM_BASE_URL="http://127.0.0.1:9")
    assert settings.access_for(parse_model("gemini-3.8-flash")).base_url == "http://127.0.0.1:9"
    assert settings.access_for(parse_model("anthropic:claude")).base_url is None


def test_create_llm_gives_a_throttled_model_from_the_settings_alone(program):
    with GeminiStandIn(lambda system, user, tools: "Hello") as gemini, program.entered(**gemini.env()):
        gemini.fail_next("503")
        assert create_llm().invoke("Hi").text == "Hello"
        assert len(gemini.requests) == 2


def test_the_docs_name_every_setting():
    documented = set(
        re.findall(r"[A-Z_]{6,}", "".join(p.read_text("utf-8") for p in (ROOT / "docs").glob("*.md")))
    )
    assert {*map(str.upper, Settings.model_fields), *SETTING_NAMES} - documented == {"PROVIDERS"}


@pytest.mark.parametrize("line", ["AZURE_PAT: s3cret-value", 'AZURE_PAT="s3cret-value'])
def test_a_broken_line_of_ours_is_an_error_and_another_programs_is_not(program, line):
    program.write(".env", f"{line}\n")
    outcome = program("history")
    assert (outcome.status, "AZURE_PAT=value" in outcome.err, "s3cret" in outcome.err) == (2, True, False)
    program.write(".env", "THEIRS: x\n")
    assert program("history").status == 0


def test_a_passphrase_from_a_file_is_scrubbed_too(program):
    path = program.folder / program.write("phrase.txt", "correct horse battery\n")
    settings = load(program, BACKLOG_SQUAD_PASSPHRASE_FILE=str(path))
    assert settings.scrub("a correct horse battery") == "a [BACKLOG_SQUAD_PASSPHRASE]"
