"""`requirements`."""

import typer

from backlog_squad.cli.arguments import Json, SpecArgument, load_spec
from backlog_squad.core.text import printable, shorten, without_emphasis


def requirements(spec: SpecArgument = None, as_json: Json = False) -> None:
    """Show what code finds in a spec. No model, no network."""
    import json

    found = load_spec(spec)
    if as_json:
        typer.echo(json.dumps(found.model_dump(exclude={"text"}), indent=2))
        return
    own = sum(requirement.labelled for requirement in found.requirements)
    lines, section = [f"{found.title} ({found.language})"], None
    for requirement in found.requirements:
        if requirement.section != section:
            section = requirement.section
            lines += ["", *filter(None, [section])]
        lines.append(f"  {requirement.id:<9} {shorten(without_emphasis(requirement.text), 100)}")
    if found.set_aside:
        lines += ["", "Set aside", *(f"  {a.reason}: {shorten(a.text, 70)}" for a in found.set_aside)]
    count = len(found.requirements)
    lines += ["", f"{count} requirements: {own} with the spec's own id, {count - own} passages without one."]
    typer.echo(printable("\n".join(lines)))
