"""The catalogues are whole, and each kind of text follows the language that it should."""

import io
import json
import re
import subprocess
import sys
from contextlib import closing
from string import Formatter

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.boards.local import LocalBoard
from backlog_squad.cli.arguments import asked_yes_or_no
from backlog_squad.core.messages import catalogue_of, in_language, speaking, tr, tr_plural
from tests.support.catalogue import TRANSLATED, calls, extracted, stored
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import ROOT, Program
from tests.support.squad import Squad, spec_text

EVERY_DAY = {"en": "Every day:", "pt": "No dia a dia:", "es": "A diario:"}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {tuple(field[1:]) for field in Formatter().parse(text) if field[1] is not None}


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_catalogue_translates_every_message_and_no_other(language):
    entries = {(entry.context, *forms(entry.id)): entry for entry in stored(language) if entry.id}
    wanted = {(entry.context, *forms(entry.id)) for entry in extracted() if entry.id}
    translated = {key for key, entry in entries.items() if all(forms(entry.string)) and not entry.fuzzy}
    assert wanted - translated == set(), "run `make messages`, and translate these"
    assert entries.keys() - wanted == set(), "run `make messages` to drop these"


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translation_has_the_placeholders_of_its_english(language):
    for entry in filter(lambda entry: entry.id, stored(language)):
        for english, translation in zip(forms(entry.id), forms(entry.string), strict=True):
            assert placeholders(translation) == placeholders(english), translation


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translation_keeps_the_flags_and_settings_that_a_person_must_type(language):
    """And one that opens with its flag still does, which is how the team file's key is put in its place."""
    typed = re.compile(r"--[a-z-]+|\b[A-Z]+(?:_[A-Z]+)+\b")
    for entry in filter(lambda entry: entry.id, stored(language)):
        for english, translation in zip(forms(entry.id), forms(entry.string), strict=True):
            assert set(typed.findall(translation)) == set(typed.findall(english)), translation
            assert not english.startswith("--") or translation.split()[0] == english.split()[0]


def test_every_call_gives_the_values_that_its_message_names():
    for texts, values in calls():
        named = {name for text in texts for name, *_ in placeholders(text)}
        assert values is None or named | ({"n"} if texts[1:] else set()) == values, texts


def test_what_is_stored_with_a_backlog_keeps_its_wording():
    published = json.loads((ROOT / "tests/fixtures/published_phrases.json").read_text(encoding="utf-8"))
    for context, english, *translations in published:
        assert [in_language(language, context, english) for language in ("pt", "es")] == translations


