"""`flow edit --editor simple`: a flow changed by answering questions, in any terminal."""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import typer

from backlog_squad.backlog.item import AGENT, Stage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import printable, shorten
from backlog_squad.flows.editing import FlowFile
from backlog_squad.formats.flow import BacklogFlow, Flow, Role

Document = dict[str, Any]
"""The file's own JSON, so that what it leaves unsaid stays unsaid."""


def edit_by_questions(file: FlowFile) -> bool:
    """Whether it was saved. A change that would make the flow invalid is refused and forgotten."""
    flow, document = file.check(file.text), json.loads(file.text)
    changes = {"role": _role, "add": _add_step, "remove": _remove_step}
    changes |= {"rules": _rules} if isinstance(flow, BacklogFlow) else {}
    _say(tr("Editing {path}. Enter keeps what is in brackets, and - clears it.", path=file.path))
    try:
        while True:
            _say(_overview(flow))
            action = _choose(tr("Change a role, add or remove a step, or finish"), [*changes, "save", "quit"])
            if action == "quit":
                return False
            try:
                if action == "save":
                    file.save(_text(document))
                    return True
                changes[action](changed := deepcopy(document), flow)
                flow, document = file.check(_text(changed)), changed
            except UsageError as error:
                _say(tr("Not done: {error}", error=error))
    except typer.Abort:
        return False


def _overview(flow: Flow) -> str:
    lines = ["", tr("Roles")]
    for name in flow.cast():
        role = flow.roles.get(name, Role())
        lines.append(f"  {name:<14} {role.model or 'LLM_MODEL':<20} {shorten(role.instructions, 40)}")
        lines += [f"  {'':<14} " + tr("at {address}", address=role.base_url)] if role.base_url else []
    lines.append(tr("Steps") if flow.steps else tr("No review steps"))
    if isinstance(flow, BacklogFlow):
        lines += [
            f"  {s.name:<14} "
            + tr("{type} after {stage}, by {role}", type=s.type, stage=s.after, role=s.role or AGENT[s.after])
            for s in flow.steps
        ]
    else:
        lines += [
            f"  {s.name:<14} " + tr("by {role:<17}", role=s.role) + f" {shorten(s.instructions, 40)}"
            for s in flow.steps
        ]
    return "\n".join(map(str.rstrip, [*lines, ""]))


def _role(document: Document, flow: Flow) -> None:
    role = document.setdefault("roles", {}).setdefault(_choose(tr("Role"), flow.cast()), {})
    for name, question in (
        ("model", tr("Model, as in LLM_MODEL, or second")),
        ("base_url", tr("Address, if not the provider's")),
        ("instructions", tr("Instructions")),
    ):
        if answer := _ask(question, role.pop(name, None) or ""):
            role[name] = answer


def _add_step(document: Document, flow: Flow) -> None:
    steps = document.setdefault("steps", [])
    if not isinstance(flow, BacklogFlow):
        step: Document = {name: _ask(tr(name.title())) for name in ("name", "role", "instructions")}
        if sees := _ask(tr("Earlier steps that it sees, with commas, if not all")):
            step["sees"] = _entries(sees)
        before = _choose(tr("Before which step"), [*(each["name"] for each in steps), "none"])
        steps.insert(next((n for n, each in enumerate(steps) if each["name"] == before), len(steps)), step)
        return
    kind, after = _choose(tr("Type"), ["critique", "review"]), _choose(tr("After"), list(map(str, Stage)))
    name = _ask(tr("Name"), f"{after}-{kind}")
    role = _ask(tr("Role"), "critic" if kind == "critique" else "reviewer")
    instructions = {"instructions": text} if (text := _ask(tr("Instructions"))) else {}
    steps.append({"name": name, "type": kind, "after": after, "role": role, **instructions})
    if kind == "critique":
        heir = _ask(tr("Name of the consolidation that follows it"), f"{after}-consolidation")
        steps.append({"name": heir, "type": "consolidate", "after": after})


def _remove_step(document: Document, flow: Flow) -> None:
    """Takes with it whatever was there only for that step."""
    if not flow.steps:
        raise UsageError(tr("there is no step to remove."))
    name = _choose(tr("Step"), [step.name for step in flow.steps])
    steps = [step for step in document["steps"] if step["name"] != name]
    for step in steps:
        if name in (step.get("sees") or ()):
            step["sees"].remove(name)
    document["steps"] = steps = _paired(steps)
    cast = {step.get("role") for step in steps} | {*(AGENT.values() if isinstance(flow, BacklogFlow) else ())}
    document["roles"] = {name: role for name, role in document.get("roles", {}).items() if name in cast}


def _paired(steps: list[Document]) -> list[Document]:
    """Without a critique that has lost its consolidation, or the reverse."""
    lone: list[Document] = []
    for stage in Stage:
        waiting: list[Document] = []
        for step in (step for step in steps if step.get("after") == stage and step["type"] != "review"):
            lone += [step] if step["type"] == "consolidate" and not waiting else []
            waiting = [*waiting, step] if step["type"] == "critique" else []
        lone += waiting
    return [step for step in steps if step not in lone]


def _rules(document: Document, flow: Flow) -> None:
    rules = document.setdefault("rules", {})
    for name, question in (
        ("features", tr("Least and most Features, as in 2, 3")),
        ("stories", tr("Least and most Stories in a Feature, as in 1, 5")),
        ("tasks", tr("Themes of a Story's Tasks, with commas")),
    ):
        if entries := _entries(_ask(question, ", ".join(map(str, rules.pop(name, None) or ())))):
            rules[name] = [int(e) if e.isdecimal() and name != "tasks" else e for e in entries]


def _choose(question: str, choices: Sequence[str]) -> str:
    while (answer := _ask(f"{question} ({', '.join(choices)})")) not in choices:
        _say(tr("Type one of those."))
    return answer


def _ask(question: str, current: str = "") -> str:
    shown = f"{question} [{shorten(current, 40)}]" if current else question
    answer = str(typer.prompt(printable(shown), default="", show_default=False, err=True)).strip()
    return "" if answer == "-" else answer or current


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _text(document: Document) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False)


def _say(text: str) -> None:
    typer.echo(printable(text), err=True)
