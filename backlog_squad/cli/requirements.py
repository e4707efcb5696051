"""`requirements`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from backlog_squad.cli.arguments import BacklogName, Json
from backlog_squad.cli.flag_groups import with_flag_groups
from backlog_squad.cli.run import PlacementFlags, RunFlags
from backlog_squad.cli.spec_flags import SpecFlags
from backlog_squad.cli.team_backlog import team_backlog
from backlog_squad.core.messages import tr, tr_plural
from backlog_squad.core.text import printable, shorten, without_emphasis

if TYPE_CHECKING:
    from backlog_squad.core.spec import Spec


@with_flag_groups
def requirements(
    command: typer.Context, *, what: SpecFlags, name: BacklogName = None, as_json: Json = False
) -> None:
    """Show what code finds in a spec, with no model."""
    import json

    given = RunFlags(what=what, name=name, where=PlacementFlags())
    with team_backlog(command, given, writes=False) as flags:
        found = flags.what.read(command)
    if as_json:
        typer.echo(json.dumps(found.model_dump(exclude={"text"}), indent=2))
    else:
        typer.echo(printable("\n".join(_lines(found))))


def _lines(spec: "Spec") -> Iterator[str]:
    several = len({found.source for found in spec.requirements}) > 1
    yield f"{spec.title} ({spec.language})"
    place = ""
    for found in spec.requirements:
        if place != (place := ": ".join(filter(None, [found.source if several else "", found.section]))):
            yield from ("", place)
        yield f"  {found.id:<9} {shorten(without_emphasis(found.text), 100)}"
    if spec.set_aside:
        yield from ("", tr("Set aside"), *(f"  {a.reason}: {shorten(a.text, 70)}" for a in spec.set_aside))
    if shown := [section for section in spec.sections if section.role != "requirement" or section.given]:
        yield from (
            "",
            tr(
                "Sections that are not built, or that --role names. To correct one: --role "
                '"SECTION=requirement"'
            ),
        )
        yield from (f"  {s.role:<12} {s.section} ({'--role' if s.given else s.reason})" for s in shown)
    if spec.warnings:
        yield from ("", *(tr("Warning: {warning}", warning=warning) for warning in spec.warnings))
    count, own = len(spec.requirements), sum(found.labelled for found in spec.requirements)
    yield from (
        "",
        tr_plural(
            "{n} requirement: {own} with the spec's own id, {others} without one.",
            "{n} requirements: {own} with the spec's own id, {others} without one.",
            count,
            own=own,
            others=count - own,
        ),
    )