@pytest.mark.parametrize(
    ("settings", "dotenv", "language"),
    [
        ({}, "", "en"),
        ({"LANG": "pt_BR.UTF-8"}, "BACKLOG_SQUAD_LANG=\n", "pt"),
        ({"LANG": "pt_BR.UTF-8", "LC_ALL": "es_MX"}, "", "es"),
        ({"LANG": "fr_FR.UTF-8"}, "", "en"),
        ({"LANG": "pt_BR.UTF-8"}, 'BACKLOG_SQUAD_LANG="es" # mine\r\n', "es"),
        ({"BACKLOG_SQUAD_LANG": "pt-BR"}, "BACKLOG_SQUAD_LANG=es\n", "pt"),
        ({"BACKLOG_SQUAD_LANG": "en", "LANG": "pt_BR"}, "# BACKLOG_SQUAD_LANG=es\n", "en"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_messages_follow_the_setting_else_the_locale(program, settings, dotenv, language, encoding):
    (program.folder / ".env").write_text(dotenv, encoding=encoding)
    assert EVERY_DAY[language] in program("--help", **settings).out


def test_a_language_that_we_lack_is_refused_with_those_that_we_have(program):
    refused = program("history", BACKLOG_SQUAD_LANG="fr")
    assert refused.status == 2 and "BACKLOG_SQUAD_LANG" in refused.err and "'pt'" in refused.err


def test_the_board_follows_the_backlog_whatever_the_messages_speak(program):
    first = program(stdin=spec_text(1), BACKLOG_SQUAD_LANG="pt")
    assert "6 criados" in first.out
    with closing(LocalBoard(program.home / "board.sqlite3")) as board:
        assert "Source requirements" in people_at(board).items("story")[0].description
    again = program("--json", stdin=spec_text(1), BACKLOG_SQUAD_LANG="es").json
    assert (again["status"], again["changes"]["unchanged"]) == ("complete", 6)


def test_findings_follow_the_backlog_and_models_read_the_same_in_every_language(tmp_path):
    def careless(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story["criteria"] = "Cenário: sem passos"
        return reply

    prompts = []
    for language in ("en", "es"):
        with GeminiStandIn(Squad(careless)) as gemini:
            settings = gemini.env() | {"BACKLOG_SQUAD_LANG": language, "LLM_PARALLEL": "1"}
            result = Program(tmp_path / language)(
                "--json", "--language", "pt", stdin=spec_text(1), **settings
            )
        (finding,) = (each for each in result.json["findings"] if each["code"] == "bad_gherkin")
        assert 'o cenário "sem passos" não tem passos' in finding["message"]
        prompts.append([re.sub(r"\b[FST]-\w{6}", "KEY", request.user) for request in gemini.requests])
    assert prompts[0] == prompts[1] and any("has no steps" in prompt for prompt in prompts[1])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nada.md"], "Erro: Não foi possível ler nada.md: o arquivo ou a pasta não existe."),
        (["--dryrun"], 'Erro: A opção --dryrun não existe. Você quis dizer "--dry-run"?'),
        (["stauts"], 'Erro: Não existe o comando nem o arquivo "stauts". Você quis dizer "status"?'),
        (["history", "lista"], 'Erro: O comando "lista" não existe. Escolha entre: runs, show, clear.'),
        (["--name"], "Erro: --name exige um valor."),
        (["--local=sim"], "Erro: --local não aceita valor."),
        (["undo", "a", "b"], "Erro: Há argumentos demais."),
        (["--tasks", "três"], "Erro: Valor inválido para --tasks four|auto|none. Veja"),
        (["--parent", "x"], "Erro: Valor inválido para --parent ID: deve ser um número inteiro."),
        (
            ["--max-obsolete", "200"],
            "Erro: Valor inválido para --max-obsolete PERCENT: deve ser no máximo 100.",
        ),
        (["resolve", "9"], "Erro: Não há item de trabalho #9 em quadro local."),
        (["answer"], "Erro: Falta ID."),
        (["undo", "--yes"], "Erro: O histórico desta máquina não tem execução para desfazer"),
    ],
)
def test_a_mistake_is_explained_in_the_persons_language_with_the_same_status(program, arguments, said):
    refused = program(*arguments, LANG="pt_BR.UTF-8")
    assert refused.status == program(*arguments).status == 2 and refused.err.startswith(said)


@pytest.mark.parametrize(
    ("typed", "agreed"), [("s", True), ("Sí", True), ("talvez\nnão", False), ("", False)]
)
def test_yes_and_no_are_understood_in_each_language(monkeypatch, typed, agreed):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
    assert asked_yes_or_no("Prosseguir?", default=False) is agreed


def test_numbers_take_the_languages_separators():
    with speaking("pt"):
        said = tr("{model} last wrote {speed:,.1f} tokens a second.", model="gemini-3.5", speed=1234.5)
    assert said == "Da última vez, gemini-3.5 escreveu 1.234,5 tokens por segundo."


def test_plurals_agree_here_and_in_the_json_for_a_page():
    with speaking("pt-BR"):
        said = [tr_plural("{n} warning", "{n} warnings", n) for n in (0, 1, 2)]
    assert said == ["0 avisos", "1 aviso", "2 avisos"]
    assert json.loads(json.dumps(catalogue_of("pt")))["{n} warning"] == ["{n} aviso", "{n} avisos"]


def test_english_help_reads_no_catalogue(program):
    program.write(".env", (ROOT / ".env.example").read_text(encoding="utf-8"))
    command = [sys.executable, "-X", "importtime", ROOT / "workflow.py", "--help"]
    done = subprocess.run(
        command, cwd=program.folder, env=program.environment(), capture_output=True, text=True
    )
    assert "typer" in done.stderr and "babel" not in done.stderr and "dotenv" not in done.stderr


def test_a_refusal_reaches_the_model_in_english_and_the_person_as_a_count(program):
    def wordy(brief, reply, attempt):
        if brief.stage is Stage.STORIES and attempt == 1:
            reply["items"][0]["title"] = "x" * 400
        return reply

    with GeminiStandIn(Squad(wordy)) as gemini:
        ran = program(stdin=spec_text(1), BACKLOG_SQUAD_LANG="pt", **gemini.env())
    assert any("the title has 400 characters" in request.user for request in gemini.requests)
    assert re.search(r"Devolvido para correção \(\d\)$", ran.err, re.MULTILINE)
