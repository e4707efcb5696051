"""`history`, with `runs`, `show` and `clear`."""

from typing import TYPE_CHECKING, Annotated

import typer

from backlog_squad.cli.arguments import RunArgument, Yes, confirmed
from backlog_squad.core.text import printable, shorten

if TYPE_CHECKING:
    from backlog_squad.store.runs import PastRun

app = typer.Typer(rich_markup_mode=None)
Limit = Annotated[
    int | None, typer.Option(min=1, max=1_000_000, help="How many runs to list. By default, 20.")
]


@app.callback(invoke_without_command=True)
def history(command: typer.Context, limit: Limit = None) -> None:
    """List past runs, show one, or erase them."""
    if not command.invoked_subcommand:
        runs(command, limit)


@app.command()
def runs(command: typer.Context, limit: Limit = None) -> None:
    """List runs, the newest first."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service.history import recent_runs

    # `history --limit 5 runs` means the same as `history runs --limit 5`.
    limit = limit or (command.parent and command.parent.params.get("limit")) or 20
    with session(command) as (context, _):
        lines = [_line(run) for run in recent_runs(context, limit)]
    typer.echo(printable("\n".join(lines) or "No runs yet."))


@app.command()
def show(command: typer.Context, run: RunArgument = None) -> None:
    """Show a run's steps, with their models, prompts, outputs, durations and tokens."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service.history import read_run

    with session(command) as (context, _):
        found, calls = read_run(context, run)
    lines = [_line(found), f"Started {found.started}" + (f", on {found.board}" if found.board else "")]
    lines += [f"Problem: {problem}" for problem in found.summary.get("problems", ())]
    for number, call in enumerate(calls, 1):
        lines += [
            f"\n=== {number}. {call.step}, by {call.agent} on {call.model}: {call.seconds:.1f} s, "
            f"{call.input_tokens:,} tokens in, {call.output_tokens:,} out",
            f"--- Prompt\n{call.prompt}",
            f"--- Output\n{call.output}",
            *([f"--- Error\n{call.error}"] if call.error else []),
        ]
    typer.echo(printable("\n".join(lines)))


@app.command()
def clear(command: typer.Context, yes: Yes = False) -> None:
    """Erase runs, prompts, outputs, drafts and reports. What sync needs is kept."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service.history import clear_history

    with session(command) as (context, _):
        if not confirmed("Erase every run, draft and report? Past runs can then no longer be undone.", yes):
            typer.echo("Nothing was erased.", err=True)
            raise typer.Exit(1)
        count = clear_history(context)
    typer.echo(f"Erased {count} run{'' if count == 1 else 's'}.")


def _line(run: "PastRun") -> str:
    changes = ", ".join(f"{count} {name}" for name, count in run.summary.get("changes", {}).items() if count)
    status = "undone" if run.undone_by else "unfinished" if run.status == "started" else run.status
    detail = f"  ({'preview: ' if run.command == 'plan' else ''}{changes})" if changes else ""
    return f"{run.id}  {run.command:<8}{status:<11}{shorten(run.name, 50)}{detail}"
