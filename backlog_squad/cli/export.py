"""`export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from backlog_squad.cli.arguments import Local, RunArgument
from backlog_squad.cli.team_file import backlog_name
from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr


def export(
    command: typer.Context,
    run: RunArgument = None,
    format: Annotated[
        str, typer.Option(help="markdown, json, csv, gherkin, openapi or decisions.")
    ] = "markdown",
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="PATH", help="A file or folder. By default, standard output."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Export the last run of this backlog. By default, the team file's.")
    ] = None,
    process: Annotated[str, typer.Option(help="For csv: agile, scrum, cmmi or basic.")] = "agile",
    local: Local = False,
) -> None:
    """Write a past run's backlog for other tools. Previews count as runs."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service.export import export_run

    name = name if run else backlog_name(name)
    with session(command) as (context, _):
        files = export_run(context, format, run=run, name=name, process=process, local=local)
    several = format == "gherkin" or len(files) != 1
    if not output:
        if several:
            raise UsageError(
                tr("This export is {count} files. Name a folder for them with -o.", count=len(files))
            )
        sys.stdout.buffer.write(*files.values())
        return
    try:
        if several:
            output.mkdir(parents=True, exist_ok=True)
        for file_name, content in files.items():
            path = output / file_name if output.is_dir() else output
            path.write_bytes(content)
            typer.echo(path)
    except OSError as error:
        raise UsageError(
            tr("Cannot write to {output}: {why}.", output=output, why=os_reason(error))
        ) from error
