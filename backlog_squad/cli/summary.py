"""How a run ended, on standard output: what changed, what needs a person, then the report's path."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, Any, NoReturn

import typer
from rich.console import Console
from rich.text import Text

from backlog_squad.backlog.passage_names import name_of
from backlog_squad.cli import attention
from backlog_squad.cli.attention import Fact
from backlog_squad.cli.changed_items import is_news, tree_lines, undo_line
from backlog_squad.core.errors import os_reason
from backlog_squad.core.messages import tr, tr_list, tr_plural, translatable
from backlog_squad.core.text import printable
from backlog_squad.formats.result import RunResult, Usage
from backlog_squad.reports.counts import changes_text
from backlog_squad.runs.frame import LOCAL_BOARD

_STATUSES = (translatable("complete"), translatable("incomplete"), translatable("failed"))
_LABEL_WIDTH = 9


def finish(result: RunResult, as_json: bool, extra: Mapping[str, str] | None = None) -> NoReturn:
    finish_with(result, lambda: _print_result(result, as_json, extra or {}))


def finish_with(result: RunResult, print_result: Callable[[], None]) -> NoReturn:
    """The work is done by now, so a reader that has gone away does not change the status."""
    try:
        print_result()
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            problems = (*result.problems, tr("The result could not be printed: {why}.", why=os_reason(error)))
            result = result.but(exit_status=result.exit_status or 3, problems=problems)
    label = tr("Error") if result.status == "failed" else tr("Incomplete")
    lines = [f"{label}: {printable(problem)}" for problem in result.problems]
    if result.exit_status == 3:
        lines.append(tr("Nothing finished is lost: the next run continues from here."))
    try:
        sys.stderr.writelines(f"{line}\n" for line in lines)
    except OSError:
        discard(sys.stderr)
    raise typer.Exit(result.exit_status)


def discard(stream: IO[str]) -> None:
    """Python flushes its streams on exit, and would fail with a status of its own."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print_result(result: RunResult, as_json: bool, extra: Mapping[str, str]) -> None:
    if as_json:
        print_json(result.summary())
        return
    if result.status == "failed":
        return
    if result.command == "undo":
        # What was removed has just been shown. What stays needs the person's attention.
        items = [undo_line(change) for change in result.changes if change.action == "spare"]
        facts = [*_undone(result), _ending(result)]
    else:
        items = tree_lines(result)
        facts = list(_facts(result))
    # The reason for an adoption is there to be read before the match is accepted.
    adopting = result.preview and result.counts()["adopted"]
    show(items, cropped=result.command != "undo" and not adopting)
    facts += [*extra.items(), *([(tr("Report"), result.report)] if result.report else [])]
    show([*([Text()] if items else []), *_aligned(facts)])


def _aligned(facts: Sequence[Fact]) -> Iterator[Text]:
    width = max(_LABEL_WIDTH, *(len(label) for label, _ in facts)) + 1
    for label, text in facts:
        yield Text.assemble((label.ljust(width), "bold"), text.replace("\n", "\n" + " " * width))


def print_json(document: Any) -> None:
    typer.echo(json.dumps(document, indent=2))


def show(lines: list[Text], *, err: bool = False, cropped: bool = False) -> None:
    if not lines:
        return
    console = Console(stderr=err, highlight=False, soft_wrap=True)
    for line in lines:
        line.plain = printable(line.plain)
    if console.is_terminal:
        for line in lines if cropped else ():
            line.truncate(console.width, overflow="ellipsis")
        console.print(Text("\n").join(lines))
    else:
        typer.echo("\n".join(line.plain for line in lines), err=err)


def usage_text(usage: Usage) -> str:
    text = tr_plural(
        "{n} request, {read:,} tokens in, {written:,} out",
        "{n} requests, {read:,} tokens in, {written:,} out",
        usage.requests,
        read=usage.input_tokens,
        written=usage.output_tokens,
    )
    if usage.cost is None:
        return text
    if usage.cost >= 0.1:
        return f"{text}, " + tr("about ${cost:.2f}", cost=usage.cost)
    return f"{text}, " + tr("about ${cost:.4f}", cost=usage.cost)


def _facts(result: RunResult) -> Iterator[Fact]:
    """An idle run leaves out what it would only repeat, and gives each kind of open point one line."""
    idle = result.exit_status == 0 and not result.usage.requests and not any(map(is_news, result.changes))
    yield from _testing(result)
    yield from attention.errors(result, brief=idle)
    if idle:
        yield tr("Backlog"), tr("{backlog}: nothing to change", backlog=_backlog(result))
    else:
        yield tr("Backlog"), _backlog(result)
        yield _changes(result)
    if not idle or result.backlog.coverage().deleted:
        yield _coverage(result)
    if not idle:
        yield from _judgements(result)
    yield from _drafter(result, idle)
    if not idle:
        yield from _spending(result)
    yield from attention.for_a_person(result, brief=idle)
    if not idle:
        yield _ending(result)


