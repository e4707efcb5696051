"""`history`, with `runs`, `show` and `clear`."""

from typing import TYPE_CHECKING, Annotated

import typer

from backlog_squad.cli.arguments import RunArgument, Yes, confirmed
from backlog_squad.core.messages import tr, tr_plural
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
    typer.echo(printable("\n".join(lines) or tr("No runs yet.")))


@app.command()
def show(command: typer.Context, run: RunArgument = None) -> None:
    """Show a run's steps, with their models, prompts, outputs, durations and tokens."""
    from backlog_squad.cli.progress import session
    from backlog_squad.formats.board import shown_address
    from backlog_squad.service.history import read_run

    with session(command) as (context, _):
        found, calls = read_run(context, run)
    lines = [
        _line(found),
        tr("Started {when}", when=found.started)
        + (", " + tr("on {board}", board=shown_address(found.board)) if found.board else ""),
    ]
    lines += [tr("Problem: {problem}", problem=problem) for problem in found.summary.get("problems", ())]
    for number, call in enumerate(calls, 1):
        lines += [
            (
                "\n"
                + tr(
                    "=== {number}. {step}, by {agent} on {model}: {seconds:.1f} s, {input_tokens:,} "
                    "tokens in, {output_tokens:,} out",
                    number=number,
                    step=call.step,
                    agent=call.agent,
                    model=call.model,
                    seconds=call.seconds,
                    input_tokens=call.input_tokens,
                    output_tokens=call.output_tokens,
                )
            ),
            f"--- Prompt\n{call.prompt}",
            f"--- {tr('Output')}\n{call.output}",
            *([f"--- {tr('Error')}\n{call.error}"] if call.error else []),
        ]
    typer.echo(printable("\n".join(lines)))


@app.command()
def clear(command: typer.Context, yes: Yes = False) -> None:
    """Erase runs, prompts, outputs, drafts and reports. What sync needs is kept."""
    from backlog_squad.cli.progress import session
    from backlog_squad.service.history import clear_history

    with session(command) as (context, _):
        if not confirmed(
            tr("Erase every run, draft and report? Past runs can then no longer be undone."), yes
        ):
            typer.echo(tr("Nothing was erased."), err=True)
            raise typer.Exit(1)
        count = clear_history(context)
    typer.echo(tr_plural("Erased {n} run.", "Erased {n} runs.", count))


def _line(run: "PastRun") -> str:
    from backlog_squad.reports.counts import changes_text

    changes = changes_text(run.summary.get("changes", {}))
    status = (
        tr("undone") if run.undone_by else tr("unfinished") if run.status == "started" else tr(run.status)
    )
    if changes and run.command == "plan":
        changes = tr("preview: {changes}", changes=changes)
    detail = f"  ({changes})" if changes else ""
    return f"{run.id}  {run.command:<8}{status:<11}{shorten(run.name, 50)}{detail}"
