"""`run`, `plan` and `apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from backlog_squad.cli.arguments import Json, Local, SpecArgument, field_values, load_spec, one_line
from backlog_squad.cli.flow import FlowOption, flow_in_force
from backlog_squad.core.errors import UsageError

if TYPE_CHECKING:
    from backlog_squad.cli.progress import Progress
    from backlog_squad.runs.options import Options
    from backlog_squad.wiring import Context

Name = Annotated[str | None, typer.Option(help="The backlog's identity. By default, the spec's title.")]
Area = Annotated[str | None, typer.Option(help="The area path of new items.")]
Iteration = Annotated[str | None, typer.Option(help="The iteration path of new items.")]
Tag = Annotated[list[str] | None, typer.Option(help="A tag for new items. May be repeated.")]
Parent = Annotated[
    int | None, typer.Option(metavar="ID", min=1, max=2**31 - 1, help="An Epic for the Features.")
]
Field = Annotated[
    list[str] | None, typer.Option(metavar="Ref.Name=value", help="A field of new items. May be repeated.")
]
Language = Annotated[str | None, typer.Option(help="Of the prose, such as pt. By default, the spec's.")]
Stack = Annotated[str | None, typer.Option(help="By default the one that the spec names, else .NET.")]
MaxRequests = Annotated[int | None, typer.Option(min=0, help="Stop cleanly after this many model requests.")]
Estimate = Annotated[
    bool, typer.Option("--estimate", help="Only print the expected requests, tokens and time.")
]
Review = Annotated[
    bool, typer.Option("--review", help="Stop after each stage to continue, correct or abort.")
]


def run(
    command: typer.Context,
    spec: SpecArgument = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")] = False,
    name: Name = None,
    area: Area = None,
    iteration: Iteration = None,
    tag: Tag = None,
    parent: Parent = None,
    field: Field = None,
    language: Language = None,
    stack: Stack = None,
    flow: FlowOption = None,
    max_requests: MaxRequests = None,
    estimate: Estimate = False,
    review: Review = False,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Turn a spec into a backlog, or bring its backlog up to date."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.run import plan_spec, run_spec

    with session(command) as (context, progress):
        options = _options(command, context, progress)
        if estimate:
            _estimate(context, options, as_json)
        result = plan_spec(context, options).result if dry_run else run_spec(context, options)
    finish(result, as_json)


def plan(
    command: typer.Context,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save the plan.")],
    spec: SpecArgument = None,
    name: Name = None,
    area: Area = None,
    iteration: Iteration = None,
    tag: Tag = None,
    parent: Parent = None,
    field: Field = None,
    language: Language = None,
    stack: Stack = None,
    flow: FlowOption = None,
    max_requests: MaxRequests = None,
    estimate: Estimate = False,
    review: Review = False,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Draft to an editable JSON file, with no write to the board."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.run import plan_spec

    with session(command) as (context, progress):
        if output.is_dir() or not output.parent.is_dir():
            raise UsageError(f"-o {output} must name a file in a folder that exists.")
        if spec and output.exists() and Path(spec).exists() and output.samefile(spec):
            raise UsageError(f"-o {output} is the spec itself. Name another file.")
        options = _options(command, context, progress)
        if estimate:
            _estimate(context, options, as_json)
        planned = plan_spec(context, options)
    result, saved = planned.result, {}
    if planned.plan:
        try:
            output.write_text(planned.plan.to_json(), encoding="utf-8")
            saved = {"Plan": str(output)}
        except OSError as error:
            problem = f"The plan could not be saved to {output}: {error.strerror}. The draft is kept."
            result = result.but(status="incomplete", exit_status=3, problems=(*result.problems, problem))
    finish(result, as_json, saved)


def apply(
    command: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file made by `plan`.")],
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Write exactly what a plan file says, with no model."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.apply import apply_plan, read_plan

    with session(command) as (context, _):
        result = apply_plan(context, read_plan(file), local=local)
    finish(result, as_json)


def _options(command: typer.Context, context: "Context", progress: "Progress") -> "Options":
    """From the parameters that `run` and `plan` share."""
    from backlog_squad.cli.checkpoint import TerminalCheckpoint
    from backlog_squad.core.language import language_code
    from backlog_squad.formats.board import Placement
    from backlog_squad.runs.options import Options

    given = command.params
    piped, writes = given["spec"] in (None, "-"), not given.get("dry_run", True)
    return Options(
        name=one_line("--name", given["name"]),
        placement=Placement(
            area=given["area"] or None,
            iteration=given["iteration"] or None,
            tags=tuple(given["tag"] or ()),
            parent=given["parent"],
            fields=field_values(given["field"] or ()),
        ),
        language=language_code(given["language"]) if given["language"] else None,
        stack=one_line("--stack", given["stack"] or None, 500),
        local=given["local"],
        max_requests=given["max_requests"],
        spec=load_spec(given["spec"]),
        flow=flow_in_force(context, given["flow"], "backlog").flow,
        checkpoint=TerminalCheckpoint(progress, input_was_piped=piped, writes=writes)
        if given["review"]
        else None,
    )


def _estimate(context: "Context", options: "Options", as_json: bool) -> NoReturn:
    from backlog_squad.cli.summary import print_json, usage_text
    from backlog_squad.service.estimate import estimate_run

    found = estimate_run(context, options)
    minutes = round(found.seconds / 60, 1)
    if as_json:
        print_json({"models": found.models, "estimate": found.usage.model_dump() | {"minutes": minutes}})
    else:
        typer.echo(f"Expect {usage_text(found.usage)}, in {minutes:g} minutes on {', '.join(found.models)}.")
        typer.echo("That is for items of a usual size. Repairs, retries and review steps come on top.")
    raise typer.Exit
