"""`resolve`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backlog_squad.cli.arguments import Json, Local, one_line
from backlog_squad.core.errors import Aborted, UsageError
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable

if TYPE_CHECKING:
    from backlog_squad.formats.result import RunResult
    from backlog_squad.sync.resolving import Choice, OpenConflict

_ANSWERS: dict[str, "Choice"] = {"k": "keep", "keep": "keep", "r": "replace", "replace": "replace"}
_THEIRS, _OURS = translatable("On the board"), translatable("The squad's")


def resolve(
    command: typer.Context,
    item: Annotated[str, typer.Argument(metavar="ITEM", help="The work item's id.")],
    keep: Annotated[bool, typer.Option("--keep", help="The person's text stays.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="The squad's text replaces it.")] = False,
    name: Annotated[str | None, typer.Option(help="The backlog. By default, the item's own.")] = None,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """End a conflict: show the person's text beside the squad's, then keep it or replace it."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish_with, print_json
    from backlog_squad.service.resolve import resolve_conflict

    if keep and replace:
        raise UsageError(tr("Pass either --keep or --replace, not both."))
    item_id = _item_id(item)
    choice: Choice | None = "keep" if keep else "replace" if replace else None
    shown: OpenConflict | None = None

    def choose(conflict: "OpenConflict") -> "Choice":
        nonlocal choice, shown
        progress.pause()
        _show(shown := conflict, err=as_json)
        choice = choice or _ask()
        return choice

    def tell() -> None:
        done = None if result.exit_status else choice
        if as_json:
            print_json(_document(result, item_id, shown, done))
        elif done:
            keeps = tr("#{id} keeps the person's text.", id=item_id)
            replaced = tr("#{id} now has the squad's text.", id=item_id)
            way_back = tr("`undo {run}` takes this back.", run=result.run)
            typer.echo(f"\n{keeps if done == 'keep' else replaced} {way_back}")

    with session(command) as (context, progress):
        result = resolve_conflict(context, item_id, choose, name=one_line("--name", name), local=local)
    finish_with(result, tell)


def _item_id(typed: str) -> int:
    """Every message names an item as #12, so that spelling is taken too."""
    digits = typed.strip().removeprefix("#")
    if not (digits.isdecimal() and len(digits) <= 10):
        raise UsageError(tr("ITEM is a work item's id, such as 4711, not {typed!r}.", typed=typed[:40]))
    return int(digits)


def _show(conflict: "OpenConflict", *, err: bool) -> None:
    """In two columns at a terminal. Elsewhere one after the other, so that no line is cut."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from backlog_squad.cli.summary import show
    from backlog_squad.formats.marker import Field, field_names

    item, console = conflict.item, Console(stderr=err, highlight=False)
    show([Text(f"#{item.id} {item.values.get(Field.TITLE, '')}  {item.url}".rstrip(), "bold")], err=err)
    for name, sides in conflict.fields.items():
        theirs, ours = (Text(printable(text) or tr("(nothing)")) for text in (sides.theirs, sides.ours))
        headings = [f"{tr(side)}: {field_names([name])}" for side in (_THEIRS, _OURS)]
        if console.is_terminal:
            table = Table(*(Column(heading, ratio=1, overflow="fold") for heading in headings), expand=True)
            table.add_row(theirs, ours)
            console.print(table)
        else:
            show([Text(f"\n--- {headings[0]}"), theirs, Text(f"\n--- {headings[1]}"), ours], err=err)


def _ask() -> "Choice":
    if not sys.stdin or not sys.stdin.isatty():
        raise UsageError(
            tr(
                "Nothing was changed: there is no terminal to ask in. Pass --keep for the person's "
                "text, or --replace for the squad's."
            )
        )
    question = tr("Keep the person's text (k), replace it with the squad's (r), or leave it for now (Enter)?")
    while True:
        try:
            answer = typer.prompt(question, "", show_default=False, prompt_suffix=" ", err=True)
        except typer.Abort:
            raise KeyboardInterrupt from None
        if not (answer := answer.strip().lower()):
            raise Aborted(tr("Nothing was changed, and the conflict stays open."))
        if answer in _ANSWERS:
            return _ANSWERS[answer]


def _document(
    result: "RunResult", item_id: int, shown: "OpenConflict | None", done: "Choice | None"
) -> dict[str, Any]:
    fields = shown.fields if shown else {}
    return {
        "status": result.status,
        "run": result.run,
        "backlog": result.backlog.name,
        "id": item_id,
        "resolution": done,
        "fields": [
            {"name": name, "theirs": sides.theirs, "ours": sides.ours} for name, sides in fields.items()
        ],
        "problems": result.problems,
    }
