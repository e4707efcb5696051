"""What needs a person after a run, each kind with the command that settles it."""

import shlex
from collections.abc import Iterator, Sequence

from backlog_squad.core.messages import tr, tr_list, tr_plural
from backlog_squad.core.text import shorten
from backlog_squad.formats.marker import field_names
from backlog_squad.formats.result import RunResult
from backlog_squad.runs.frame import LOCAL_BOARD

Fact = tuple[str, str]
"""A label and its text, which may have several lines."""

_SHOWN = 3
_QUESTIONS_SHOWN = 5


def errors(result: RunResult, brief: bool) -> Iterator[Fact]:
    yield from _some(tr("Errors"), [shorten(error.message, 200) for error in result.errors()], brief)


def for_a_person(result: RunResult, brief: bool) -> Iterator[Fact]:
    """With `brief`, one line for each kind."""
    yield from _conflicts(result, brief)
    yield from _questions(result, brief)
    doubts = [finding.message for finding in result.findings if finding.code == "old_decision"]
    yield from _some(tr("Decisions"), doubts, brief)
    yield from _some(tr("Attention"), result.warnings, brief, len(result.warnings))


def _conflicts(result: RunResult, brief: bool) -> Iterator[Fact]:
    found = [(result.placed[c.key], c) for c in result.changes if c.conflicts and c.key in result.placed]
    if not found:
        return
    names = [f"#{item.id} ({field_names(change.conflicts)})" for item, change in found]
    if result.preview:
        advice = tr("A person's text would stay as it is.")
    else:
        command = _command(result, "resolve", str(found[0][0].id))
        advice = tr("A person's text was kept. To compare and choose: {command}", command=command)
    if brief:
        yield tr("Conflicts"), f"{tr_list(names, _SHOWN)}. {advice}"
    else:
        lines = [f"{name} {shorten(item.title, 80)}" for name, (item, _) in zip(names, found, strict=True)]
        yield tr("Conflicts"), "\n".join([*_first(lines, _SHOWN), advice])


def _questions(result: RunResult, brief: bool) -> Iterator[Fact]:
    if not (questions := result.backlog.open_questions()):
        return
    if brief:
        ids = tr_list([question.id for question in questions], 8)
        lines = [tr_plural("{ids} is still open.", "{ids} are still open.", len(questions), ids=ids)]
    else:
        lines = _first([f"{each.id}. {shorten(each.text, 160)}" for each in questions], _QUESTIONS_SHOWN)
    # An answer is a comment on the item that asked, so that has to be on the board.
    if not result.preview and (first := next((q for q in questions if q.key in result.placed), None)):
        command = _command(result, "answer", first.id, '"..."', "--name", shlex.quote(result.backlog.name))
        lines.append(tr("To answer: {command}", command=command))
    yield tr("Questions"), (" " if brief else "\n").join(lines)


def _command(result: RunResult, *words: str) -> str:
    """Without --local, an id of the local board would name an item in Azure DevOps."""
    return f"`{' '.join([*words, '--local'] if result.board == LOCAL_BOARD else words)}`"


def _some(label: str, lines: Sequence[str], brief: bool, limit: int = _SHOWN) -> Iterator[Fact]:
    if lines:
        yield label, "; ".join(_first(lines, 1)) if brief else "\n".join(_first(lines, limit))


def _first(lines: Sequence[str], limit: int) -> list[str]:
    rest = len(lines) - limit
    return [*lines[:limit], *([tr("and {n} more in the report", n=rest)] if rest > 0 else [])]
