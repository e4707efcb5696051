"""`flow`, with `show`, `edit`, `trust` and `schema`; and the --flow of the other commands."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from backlog_squad.cli.arguments import FlowOption, confirmed, require_screen
from backlog_squad.cli.team_file import backlog_entry, find_team_file
from backlog_squad.cli.team_paths import flow_of
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable

if TYPE_CHECKING:
    from backlog_squad.flows.files import FoundFlow
    from backlog_squad.formats.flow import Kind
    from backlog_squad.wiring import Context

app = typer.Typer(rich_markup_mode=None)
Name = Annotated[str | None, typer.Option(help="Which of the team file's backlogs.")]


@app.callback(invoke_without_command=True)
def flow(command: typer.Context) -> None:
    """Show, edit or trust a flow: the models, instructions and reviews."""
    if not command.invoked_subcommand:
        show(command)


@app.command()
def show(
    command: typer.Context,
    flow: FlowOption = None,
    kind: Annotated[
        Literal["backlog", "council"] | None, typer.Option(help="By default, the flow that `run` would use.")
    ] = None,
    name: Name = None,
) -> None:
    """Print the flow in force, and where it came from."""
    from backlog_squad.flows.files import Untrusted, look_up

    found = look_up(replace(command.obj(), team_flow=None if flow else _team_flow(name)), flow, kind)
    typer.echo(tr("Flow: {source}", source=printable(found.source)), err=True)
    typer.echo(printable(found.text).strip())
    if found.risks:
        typer.echo(tr("Warning: {untrusted}", untrusted=printable(str(Untrusted(found)))), err=True)


@app.command()
def edit(
    command: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="[FILE]", show_default=True)] = Path("flow.json"),
    editor: Annotated[
        Literal["simple", "tui"], typer.Option(help="Questions in any terminal, or a full-screen editor.")
    ] = "simple",
    start: Annotated[
        str | None, typer.Option("--from", metavar="FLOW", help="The flow that a new file starts as.")
    ] = None,
) -> None:
    """Create or change a flow file."""
    from backlog_squad.flows.editing import FlowFile

    flow_file = FlowFile(command.obj(), file, start)
    if editor == "tui":
        require_screen()
        from backlog_squad.tui.flow_editor import FlowEditor

        saved = bool(FlowEditor(flow_file).run())
    else:
        from backlog_squad.cli.flow_questions import edit_by_questions

        saved = edit_by_questions(flow_file)
    typer.echo(
        printable(tr("Saved {path}.", path=flow_file.path) if saved else tr("Nothing was saved.")), err=True
    )
    raise typer.Exit(0 if saved else 1)


@app.command()
def trust(command: typer.Context, name: Name = None) -> None:
    """Let ./flow.json and the team file's flow, as they read now, choose models, addresses and programs."""
    from backlog_squad.flows import files as flows

    setup = command.obj()
    cloned = [flows.team_flow(setup, path)] if (path := _team_flow(name)) else []
    cloned += [flows.local_flow(setup)] if flows.LOCAL_FILE.exists() else []
    if not cloned:
        raise UsageError(
            tr("There is no flow.json in this folder, and no team file names a flow. No other needs trust.")
        )
    for found in {found.path: found for found in cloned}.values():
        flows.trust(setup, found)
        lines = [
            tr("Trusted {path}, until it changes.", path=found.path),
            *(f"  {risk}" for risk in found.risks),
        ]
        typer.echo(printable("\n".join(lines)))


def _team_flow(name: str | None) -> Path | None:
    team = find_team_file()
    entry = backlog_entry(name) if team and any("flow" in each.keys for each in team.entries) else None
    return flow_of(entry) if entry else None


@app.command()
def schema() -> None:
    """Print the JSON schema of flow files."""
    from backlog_squad.flows.files import FOLDER

    typer.echo((FOLDER / "flow.schema.json").read_text(encoding="utf-8"), nl=False)


def flow_in_force(context: "Context", choice: str | None, kind: "Kind") -> "FoundFlow[Any]":
    """In a terminal, the user is asked about a flow that is not trusted yet."""
    from backlog_squad.core.events import Notice
    from backlog_squad.flows import files as flows

    try:
        found = flows.find_flow(context.setup, choice, kind)
    except flows.Untrusted as refusal:
        found = refusal.found
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        lines = [
            tr("{path} is not trusted. It says:", path=found.path),
            *(f"  {risk}" for risk in found.risks),
        ]
        if not confirmed(printable("\n".join([*lines, tr("Trust it?")])), yes=False):
            raise UsageError(
                tr(
                    "Nothing was run. To leave it aside, pass --flow {built_in}.",
                    built_in=flows.BUILT_IN[kind],
                )
            ) from None
        flows.trust(context.setup, found)
    if not choice and found.path != flows.path_of(flows.BUILT_IN[kind]):
        context.listener(Notice(tr("Flow: {source}", source=found.source)))
    return found
