"""An OpenAPI or Swagger description as one passage for each operation and each schema."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from backlog_squad.context.library import Passage
from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

_DECLARATION = re.compile(r"""(?m)(?:^|[{,])\s*["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]\b""")
_METHODS = ("get", "put", "post", "patch", "delete", "head", "options")
_OPERATION = re.compile(rf": ((?:{'|'.join(_METHODS).upper()}) /\S*)$")
_LONGEST = 1200
_DEEPEST, _WIDEST = 3, 30
"""YAML aliases can make a small file stand for an endless tree, so only this much of one is visited."""


def is_openapi(text: str) -> bool:
    """A page that only quotes one, in a code fence, is not."""
    found = _DECLARATION.search(text)
    return found is not None and "```" not in text[: found.start()]


def api_passages(text: str, name: str) -> Iterator[Passage]:
    try:
        # JSON is YAML too, except that it may be indented with tabs. In a string, a tab is spelled \t.
        api = _mapping(
            yaml.load(text.replace("\t", "  ") if text.lstrip()[0] == "{" else text, yaml.BaseLoader)
        )
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(
            tr("{name} is not valid OpenAPI: {error}", name=name, error=shorten(str(error), 200))
        ) from error
    for path, methods in _mapping(api.get("paths")).items():
        for method in _METHODS:
            if operation := _mapping(_mapping(methods).get(method)):
                line = f"{method.upper()} {path}"
                yield Passage(f"{name}: {line}", shorten(f"{line}. {_operation(operation)}", _LONGEST))
    schemas = _mapping(_mapping(api.get("components")).get("schemas")) or _mapping(api.get("definitions"))
    for title, schema in schemas.items():
        about = _text(_mapping(schema).get("description"))
        yield Passage(f"{name}: {title}", shorten(f"{title} = {_shape(schema)} {about}", _LONGEST))


def list_of_operations(passages: Iterable[Passage], characters: int) -> list[Passage]:
    """One passage with the methods and paths among these, or none if there is no operation."""
    lines = "; ".join(found[1] for passage in passages if (found := _OPERATION.search(passage.source)))
    return [Passage("All the operations of the API", shorten(lines, characters))] if lines else []


def _operation(operation: dict[str, Any]) -> str:
    parts = [_text(operation.get(key)) for key in ("operationId", "summary", "description")]
    if parameters := [
        _text(_mapping(p).get("name")) or _shape(p) for p in _entries(operation.get("parameters"))
    ]:
        parts.append(f"Parameters: {', '.join(parameters)}.")
    if body := operation.get("requestBody"):
        parts.append(f"Request: {_body(body)}")
    for status, response in list(_mapping(operation.get("responses")).items())[:_WIDEST]:
        parts.append(f"{status}: {_text(_mapping(response).get('description'))} {_body(response)}")
    return " ".join(filter(None, parts))


def _body(holder: Any) -> str:
    content = next(iter(_mapping(_mapping(holder).get("content")).values()), holder)
    return _shape(_mapping(content).get("schema", content))


def _shape(schema: Any, depth: int = 0) -> str:
    schema = _mapping(schema)
    if reference := _text(schema.get("$ref")):
        return reference.rpartition("/")[2]
    if choices := _entries(schema.get("enum")):
        return "|".join(map(_text, choices))
    if depth < _DEEPEST:
        if properties := list(_mapping(schema.get("properties")).items())[:_WIDEST]:
            return "{" + ", ".join(f"{name}: {_shape(inner, depth + 1)}" for name, inner in properties) + "}"
        if "items" in schema:
            return f"[{_shape(schema['items'], depth + 1)}]"
        for key, sign in (("allOf", " & "), ("oneOf", " | "), ("anyOf", " | ")):
            if key in schema:
                return sign.join(_shape(inner, depth + 1) for inner in _entries(schema[key]))
    return _text(schema.get("format") or schema.get("type"))


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _entries(value: Any) -> list[Any]:
    return value[:_WIDEST] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return value[:300] if isinstance(value, str) else ""
