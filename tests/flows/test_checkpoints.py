import os
import sys

import pytest

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Stage
from backlog_squad.cli import checkpoint
from backlog_squad.cli.progress import Progress
from backlog_squad.flows.checkpoints import Decision


@pytest.mark.parametrize(
    ("typed", "decision"),
    [
        (" \r\n", Decision()),
        ("Sim", Decision()),
        ("Não!", Decision(abort=True)),
        ("ABORT\n", Decision(abort=True)),
        ("Não use filas\x1b\n", Decision("Não use filas")),
    ],
)
def test_a_bare_yes_or_no_is_not_a_correction(typed, decision):
    assert Decision.typed(typed) == decision


def test_an_answer_that_is_not_utf_8_is_no_crash(program, spec):
    outcome = program(spec, "--review", "--dry-run", stdin=b"cart\xe3o\n\n\n\n\n")
    assert (outcome.status, "cannot take a correction" in outcome.err) == (0, True)
    assert "writes to the board" not in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="Needs a pseudo-terminal")
def test_neither_early_keys_nor_the_lines_of_a_paste_pass_a_checkpoint(monkeypatch):
    keys, terminal = os.openpty()
    with os.fdopen(terminal) as stdin, os.fdopen(keys, "wb", buffering=0) as keyboard:
        monkeypatch.setattr("sys.stdin", stdin)
        monkeypatch.setattr(checkpoint, "show", lambda *_, **__: keyboard.write(b"One\n\nTwo"))
        keyboard.write(b"\n\n")
        ask = checkpoint.TerminalCheckpoint(Progress(str), input_was_piped=False)
        assert ask(Stage.ARCHITECTURE, Backlog(name="Lockers", language="en")) == Decision("One\n\nTwo")
