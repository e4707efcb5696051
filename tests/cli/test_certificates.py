"""Behind a company's own certificate authority, one setting or the system's store serves every client."""

import re
from contextlib import contextmanager
from pathlib import Path

import certifi
import pytest

from tests.support.azure.server import AzureStandIn
from tests.support.providers import APIS, PROGRAMS
from tests.support.squad import Squad, spec_text
from tests.support.tls import Authority

SPEC = spec_text(1)
SETTINGS = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


@pytest.fixture
def company(tmp_path):
    return Authority(tmp_path)


@contextmanager
def behind(authority, stand_in, program):
    """The stand-in on HTTPS, with the program's settings pointed at it."""
    with stand_in, authority.https(stand_in.url) as server:
        address = re.compile(f"(http://)?{re.escape(stand_in.url.removeprefix('http://'))}")
        program.settings |= {name: address.sub(server.url, text) for name, text in stand_in.env().items()}
        yield server


def gemini():
    return APIS["gemini"](Squad())


@pytest.mark.parametrize("way", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE in .env", "the system's store"])
def test_one_setting_serves_azure_and_gemini_in_a_real_process(program, company, way):
    (program.folder / "root.pem").write_bytes(company.pem)
    if way == "SSL_CERT_FILE":
        program.settings[way] = str(company.file)
    elif way == "the system's store":
        program.settings["SSL_CERT_DIR"] = str(company.store)  # OpenSSL's own way to move that store.
    else:
        program.write(".env", "REQUESTS_CA_BUNDLE=root.pem\n")
    azure = AzureStandIn()
    with behind(company, gemini(), program), behind(company, azure, program):
        outcome = program.spawn(stdin=SPEC.encode())
    assert (outcome.status, len(azure.items)) == (0, 6), outcome.err


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("provider", APIS)
def test_either_setting_serves_every_model_client_and_doctor(program, company, provider, setting):
    program.settings[setting] = str(company.file)
    with behind(company, APIS[provider](Squad()), program) as server:
        checked, done = program("doctor"), program(stdin=SPEC)
    assert (checked.status, done.status) == (0, 0), checked.out + done.err
    assert server.connections >= 2


@pytest.mark.parametrize("provider", APIS)
def test_a_models_refused_certificate_is_tried_once_and_says_what_to_do(program, company, provider):
    with behind(company, APIS[provider](Squad()), program) as server:
        outcome = program(stdin=SPEC, LLM_PARALLEL="1")
        assert (outcome.status, server.connections) == (1, 1)
        checked = program("doctor")
    for said in (outcome.err, checked.out):
        assert "unable to get local issuer certificate" in said
        assert "set SSL_CERT_FILE" in said


def test_azures_refused_certificate_is_tried_once_before_any_model_request(program, company):
    with gemini() as model, behind(company, AzureStandIn(), program) as server:
        outcome = program(stdin=SPEC, **model.env())
    assert (outcome.status, server.connections, model.requests) == (1, 1, [])
    assert "certificate authority" in outcome.err


def test_two_settings_that_name_different_files_are_both_trusted(program, company, tmp_path):
    other = Authority(tmp_path, "fabrikam root")
    with behind(company, gemini(), program), behind(other, AzureStandIn(), program):
        outcome = program(stdin=SPEC, SSL_CERT_FILE=str(other.file), REQUESTS_CA_BUNDLE=str(company.file))
    assert outcome.status == 0, outcome.err


@pytest.mark.parametrize("saved_as", ["DER", "utf-16", "utf-8-sig", "a folder"])
def test_the_file_works_however_it_was_saved(program, company, saved_as):
    path = company.store if saved_as == "a folder" else program.folder / "raiz da organização.cer"
    if saved_as == "DER":
        path.write_bytes(company.der)
    elif saved_as != "a folder":
        path.write_text(f"Emissão\n{company.pem.decode()}", encoding=saved_as, newline="\r\n")
    with behind(company, gemini(), program):
        outcome = program(stdin=SPEC, SSL_CERT_FILE=str(path))
    assert outcome.status == 0, outcome.err


def test_a_program_gets_the_companys_authority_beside_the_public_ones(program, company):
    with PROGRAMS["cli-claude"](Squad()) as claude:
        assert program(stdin=SPEC, REQUESTS_CA_BUNDLE=str(company.file), **claude.env()).status == 0
    given = claude.requests[0].body["env"]
    assert given["NODE_EXTRA_CA_CERTS"] == given["SSL_CERT_FILE"]
    bundle = Path(given["SSL_CERT_FILE"]).read_text()
    assert company.pem.decode() in bundle
    assert certifi.contents().rpartition("-----BEGIN")[2].strip() in bundle


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        ("<html>Sign in</html>", "holds no certificate"),
        ("-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n", "a damaged one"),
    ],
    ids=["missing", "a page", "cut short"],
)
def test_a_bad_file_is_a_clear_error_before_any_request(program, setting, content, words):
    program.settings[setting] = program.write("root.pem", content) if content else "root.pem"
    with gemini() as model, AzureStandIn() as azure:
        for settings in (model.env(), azure.env() | {"LLM_MODEL": "outline"}):
            outcome, checked = program(stdin=SPEC, **settings), program("doctor", **settings)
            assert (outcome.status, checked.status) == (2, 2)
            for said in (outcome.err, checked.out):
                assert f"{setting} names {program.folder / 'root.pem'}" in said
                assert words in said
    assert (model.connections, azure.counts.requests) == (0, 0)


def test_what_needs_no_network_is_not_held_up_by_certificates(program):
    outcome = program.spawn(stdin=SPEC.encode(), SSL_CERT_FILE="gone.pem", PYTHONPROFILEIMPORTTIME="1")
    assert outcome.status == 0
    assert "backlog_squad.cli" in outcome.err
    assert "truststore" not in program.spawn("--help", PYTHONPROFILEIMPORTTIME="1").err
