"""How a run ended, on standard output: the tree as the board has it, then the counts."""

import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, NoReturn

import typer
from rich.console import Console
from rich.style import Style
from rich.text import Text

from backlog_squad.backlog.item import Item, ItemType
from backlog_squad.backlog.passage_names import PASSAGE_ID, name_of
from backlog_squad.core.text import listed, printable, shorten
from backlog_squad.formats.result import Change, RunResult, Usage

_STYLES = {ItemType.FEATURE: "bold magenta", ItemType.STORY: "cyan", ItemType.TASK: "yellow"}
_ACTIONS = {
    "create": "green",
    "update": "blue",
    "conflict": "bold red",
    "obsolete": "red",
    "adopt": "green",
    "unchanged": "dim",
}
_WOULD = {
    "created": "to create",
    "updated": "to update",
    "unchanged": "unchanged",
    "conflicts": "in conflict",
    "obsolete": "to mark obsolete",
}
_KINDS = {
    "error": "errors",
    "warning": "warnings",
    "assumption": "assumptions",
    "question": "open questions",
}
_ERRORS_SHOWN = 3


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
            problems = (*result.problems, f"The result could not be printed: {error.strerror}.")
            result = result.but(exit_status=result.exit_status or 3, problems=problems)
    label = "Error" if result.status == "failed" else "Incomplete"
    lines = [f"{label}: {printable(problem)}" for problem in result.problems]
    if result.exit_status == 3 and not any("same command" in problem for problem in result.problems):
        lines.append("Nothing finished is lost: the same command continues from here.")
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
    elif result.status != "failed":
        show(
            _undone(result) if result.command == "undo" else tree_lines(result),
            cropped=result.command != "undo",
        )
        facts = [*_facts(result), *extra.items()]
        show([Text(), *(Text.assemble((f"{name:<10}", "bold"), text) for name, text in facts)])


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
    cost = "" if usage.cost is None else f", about ${usage.cost:.{2 if usage.cost >= 0.1 else 4}f}"
    requests = f"{usage.requests} request{'' if usage.requests == 1 else 's'}"
    return f"{requests}, {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out{cost}"


def change_line(change: Change) -> Text:
    action = "revert" if change.action == "update" else change.action
    reason = f"  ({change.reason})" if change.reason else ""
    return Text.assemble((f"{action:<8}", _ACTIONS.get(change.action, "")), change.title, (reason, "dim"))


def tree_lines(result: RunResult) -> list[Text]:
    """Outside a preview, only what is really on the board, under the parent that it has there."""
    changes = {change.key: change for change in result.changes}
    shown = [i for i in result.backlog.items if i.key in result.placed or (result.preview and i.live)]
    keys = {item.key for item in shown}
    children: dict[str | None, list[Item]] = defaultdict(list)
    for item in shown:
        parent = result.placed.get(item.key, item).parent_key
        children[parent if parent in keys else None].append(item)

    def walk(parent: str | None, indent: str) -> Iterator[Text]:
        for item in children[parent]:
            last = item is children[parent][-1]
            branch, below = ("", "") if parent is None else ("└─ ", "   ") if last else ("├─ ", "│  ")
            yield Text(indent + branch, style="") + _item_line(item, result, changes.get(item.key))
            placed = result.placed.get(item.key)
            if parent is None and placed and placed.url.startswith("http"):
                yield Text(placed.url, "dim")
            yield from walk(item.key, indent + below)

    return list(walk(None, ""))


def _item_line(item: Item, result: RunResult, change: Change | None) -> Text:
    placed = result.placed.get(item.key)
    line = Text()
    line.append(item.type.title(), _STYLES[item.type])
    if placed:
        line.append(f" #{placed.id}", Style(link=placed.url or None, dim=True))
    if change and (result.preview or change.action not in ("create", "unchanged")):
        detail = change.reason or ", ".join(change.fields)
        line.append(f" ({change.action}{f': {detail}' if detail else ''})", _ACTIONS.get(change.action, ""))
    elif item.status == "obsolete" or item.adopted:
        line.append(" (adopted)" if item.status == "active" else " (obsolete)", "dim")
    if item.type is ItemType.STORY and (
        ids := [i for i in item.requirement_ids if not PASSAGE_ID.fullmatch(i)]
    ):
        line.append(f" [{listed(ids, 4)}]", "dim")
    line.append(f" {shorten((placed or item).title, 120)}")
    return line


