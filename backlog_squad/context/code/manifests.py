"""The libraries that a repository's manifests declare. Names only: a version or an address is never kept."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from backlog_squad.context.code import paths

_NAME = re.compile(r"@?[A-Za-z][\w.-]{0,60}(?:/[\w.-]{1,60})?")
_Declared = Iterator[tuple[str, bool]]


@dataclass(frozen=True)
class Dependency:
    language: str
    name: str
    for_development: bool


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(paths.name(path)))


def dependencies_in(path: str, text: str) -> list[Dependency]:
    """A manifest that cannot be parsed declares nothing: it may be a template, or halfway through an edit."""
    language, read = next(how for pattern, how in _READERS.items() if re.fullmatch(pattern, paths.name(path)))
    all_for_development = bool(re.search("dev|test", paths.name(path), re.IGNORECASE))
    try:
        return [
            Dependency(language, name, for_development or all_for_development)
            for name, for_development in read(text)
            if _NAME.fullmatch(name)
        ]
    except (ValueError, TypeError, AttributeError, RecursionError):
        return []


def _go(text: str) -> _Declared:
    for module in re.findall(r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) v\S+[ \t]*$", text):
        yield re.sub(r"[/.]v\d+$", "", module).rpartition("/")[2], False


def _json(text: str) -> _Declared:
    manifest = json.loads(text)
    for key in ("dependencies", "require", "devDependencies", "require-dev"):
        yield from ((name, "dev" in key) for name in manifest.get(key, ()) if not re.match("php$|ext-", name))


def _dotnet(text: str) -> _Declared:
    if re.search(r"Microsoft\.NET\.Sdk\.Web", text):
        yield "AspNetCore", False
    yield from (
        (name, False) for name in re.findall(r'<(?:PackageReference Include|package id)="([^"]+)"', text)
    )


def _requirements(text: str) -> _Declared:
    yield from ((name, False) for name in re.findall(r"(?m)^([A-Za-z][\w.-]*+)(?![:+/])", text))


def _toml(text: str) -> _Declared:
    """pyproject.toml, Pipfile and Cargo.toml keep them in tables and lists of the same few names."""

    def within(table: dict[str, Any], place: str) -> _Declared:
        for key, value in table.items():
            where = f"{place}.{key}"
            named = key.endswith("dependencies") or where in (".packages", ".dev-packages")
            grouped = place.endswith(("optional-dependencies", "dependency-groups"))
            if (named or grouped) and key != "optional-dependencies":
                lines = "\n".join(each for each in value if isinstance(each, str) and each != "python")
                yield from (
                    (name, grouped or bool(re.search("dev|group", where))) for name, _ in _requirements(lines)
                )
            elif isinstance(value, dict):
                yield from within(value, where)

    return within(tomllib.loads(text), "")


def _maven(text: str) -> _Declared:
    for block in text.split("<dependency>")[1:]:
        declared = block.partition("</dependency>")[0]
        if name := re.search(r"<artifactId>([^<]+)", declared):
            yield name[1], "<scope>test" in declared


def _gradle(text: str) -> _Declared:
    for scope, name in re.findall(r"""(?m)^[ \t]*+(\w++)[ (]++["'][\w.-]++:([\w.-]++)""", text):
        yield name, "test" in scope.lower()


def _gems(text: str) -> _Declared:
    for indent, name in re.findall(r"""(?m)^([ \t]*+)gem ["']([\w-]+)""", text):
        yield name, bool(indent)


def _pubspec(text: str) -> _Declared:
    for development, block in re.findall(r"(?m)^(dev_)?dependencies:((?:\n(?:[ #].*)?$)*+)", text):
        yield from ((name, bool(development)) for name in re.findall(r"(?m)^  (\w+):", block))


def _mix(text: str) -> _Declared:
    yield from ((name, "only:" in rest) for name, rest in re.findall(r'\{:(\w+), "(.*)', text))


_READERS: dict[str, tuple[str, Callable[[str], _Declared]]] = {
    r"go\.mod": ("Go", _go),
    r"package\.json": ("JavaScript", _json),
    r"composer\.json": ("PHP", _json),
    r".*\.csproj|packages\.config": ("C#", _dotnet),
    r"requirements.*\.txt": ("Python", _requirements),
    r"pyproject\.toml|Pipfile": ("Python", _toml),
    r"Cargo\.toml": ("Rust", _toml),
    r"pom\.xml": ("Java", _maven),
    r"build\.gradle(?:\.kts)?": ("Java", _gradle),
    r"Gemfile": ("Ruby", _gems),
    r"pubspec\.yaml": ("Dart", _pubspec),
    r"mix\.exs": ("Elixir", _mix),
}
_MANIFEST = re.compile("|".join(_READERS))
