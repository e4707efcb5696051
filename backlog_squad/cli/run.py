"""`run`, `plan` and `apply`."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from backlog_squad.cli.arguments import (
    BacklogName,
    FlowOption,
    Json,
    Local,
    MaxObsolete,
    MaxRequests,
    Strict,
    confirmed,
    field_values,
    one_line,
    section_areas,
)
from backlog_squad.cli.flag_groups import with_flag_groups
from backlog_squad.cli.flow import flow_in_force
from backlog_squad.cli.spec_flags import SpecFlags, show_reading
from backlog_squad.cli.team_backlog import team_backlog, with_its_key
from backlog_squad.core.errors import UsageError, os_reason
from backlog_squad.core.messages import tr

if TYPE_CHECKING:
    from backlog_squad.cli.progress import Progress
    from backlog_squad.formats.board import Placement
    from backlog_squad.formats.result import RunResult
    from backlog_squad.runs.options import Options
    from backlog_squad.wiring import Context


@dataclass(frozen=True, kw_only=True)
class PlacementFlags:
    """Where new items go. `doctor` takes these too."""

    area: Annotated[str | None, typer.Option(help="The area path of new items.")] = None
    areas: Annotated[
        list[str] | None,
        typer.Option(metavar="SECTION=AREA", help="Another area for a section's Features. May be repeated."),
    ] = None
    iteration: Annotated[str | None, typer.Option(help="The iteration path of new items.")] = None
    tag: Annotated[list[str] | None, typer.Option(help="A tag for new items. May be repeated.")] = None
    parent: Annotated[
        int | None, typer.Option(metavar="ID", min=1, max=2**31 - 1, help="An Epic for the Features.")
    ] = None
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="Ref.Name=value", help="A field of new items. May be repeated."),
    ] = None

    def placement(self) -> "Placement":
        from backlog_squad.formats.board import Placement

        return Placement(
            area=self.area or None,
            areas=section_areas(self.areas or ()),
            iteration=self.iteration or None,
            tags=tuple(self.tag or ()),
            parent=self.parent,
            fields=field_values(self.field or ()),
        )


@dataclass(frozen=True, kw_only=True)
class RunFlags:
    """What `run` and `plan` both take, in the order of --help. The team file's keys are made from these."""

    what: SpecFlags
    context: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="Background to read and not build: a file or a folder. May be repeated."
        ),
    ] = None
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The team's code. A model sees its names and routes.")
    ] = None
    name: BacklogName = None
    where: PlacementFlags
    language: Annotated[
        str | None, typer.Option(help="Of the prose, such as pt. By default, the spec's.")
    ] = None
    stack: Annotated[str | None, typer.Option(help="By default the one that the spec names, else .NET.")] = (
        None
    )
    tasks: Annotated[
        Literal["four", "auto", "none"] | None,
        typer.Option(help="A Task for each of the flow's themes, those that each Story needs, or none."),
    ] = None
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Take in what people wrote under --parent, else in --area.")
    ] = False
    flow: FlowOption = None
    max_requests: MaxRequests = None
    max_obsolete: MaxObsolete = None
    strict: Strict = False
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only print the expected requests, tokens and time.")
    ] = False
    review: Annotated[
        bool, typer.Option("--review", help="Stop after each stage to continue, correct or abort.")
    ] = False
    local: Local = False
    as_json: Json = False

    def options(
        self, command: typer.Context, context: "Context", progress: "Progress", *, writes: bool
    ) -> "Options":
        from backlog_squad.cli.checkpoint import TerminalCheckpoint

        def confirm(question: str) -> bool:
            progress.pause()
            return confirmed(question, yes=False)

        piped = "-" in self.what.names
        somebody_to_ask = writes and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
        return replace(
            self.unattended(command),
            confirm=confirm if somebody_to_ask else None,
            flow=flow_in_force(context, self.flow, "backlog").flow,
            checkpoint=TerminalCheckpoint(progress, input_was_piped=piped, writes=writes)
            if self.review
            else None,
        )

    def unattended(self, command: typer.Context) -> "Options":
        """Without what may need a person: the flow, which has to be trusted, and the questions."""
        from backlog_squad.context.background import read_background
        from backlog_squad.context.repository import Repository
        from backlog_squad.core.language import language_code
        from backlog_squad.runs.options import Options

        return Options(
            name=one_line("--name", self.name),
            placement=self.where.placement(),
            language=language_code(self.language) if self.language else None,
            stack=one_line("--stack", self.stack or None, 500),
            tasks=self.tasks,
            adopt=self.adopt,
            local=self.local,
            max_requests=self.max_requests,
            max_obsolete=self.max_obsolete,
            strict=self.strict,
            spec=self.what.read(command),
            background=read_background(self.context or (), show_reading),
            repository=Repository(self.repo) if self.repo else None,
        )


