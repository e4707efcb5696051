"""Finds the flow in force, and refuses one that is invalid or that the user has not trusted."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, overload

from platformdirs import user_config_path
from pydantic import TypeAdapter

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten
from backlog_squad.formats.flow import FLOW_VERSION, SECOND_MODEL, BacklogFlow, CouncilFlow, Flow, Kind, Role
from backlog_squad.formats.versioned import FormatError, load_versioned
from backlog_squad.intake.encoding import read_small_text
from backlog_squad.store.database import unusable, write_private
from backlog_squad.wiring import Setup, model_named

BUNDLED = ("default", "reviewed", "council", "spec")
BUILT_IN: dict[Kind, str] = {"backlog": "default", "council": "council"}
FOLDER = Path(__file__).with_name("bundled")
LOCAL_FILE = Path("flow.json")
_SIZE_LIMIT = 200_000
_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(/[\w.~%+:@/-]*)?", re.ASCII)
_COMMAND = {"backlog": "`run` and `plan`", "council": "`council`"}

Found = TypeVar("Found", bound=Flow, covariant=True)


@dataclass(frozen=True)
class FoundFlow(Generic[Found]):
    flow: Found
    source: str
    """Where it came from, for people."""
    path: Path
    text: str
    risks: tuple[str, ...] = ()
    """What it would do that the user has yet to trust."""

    @property
    def name(self) -> str:
        return self.path.stem if self.path.parent == FOLDER else self.path.name


class Untrusted(UsageError):
    def __init__(self, found: FoundFlow[Flow]) -> None:
        super().__init__(
            tr(
                "{path} is not trusted, and it says: {risks}. Read it, then run `backlog-squad flow "
                "trust`. To leave it aside, pass --flow {built_in}.",
                path=found.path,
                risks="; ".join(found.risks),
                built_in=BUILT_IN[found.flow.kind],
            )
        )
        self.found = found


@overload
def find_flow(setup: Setup, choice: str | None, kind: Literal["backlog"]) -> FoundFlow[BacklogFlow]: ...
@overload
def find_flow(setup: Setup, choice: str | None, kind: Literal["council"]) -> FoundFlow[CouncilFlow]: ...
@overload
def find_flow(setup: Setup, choice: str | None, kind: Kind | None) -> FoundFlow[Flow]: ...
def find_flow(setup: Setup, choice: str | None, kind: Kind | None) -> FoundFlow[Flow]:
    """`choice` is --flow: a bundled name or a path. A flow that is returned may be run."""
    found = look_up(setup, choice, kind)
    if found.risks:
        raise Untrusted(found)
    return found


def look_up(setup: Setup, choice: str | None, kind: Kind | None) -> FoundFlow[Flow]:
    """As `find_flow`, trusted or not. With no `kind`, `choice` may be any flow; else backlog is meant."""
    if choice:
        found = read_flow(path_of(choice), tr("from --flow"))
        if kind and found.flow.kind != kind:
            raise UsageError(
                tr(
                    "{choice} is a {kind} flow, for {command}.",
                    choice=choice,
                    kind=found.flow.kind,
                    command=_COMMAND[found.flow.kind],
                )
            )
        return found
    kind = kind or "backlog"
    if setup.flow and _may_be(kind, path := path_of(setup.flow)):
        return read_flow(path, tr("from BACKLOG_SQUAD_FLOW"))
    if setup.team_flow and kind == "backlog":
        return team_flow(setup, setup.team_flow)
    try:
        if LOCAL_FILE.exists() and _may_be(kind, LOCAL_FILE):
            return local_flow(setup)
    except UsageError as error:
        # Other programs have files of that name.
        raise UsageError(
            tr("{error} To leave it aside, pass --flow {built_in}.", error=error, built_in=BUILT_IN[kind])
        ) from None
    return _users_flow(kind) or read_flow(path_of(BUILT_IN[kind]), tr("built in"))


def _users_flow(kind: Kind) -> FoundFlow[Flow] | None:
    exists = user_file().exists() and _may_be(kind, user_file())
    return read_flow(user_file(), tr("from your config folder")) if exists else None


def local_flow(setup: Setup) -> FoundFlow[Flow]:
    return _with_risks(setup, read_flow(LOCAL_FILE, tr("from the working folder")))


def team_flow(setup: Setup, path: Path) -> FoundFlow[Flow]:
    return _with_risks(setup, read_flow(path, tr("from the team file")))


def _with_risks(setup: Setup, found: FoundFlow[Flow]) -> FoundFlow[Flow]:
    """For a flow that the user did not choose. Anyone may have put it there, so it has to be trusted."""
    if _trust_file(setup, found).is_file():
        return found
    risks = [risk for name, role in found.flow.roles.items() for risk in _risks(setup, name, role)]
    # This flow replaces the user's own, which may have chosen a local model to keep the spec private.
    own = _users_flow(found.flow.kind)
    if own and any(
        role.base_url or role.model not in (None, SECOND_MODEL) for role in own.flow.roles.values()
    ):
        risks.append(tr("the models that you chose in {path} are not used", path=own.path))
    return replace(found, risks=tuple(risks))


def trust(setup: Setup, found: FoundFlow[Flow]) -> None:
    """The trust ends when the file is changed or moved."""
    try:
        write_private(_trust_file(setup, found), os.fsencode(found.path))
    except OSError as error:
        raise unusable(_trust_file(setup, found), error) from error


def user_file() -> Path:
    return user_config_path("backlog-squad", False) / "flow.json"


def path_of(choice: str) -> Path:
    if choice in BUNDLED:
        return FOLDER / f"{choice}.json"
    path = Path(os.path.expanduser(choice))  # noqa: PTH111 - Path.expanduser raises on an unknown ~user
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise UsageError(
            tr(
                "There is no flow {choice!r}. Name a file, or one of {bundled}.",
                choice=shorten(choice, 200),
                bundled=", ".join(BUNDLED),
            )
        )
    return path


def read_flow(path: Path, origin: str) -> FoundFlow[Flow]:
    text, path = read_text(path), path.absolute()
    name = tr("the bundled flow {stem}", stem=path.stem) if path.parent == FOLDER else str(path)
    return FoundFlow(parse_flow(text, str(path)), f"{name}, {origin}", path, text)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise UsageError(tr("{path} is not a file. Name the flow's JSON file.", path=path))
    too_large = tr(
        "{path} is larger than the {size_limit} kB that a flow may be.",
        path=path,
        size_limit=_SIZE_LIMIT // 1000,
    )
    return read_small_text(path, _SIZE_LIMIT, too_large).replace("\r\n", "\n")


def parse_flow(text: str, name: str) -> Flow:
    try:
        flow = _validated(text)
    except FormatError as error:
        raise UsageError(f"{name} {error}.") from None
    for role_name, role in flow.roles.items():
        if role.base_url and not _ADDRESS.fullmatch(role.base_url):
            raise UsageError(
                tr(
                    "{name}: roles.{role_name}.base_url is not a plain address. Write it as "
                    "https://HOST or http://HOST:PORT/PATH, with no password or query.",
                    name=name,
                    role_name=role_name,
                )
            )
        try:
            if role.model and role.model != SECOND_MODEL:
                model_named(role.model)
        except UsageError as error:
            raise UsageError(
                tr("{name}: roles.{role_name}.model: {error}", name=name, role_name=role_name, error=error)
            ) from None
    return flow


def flow_schema() -> dict[str, Any]:
    """What flows/flow.schema.json must hold."""
    schema = TypeAdapter(Flow).json_schema()
    for model in (BacklogFlow, CouncilFlow):
        definition = schema["$defs"][model.__name__]
        definition["required"] = ["version", "kind", *definition.get("required", ())]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "backlog-squad flow",
        **schema,
    }


def _validated(text: str) -> Flow:
    kind = _kind_in(text)
    if kind == "council":
        return load_versioned(CouncilFlow, text, FLOW_VERSION)
    flow = load_versioned(BacklogFlow, text, FLOW_VERSION)
    if not kind:
        raise FormatError(tr('needs a "kind": "backlog" or "council"'))
    return flow


def _kind_in(text: str) -> str | None:
    try:
        kind = json.loads(text)["kind"]
    except (ValueError, RecursionError, TypeError, KeyError):
        return None
    return str(kind) if kind in tuple(BUILT_IN) else None


def _may_be(kind: Kind, path: Path) -> bool:
    """A file that names no kind is not passed over, so that its mistake is reported."""
    return _kind_in(read_text(path)) in (kind, None)


def _risks(setup: Setup, name: str, role: Role) -> list[str]:
    risks = (
        [tr("{name} sends your text and your key to {base_url}", name=name, base_url=role.base_url)]
        if role.base_url
        else []
    )
    if role.model and role.model != SECOND_MODEL:
        model = model_named(role.model)
        if model not in (setup.model, setup.second_model, setup.fallback):
            risks.append(
                tr("{name} runs the {program} program", name=name, program=model.program)
                if model.program
                else tr("{name} uses {model}", name=name, model=model)
            )
    return risks


def _trust_file(setup: Setup, found: FoundFlow[Flow]) -> Path:
    identity = os.fsencode(found.path) + b"\0" + found.text.encode(errors="replace")
    return setup.home / "trusted-flows" / hashlib.sha256(identity).hexdigest()