def _backlog(result: RunResult) -> str:
    if result.board == LOCAL_BOARD:
        return tr("{name}, on the local board", name=result.backlog.name)
    return tr("{name}, on {board}", name=result.backlog.name, board=result.board)


def _ending(result: RunResult) -> Fact:
    text = f"{result.run}, {tr(result.status)}"
    if result.command != "undo" and (errors := len(result.errors())):
        text += ", " + tr_plural("with {n} error", "with {n} errors", errors)
    return tr("Run"), text


def _changes(result: RunResult) -> Fact:
    told = changes_text(result.counts(), preview=result.preview) or tr("none")
    if result.preview:
        return tr("Preview"), tr("{changes}. Nothing was written.", changes=told)
    return tr("Changes"), told


def _undone(result: RunResult) -> Iterator[Fact]:
    n = Counter(change.action for change in result.changes)
    parts = [
        n["remove"] and tr_plural("{n} removed", "{n} removed", n["remove"]),
        n["update"] and tr_plural("{n} reverted", "{n} reverted", n["update"]),
        n["spare"] and tr_plural("{n} spared", "{n} spared", n["spare"]),
        n["release"] and tr_plural("{n} let go", "{n} let go", n["release"]),
    ]
    yield tr("Backlog"), _backlog(result)
    yield tr("Changes"), _joined(parts)


def _joined(counts: Sequence[str | int]) -> str:
    return ", ".join(str(count) for count in counts if count) or tr("none")


def _named(result: RunResult, ids: Sequence[str], limit: int = 20) -> str:
    names = {found.id: name_of(found) for found in result.backlog.requirements}
    return tr_list([names[id_] for id_ in ids], limit)


def _testing(result: RunResult) -> Iterator[Fact]:
    """First, because a run can be complete and still test nothing."""
    if not (testing := result.testing):
        return
    tested = tr_plural(
        "{tested} of {n} requirement has an acceptance test and no error",
        "{tested} of {n} requirements have an acceptance test and no error",
        len(testing.tested) + len(testing.in_doubt) + len(testing.untested),
        tested=len(testing.tested),
    )
    yield tr("Tested"), tested
    for label, ids in ((tr("Untested"), testing.untested), (tr("In doubt"), testing.in_doubt)):
        if ids:
            yield label, _named(result, ids, 8)


def _coverage(result: RunResult) -> Fact:
    coverage = result.backlog.coverage()
    parts = [
        tr_plural(
            "{covered} of {n} requirement is in a Story",
            "{covered} of {n} requirements are in a Story",
            coverage.total,
            covered=coverage.covered,
        )
    ]
    if coverage.missing:
        parts.append(tr("missing {ids}", ids=_named(result, coverage.missing)))
    if coverage.deleted:
        parts.append(tr("a person deleted the items for {ids}", ids=_named(result, coverage.deleted)))
    if aside := len(result.backlog.set_aside):
        parts.append(tr_plural("{n} other passage set aside", "{n} other passages set aside", aside))
    return tr("Coverage"), "; ".join(parts)


def _judgements(result: RunResult) -> Iterator[Fact]:
    backlog = result.backlog
    if backlog.dismissed:
        left_out = tr_plural(
            "Mimi judged that {n} of {total} passages asks for nothing to be built. The report says why.",
            "Mimi judged that {n} of {total} passages ask for nothing to be built. The report says why.",
            len(backlog.dismissed),
            total=len(backlog.requirements),
        )
        yield tr("Left out"), left_out
    if backlog.reclaimed:
        names = _named(result, list(backlog.reclaimed), 3)
        yield tr("Reclaimed"), tr("Mimi took back {names} from what was set aside.", names=names)
    n = Counter(finding.kind for finding in result.findings)
    parts = [
        n["warning"] and tr_plural("{n} warning", "{n} warnings", n["warning"]),
        n["assumption"] and tr_plural("{n} assumption", "{n} assumptions", n["assumption"]),
        n["not_assessed"] and tr("some were not assessed"),
    ]
    if any(parts):
        yield tr("Checks"), tr("{findings} (see the report)", findings=_joined(parts))


def _drafter(result: RunResult, idle: bool) -> Iterator[Fact]:
    outlined = [item.outline for item in result.backlog.items if item.live and not item.adopted]
    if any(outlined) and (set(result.models) - {"outline"} or not all(outlined)):
        yield tr("Drafter"), tr("outline, by rule: no language model was used for some items")
    elif any(outlined) and not idle:
        yield tr("Drafter"), tr("outline, by rule: no language model was used")


def _spending(result: RunResult) -> Iterator[Fact]:
    models = [model for model in result.models if model != "outline"]
    yield tr("Usage"), usage_text(result.usage) + (f" ({', '.join(models)})" if models else "")
    for agent, usage in result.usage_by_agent.items():
        yield f" {agent}", usage_text(usage)
