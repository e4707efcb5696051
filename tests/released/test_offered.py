"""All that commit 50f0ef6 offered to scripts is still offered. Additions are free."""

import pytest
from pydantic import SecretStr

from config import Settings
from tests.released import surface
from tests.released.homes import lacking, recorded

FLAGS, SETTINGS, PYTHON = (recorded(f"surface/{name}.json") for name in ("flags", "settings", "python"))


def test_every_command_has_its_flags(program):
    assert lacking(FLAGS, {command: surface.flags_of(program, command) for command in FLAGS}) == []


def test_json_has_its_keys_with_their_types(program):
    today = surface.json_shapes(program)
    released = recorded("surface/json.json")
    gone = {command: sorted(set(places) - set(today[command])) for command, places in released.items()}
    assert {command: places for command, places in gone.items() if places} == {}


def test_settings_keep_their_defaults():
    assert lacking(SETTINGS["defaults"], Settings().model_dump(mode="json", by_alias=True)) == []


@pytest.mark.parametrize("source", ["the environment", ".env"])
def test_every_setting_is_read(program, source):
    given = dict.fromkeys([*SETTINGS["defaults"], *SETTINGS["providers"]], "7")
    given |= {
        "LOG_LEVEL": "ERROR",
        "BACKLOG_SQUAD_AUDIT_LEVEL": "ERROR",
        "BACKLOG_SQUAD_AUDIT_MAX_BYTES": "7000",
    }
    program.settings = {} if source == ".env" else given
    if source == ".env":
        program.write(".env", "".join(f"{name}={text}\n" for name, text in given.items()))
    with program.entered():
        settings = Settings.load()
    read = settings.providers | settings.model_dump(by_alias=True)
    plain = {
        name: value.get_secret_value() if isinstance(value, SecretStr) else value
        for name, value in read.items()
    }
    assert lacking(given, {name: str(value).removesuffix(".0") for name, value in plain.items()}) == []


def test_mcp_tools_take_what_they_took(program):
    today, problems = surface.mcp_inputs(program), []
    for tool, released in recorded("surface/mcp.json").items():
        assert tool in today
        problems += narrowed(released, today[tool], tool)
    assert problems == []


def narrowed(released, today, path):
    """Why today's schema could refuse, or read otherwise, a call that the released one took."""
    problems = [
        f"{path} now needs {name}" for name in {*today.get("required", ())} - {*released.get("required", ())}
    ]
    problems += [
        f"{path} has a new {key}"
        for key in today.keys() - released.keys() - {"default", "$defs", "properties", "required"}
    ]
    for key, was in released.items():
        now = today.get(key)
        if key in ("properties", "$defs"):
            for name, schema in was.items():
                kept = name in (now or {})
                problems += (
                    narrowed(schema, now[name], f"{path}.{name}") if kept else [f"{path}.{name} is gone"]
                )
        elif key == "anyOf":
            kept = all(any(not narrowed(old, new, path) for new in now or ()) for old in was)
            problems += [] if kept else [f"{path} took {was} and takes {now}"]
        elif key != "required" and not _as_wide(key, was, now):
            problems.append(f"{path}: {key} was {was} and is {now}")
    return problems


def _as_wide(key, was, now):
    if key == "enum":
        return now is None or set(was) <= set(now)
    if key.startswith(("max", "min")):
        return now is None or (now >= was if key.startswith("max") else now <= was)
    return now == was


@pytest.mark.parametrize("name", PYTHON)
def test_a_public_name_is_there_and_takes_the_calls_that_it_took(name):
    released, today = PYTHON[name], surface.parameters_of(surface.named(name))
    if released is None:
        return
    was, now = ({each.strip("*="): each for each in parameters} for parameters in (released, today))
    positional = [each.strip("=") for each in released if not each.startswith("*")]
    assert [each.strip("=") for each in today[: len(positional)]] == positional
    assert was.keys() <= now.keys()
    required = [key for key, each in now.items() if not each.endswith("=")]
    assert [key for key in required if was.get(key, "=").endswith("=")] == []
