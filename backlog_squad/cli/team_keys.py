"""The keys of a [[backlog]]. They are worked out from the flags, so a new flag needs no second list."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer.models import ParameterInfo

from backlog_squad.cli.flag_groups import flags_in
from backlog_squad.cli.team_file import Entry, nearest
from backlog_squad.cli.team_paths import flow_of, path_in
from backlog_squad.core.messages import tr, translatable
from backlog_squad.core.text import shorten

FOR_ONE_COMMAND = frozenset({"estimate", "review", "local", "as_json", "max_requests", "check"})
"""The flags that say neither what nor where."""

_ROLES = ("requirement", "context", "ignore")
_TAKES = {
    str: translatable("text in quotes"),
    int: translatable("a whole number"),
    float: translatable("a number"),
    bool: translatable("true or false"),
}


@dataclass(frozen=True)
class Key:
    flag: str
    """The field that declares it."""
    type: Any
    """Of one value."""
    shape: Literal["one", "list", "table"]
    info: ParameterInfo

    @property
    def name(self) -> str:
        return "specs" if self.flag == "spec" else self.flag.replace("_", "-")


def keys_of(flags: type) -> dict[str, Key]:
    keys = []
    for flag in flags_in(flags):
        if flag.name not in FOR_ONE_COMMAND:
            declared, info = get_args(flag.annotation)
            kind = get_args(declared)[0] if type(None) in get_args(declared) else declared
            if get_origin(kind) is list:
                pairs = "=" in (info.metavar or "")
                keys.append(Key(flag.name, get_args(kind)[0], "table" if pairs else "list", info))
            else:
                keys.append(Key(flag.name, kind, "one", info))
    return {key.name: key for key in keys}


def check_keys(entry: Entry, keys: dict[str, Key]) -> None:
    for name in entry.keys:
        if name.replace("-", "_").replace("json", "as_json") in FOR_ONE_COMMAND:
            raise entry.mistake(
                name, tr("this is for one command, and not for the team. Pass --{name}.", name=name)
            )
        if name not in keys:
            raise entry.mistake(name, tr("there is no such key. {nearest}", nearest=nearest(name, keys)))


def flag_value(entry: Entry, key: Key) -> Any:
    """What the flag would hold if it had been typed."""
    value = entry.keys[key.name]
    if key.shape == "table":
        return _pairs(entry, key, value)
    if key.shape == "list":
        return [_one(entry, key, each) for each in (value if isinstance(value, list) else [value])]
    return flow_of(entry) if key.name == "flow" else _one(entry, key, value)


def _one(entry: Entry, key: Key, value: Any) -> Any:
    from backlog_squad.runs.reading import is_url

    if get_origin(key.type) is Literal:
        return _chosen(entry, key.name, value, get_args(key.type))
    kind = str if key.type is Path else key.type
    if type(value) not in ((int, float) if kind is float else (kind,)):
        raise entry.mistake(
            key.name,
            tr("it takes {takes}, not {value}.", takes=tr(_TAKES[kind]), value=shorten(repr(value), 60)),
        )
    least, most = key.info.min, key.info.max
    if least is not None and most is not None and not least <= value <= most:
        raise entry.mistake(
            key.name,
            tr("it takes a number from {least} to {most}, not {value}.", least=least, most=most, value=value),
        )
    if key.name == "specs":
        # The board reads a URL, and refuses any that is not in the configured organization.
        return value if is_url(value) else str(path_in(entry, key.name, value))
    return path_in(entry, key.name, value) if key.type is Path else value


def _pairs(entry: Entry, key: Key, table: Any) -> list[str]:
    if not isinstance(table, dict):
        left, _, right = str(key.info.metavar).partition("=")
        raise entry.mistake(
            key.name,
            tr(
                'it takes a table, as in {name} = {{ "{left}" = "{right}" }}.',
                name=key.name,
                left=left,
                right=right,
            ),
        )
    pairs = []
    for name, value in table.items():
        place = f'{key.name}."{name}"'
        if isinstance(value, dict):
            raise entry.mistake(place, tr("put a name that has a dot in quotes."))
        if type(value) not in _TAKES:
            raise entry.mistake(place, tr("it takes {takes}.", takes=tr(_TAKES[str])))
        pairs.append(f"{name}={_chosen(entry, place, value, _ROLES) if key.name == 'role' else value}")
    return pairs


def _chosen(entry: Entry, key: str, value: Any, choices: tuple[str, ...]) -> str:
    if (typed := str(value).lower()) not in choices:
        raise entry.mistake(
            key,
            tr(
                'it cannot be "{value}". {nearest}',
                value=shorten(str(value), 60),
                nearest=nearest(typed, choices),
            ),
        )
    return typed
