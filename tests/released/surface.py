"""Describes what the program offers to scripts, by asking it as a script would."""

import inspect
import re
from importlib import import_module

from pydantic import BaseModel

from tests.released.homes import V1, agent_of
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad

JSON_COMMANDS = (
    "requirements spec.md --json",
    "run spec.md --estimate --json",
    "plan spec.md -o plan.json --estimate --json",
    "run spec.md --dry-run --json",
    "plan spec.md -o plan.json --json",
    "apply plan.json --json",
    "run spec.md --json",
    "export --format json",
    "undo --yes --json",
    "run spec.md --name Another --max-requests 0 --json",
)
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def flags_of(program, command):
    """Each flag in the command's help, and whether it takes a value."""
    shown = program(*command.split(), "--help")
    assert shown.status == 0, shown.err
    lines = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( \S)?", shown.out, re.MULTILINE)
    return {flag: bool(value) for names, value in lines for flag in names.split(", ")}


def json_shapes(program):
    """For each command, the place and type of every value that it prints. Every list gets an entry."""
    program.write("spec.md", (V1 / "surface" / "spec.md").read_text(encoding="utf-8"))
    with GeminiStandIn(Squad(thorough)) as model:
        settings = model.env() | {"LLM_INPUT_PRICE": "1", "LLM_OUTPUT_PRICE": "2"}
        return {
            command: sorted(set(_places(program(*command.split(), **settings).json)))
            for command in JSON_COMMANDS
        }


def _places(value, path=""):
    yield f"{path}: {_JSON_TYPES.get(type(value), 'null')}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _places(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _places(inner, f"{path}[]")


def thorough(brief, reply, attempt):
    """A Squad's `change` that uses every field, and sets aside a passage that only gives thanks."""
    if brief.stage == "features":
        thanks = [each.id for each in brief.requirements if "Thanks" in each.text]
        for item in reply["items"]:
            item["requirement_ids"] = [id_ for id_ in item["requirement_ids"] if id_ not in thanks]
        items = [item for item in reply["items"] if item["requirement_ids"]]
        return {
            "items": items,
            "set_aside": [{"id": id_, "reason": "It only gives thanks."} for id_ in thanks],
        }
    for story in reply["items"] if brief.stage == "stories" else ():
        if "RF02" in story["requirement_ids"]:
            story["depends_on"] = ["RF01"]
            story["contract"] = 'POST /parcels\nRequest: {"note": "<b>a & b</b>"}\n201: {"id": 1}'
            story["assumptions"] = ["A code has digits only."]
            story["questions"] = ["Who resets a code?"]
    return reply


def mcp_inputs(program):
    with agent_of(program) as ask:
        return {tool.name: _without_prose(tool.input_schema) for tool in ask("list_tools").tools}


def _without_prose(schema):
    if isinstance(schema, list):
        return [_without_prose(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    # A parameter may itself be called title or description, and then its value is a schema.
    prose = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    return {key: _without_prose(value) for key, value in schema.items() if key not in prose}


def named(name):
    """The object for a name such as `config:Settings.load`. A model's field stands for itself."""
    module, _, path = name.partition(":")
    found = import_module(module)
    for part in path.split("."):
        found = getattr(found, "model_fields", {}).get(part) or getattr(found, part)
    return found


def parameters_of(value):
    """As in a signature: `*` before a name that needs its keyword, and `=` after one that may be left out."""
    plain_class = inspect.isclass(value) and not issubclass(value, BaseException | BaseModel)
    if not (plain_class or inspect.isfunction(value) or inspect.ismethod(value)):
        return None
    return [
        f"{'*' * (each.kind is each.KEYWORD_ONLY)}{each.name}{'=' * (each.default is not each.empty)}"
        for each in inspect.signature(value).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
