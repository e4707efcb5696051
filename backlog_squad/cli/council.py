"""`council`."""

import sys
from typing import Annotated

import typer

from backlog_squad.cli.arguments import FlowOption, MaxRequests
from backlog_squad.cli.flow import flow_in_force
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable

Prompt = Annotated[
    str | None, typer.Argument(metavar="[PROMPT]", help="In quotes. Omit it, or give -, to read a pipe.")
]


def council(
    command: typer.Context,
    prompt: Prompt = None,
    flow: FlowOption = None,
    max_requests: MaxRequests = None,
    review: Annotated[
        bool, typer.Option("--review", help="Stop after each step to continue, correct or abort.")
    ] = False,
) -> None:
    """Have models plan, attack and mend an answer to any prompt."""
    from backlog_squad.cli.checkpoint import TerminalCheckpoint
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import usage_text
    from backlog_squad.service.council import run_council

    piped = prompt in (None, "-")
    with session(command) as (context, progress):
        found = flow_in_force(context, flow, "council")
        result = run_council(
            context,
            _piped_prompt(prompt) if piped else prompt or "",
            found,
            checkpoint=TerminalCheckpoint(progress, input_was_piped=piped).after_turn if review else None,
            max_requests=max_requests,
        )
    if not result.exit_status:
        typer.echo(result.answer)
        typer.echo(
            tr("Run {run}: {usage_text}", run=result.run, usage_text=usage_text(result.usage)), err=True
        )
        return
    label = tr("Error") if result.exit_status < 3 else tr("Incomplete")
    typer.echo(f"{label}: {printable(result.problem)}", err=True)
    if result.exit_status == 3:
        typer.echo(tr("No finished step is lost: the next run continues from here."), err=True)
    raise typer.Exit(result.exit_status)


def _piped_prompt(argument: str | None) -> str:
    from backlog_squad.flows.council import PROMPT_LIMIT
    from backlog_squad.intake.encoding import decoded

    if sys.stdin is None or (argument is None and sys.stdin.isatty()):
        raise UsageError(
            tr('No prompt was given. Write one in quotes, as in council "an idea", or pipe one in.')
        )
    most_bytes = 4 * PROMPT_LIMIT
    data = sys.stdin.buffer.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise UsageError(
            tr("The prompt is longer than {prompt_limit:,} characters.", prompt_limit=PROMPT_LIMIT)
        )
    if (text := decoded(data)) is None or "\0" in text:
        raise UsageError(tr("The piped prompt is not text. Save it as UTF-8."))
    return text
