"""Stored prompts and outputs under a passphrase."""

import sys
import unicodedata

import pytest

from tests.support.squad import rule_text

PASSPHRASE = "maçã correta de cavalo"
PROMPT = "You are Givaldo"
OUTPUT = '{"items": [{"title": '


def test_only_the_passphrase_opens_a_run(program, model, spec, stored):
    assert program(spec, BACKLOG_SQUAD_PASSPHRASE=PASSPHRASE).status == 0
    assert [text for text in (PROMPT, OUTPUT, PASSPHRASE) if text.encode() in stored()] == []
    assert rule_text(1).encode() in stored(), "docs/formats.md says that drafts and reports are not encrypted"

    # As Notepad saves it, and with its accents as macOS may type them.
    (program.folder / "secret").write_bytes(
        f"{unicodedata.normalize('NFD', PASSPHRASE)}\r\n".encode("utf-16")
    )
    shown = program("history", "show", BACKLOG_SQUAD_PASSPHRASE_FILE="secret").out
    assert PROMPT in shown and OUTPUT in shown

    for passphrase, remedy in (("another one", "does not open this run"), ("", "are encrypted. Set")):
        refused = program("history", "show", BACKLOG_SQUAD_PASSPHRASE=passphrase)
        assert (refused.status, refused.out) == (2, "") and remedy in refused.err
    assert "complete" in program("history").out
    assert program("history", "clear", "--yes").status == 0


def test_a_run_made_without_a_passphrase_stays_plain_and_readable(program, model, spec, stored):
    program(spec)
    assert PROMPT.encode() in stored() and OUTPUT.encode() in stored()
    assert PROMPT in program("history", "show", BACKLOG_SQUAD_PASSPHRASE=PASSPHRASE).out


def test_without_the_extra_nothing_is_asked_or_stored_in_the_clear(program, model, spec, monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography", None)
    refused = program(spec, BACKLOG_SQUAD_PASSPHRASE=PASSPHRASE)
    assert (refused.status, model.requests) == (2, [])
    assert 'pip install ".[encryption]"' in refused.err


@pytest.mark.parametrize(
    ("content", "also", "cause"),
    [(None, "", "Cannot read"), ("\n", "", "is empty"), ("one", "two", "not both")],
)
def test_an_unusable_passphrase_file_stops_the_run(program, spec, content, also, cause):
    if content:
        program.write("secret", content)
    refused = program(spec, BACKLOG_SQUAD_PASSPHRASE_FILE="secret", BACKLOG_SQUAD_PASSPHRASE=also)
    assert refused.status == 2 and cause in refused.err
    assert not program.home.exists()