@with_flag_groups
def run(
    command: typer.Context,
    *,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes and write nothing.")] = False,
    check: Annotated[
        bool,
        typer.Option("--check", help="With no model, print what the spec would change. Exit 4 if anything."),
    ] = False,
    flags: RunFlags,
) -> None:
    """Turn a spec into a backlog, or bring its backlog up to date."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.plan import plan_spec
    from backlog_squad.service.run import run_spec

    with team_backlog(command, flags) as flags, session(command) as (context, progress):
        if check:
            _check(command, context, flags)
        options = flags.options(command, context, progress, writes=not dry_run)
        if flags.estimate:
            _estimate(context, options, flags.as_json)
        result = plan_spec(context, options).result if dry_run else run_spec(context, options)
    finish(_with_keys(command, result), flags.as_json)


@with_flag_groups
def plan(
    command: typer.Context,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save the plan.")],
    flags: RunFlags,
) -> None:
    """Draft to an editable JSON file, with no write to the board."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.plan import plan_spec, save_plan

    with team_backlog(command, flags) as flags, session(command) as (context, progress):
        if output.is_dir() or not output.parent.is_dir():
            raise UsageError(tr("-o {output} must name a file in a folder that exists.", output=output))
        files = [Path(name) for name in flags.what.names if name != "-" and Path(name).is_file()]
        if output.exists() and any(map(output.samefile, files)):
            raise UsageError(tr("-o {output} is the spec itself. Name another file.", output=output))
        options = flags.options(command, context, progress, writes=False)
        if flags.estimate:
            _estimate(context, options, flags.as_json)
        planned = plan_spec(context, options)
    result, saved = planned.result, {}
    if planned.plan:
        try:
            save_plan(planned.plan, output, files)
            saved = {tr("Plan"): str(output)}
        except OSError as error:
            problem = tr(
                "The plan could not be saved to {output}: {why}. The draft is kept.",
                output=output,
                why=os_reason(error),
            )
            result = result.but(status="incomplete", exit_status=3, problems=(*result.problems, problem))
    finish(_with_keys(command, result), flags.as_json, saved)


def apply(
    command: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file made by `plan`.")],
    max_obsolete: MaxObsolete = None,
    strict: Strict = False,
    local: Local = False,
    as_json: Json = False,
) -> None:
    """Write exactly what a plan file says, with no model."""
    from backlog_squad.cli.progress import session
    from backlog_squad.cli.summary import finish
    from backlog_squad.service.apply import apply_plan, read_plan

    with session(command) as (context, _):
        result = apply_plan(
            context,
            read_plan(file),
            local=local,
            folder=file.parent,
            max_obsolete=max_obsolete,
            strict=strict,
        )
    finish(result, as_json)


def _with_keys(command: typer.Context, result: "RunResult") -> "RunResult":
    return result.but(problems=tuple(with_its_key(command, problem) for problem in result.problems))


def _check(command: typer.Context, context: "Context", flags: RunFlags) -> NoReturn:
    from backlog_squad.cli.summary import print_json
    from backlog_squad.reports.impact import impact_document
    from backlog_squad.service.check import check_spec

    if flags.estimate or flags.review:
        raise UsageError(tr("--check drafts nothing, so it does not go with --estimate or --review."))
    result = check_spec(context, flags.unattended(command))
    if flags.as_json:
        print_json(result.summary())
    else:
        typer.echo(impact_document(result), nl=False)
    if result.refusal:
        raise UsageError(result.refusal)
    raise typer.Exit(4 if result.would_change else 0)


def _estimate(context: "Context", options: "Options", as_json: bool) -> NoReturn:
    from backlog_squad.cli.estimate import show_estimate
    from backlog_squad.service.estimate import estimate_run

    show_estimate(estimate_run(context, options), as_json)
    raise typer.Exit