def _undone(result: RunResult) -> list[Text]:
    """What was removed has just been shown. What stays needs the person's attention."""
    return [change_line(change) for change in result.changes if change.action == "spare"]


def _facts(result: RunResult) -> Iterator[tuple[str, str]]:
    counts = result.counts()
    yield from _testing(result)
    yield "Backlog", f"{result.backlog.name}, on {result.board}"
    if result.command == "undo":
        spared = sum(change.action == "spare" for change in result.changes)
        released = sum(change.action == "release" for change in result.changes)
        told = f"{counts['removed']} removed, {counts['updated'] - released} reverted, {spared} spared"
        yield "Changes", told + f", {released} let go" * bool(released)
    else:
        told = ", ".join(
            f"{counts[name]} {would if result.preview else name}" for name, would in _WOULD.items()
        )
        told += f", {counts['adopted']} {'to adopt' if result.preview else 'adopted'}" * bool(
            counts["adopted"]
        )
        yield ("Preview", f"{told}. Nothing was written.") if result.preview else ("Changes", told)
        yield from _quality(result)
        yield from (("Attention", warning) for warning in result.warnings)
        yield from _spending(result)
    if result.report:
        yield "Report", result.report
    errors = 0 if result.command == "undo" else len(result.errors())
    yield (
        "Run",
        f"{result.run}, {result.status}" + f", with {errors} error{'s' * (errors > 1)}" * bool(errors),
    )


def _testing(result: RunResult) -> Iterator[tuple[str, str]]:
    """First, because a run can be complete and still test nothing."""
    if not (testing := result.testing) or result.command == "undo":
        return
    names = {found.id: name_of(found) for found in result.backlog.requirements}
    total = len(testing.tested) + len(testing.in_doubt) + len(testing.untested)
    yield "Tested", f"{len(testing.tested)} of {total} requirements have an acceptance test and no error"
    for label, ids in (("Untested", testing.untested), ("In doubt", testing.in_doubt)):
        if ids:
            yield label, listed([names[id_] for id_ in ids], 8)
    errors = result.errors()
    if errors:
        shown = [shorten(error.message, 200) for error in errors[:_ERRORS_SHOWN]]
        rest = len(errors) - len(shown)
        yield "Errors", f"\n{'':<10}".join(shown + [f"and {rest} more in the report"] * bool(rest))


def _quality(result: RunResult) -> Iterator[tuple[str, str]]:
    backlog, coverage = result.backlog, result.backlog.coverage()
    names = {found.id: name_of(found) for found in backlog.requirements}
    missing = f"; missing {listed([names[id_] for id_ in coverage.missing])}" if coverage.missing else ""
    deleted = (
        f" (a person deleted the items for {listed([names[id_] for id_ in coverage.deleted])})"
        if coverage.deleted
        else ""
    )
    aside = len(backlog.set_aside)
    yield (
        "Coverage",
        f"{coverage.covered} of {coverage.total} requirements are in a Story{missing}{deleted}"
        + (f"; {aside} other passages set aside" if aside else ""),
    )
    if backlog.dismissed:
        passages = f"{len(backlog.dismissed)} of {len(backlog.requirements)} passages"
        yield (
            "Left out",
            f"Mimi judged that {passages} ask for nothing to be built. Read her reasons in the report.",
        )
    if backlog.reclaimed:
        yield (
            "Reclaimed",
            f"Mimi took back {listed([names[id_] for id_ in backlog.reclaimed], 3)} from what was set aside.",
        )
    kinds: Counter[str] = Counter(finding.kind for finding in result.findings)
    found = [f"{label}: {kinds[kind]}" for kind, label in _KINDS.items() if kinds[kind]]
    found += ["some were not assessed"] if kinds["not_assessed"] else []
    if found:
        yield "Checks", f"{', '.join(found)} (see the report)"


def _spending(result: RunResult) -> Iterator[tuple[str, str]]:
    models = [model for model in result.models if model != "outline"]
    outlined = [item.outline for item in result.backlog.items if item.live and not item.adopted]
    if any(outlined):
        partly = " for some items" if models or not all(outlined) else ""
        yield "Drafter", f"outline, by rule: no language model was used{partly}"
    yield "Usage", usage_text(result.usage) + (f" ({', '.join(models)})" if models else "")
    for agent, usage in result.usage_by_agent.items():
        yield f" {agent}", usage_text(usage)
