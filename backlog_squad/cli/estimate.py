"""Prints what --estimate found."""

from dataclasses import asdict
from textwrap import indent

import typer

from backlog_squad.cli.summary import print_json, usage_text
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import printable
from backlog_squad.drafting.schedule import TOKENS_PER_SECOND
from backlog_squad.service.estimate import Estimate

_SENT = {
    "spec": translatable("The whole spec: {sources}"),
    "context": translatable("The passages that concern it, from: {sources}"),
    "repository": translatable(
        "A map of {sources}. Beyond this overview, a request gets the paths, routes and names of types, "
        "fields, enum members and functions that concern it, and no other code:"
    ),
}


def show_estimate(found: Estimate, as_json: bool) -> None:
    minutes = round(found.seconds / 60, 1)
    if as_json:
        estimate = found.usage.model_dump() | {"minutes": minutes}
        sends = [asdict(sent) for sent in found.sends]
        print_json({"models": found.models, "estimate": estimate, "speeds": found.speeds, "sends": sends})
        return
    lines = [
        tr(
            "Expect {usage_text}, in {minutes:g} minutes on {models}.",
            usage_text=usage_text(found.usage),
            minutes=minutes,
            models=", ".join(found.models),
        ),
        tr("That is for items of a usual size. Repairs, retries and review steps come on top."),
    ]
    if found.sends:
        lines += [_speed(model, speed) for model, speed in found.speeds.items()]
        lines.append("\n" + tr("With the drafted items, this would go to the model:"))
    for sent in found.sends:
        lines.append("- " + tr(_SENT[sent.what], sources=", ".join(sent.sources)))
        lines += [indent(sent.text, "    ")] if sent.text else []
    typer.echo(printable("\n".join(lines)))


def _speed(model: str, speed: float | None) -> str:
    if speed:
        return tr("{model} last wrote {speed:,.1f} tokens a second.", model=model, speed=speed)
    return tr(
        "{model} has not been timed here, so this assumes {tokens_per_second} tokens a second. A "
        "model on your own processor can be 100 times slower.",
        model=model,
        tokens_per_second=TOKENS_PER_SECOND,
    )
