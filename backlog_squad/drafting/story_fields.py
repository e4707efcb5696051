"""The model fills fields, and code writes the Gherkin and the contract, so that neither can be malformed."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from backlog_squad.core.language import DIALECTS, dialect_name, gherkin_words
from backlog_squad.drafting.arguments import as_entries, as_ids, as_text

_CITATION = re.compile(r"^\[[^\[\]]*\]\s*")
_LIST_MARK = re.compile(r"\[0?\]$")
_DEEPEST_NAME = 6


def with_text_forms(item: Any, language: str) -> Any:
    """The item with `criteria` and `contract` as text. One that came as text is left as it is."""
    if not isinstance(item, dict):
        return item
    item, entries = dict(item), as_entries(item.get("criteria"))
    if entries and all(isinstance(entry, dict) for entry in entries):
        own = as_ids(item.get("requirement_ids", []))
        only = own if len(own) == 1 else ()
        if all("text" in entry for entry in entries):
            item["criteria"] = "\n".join(f"- {_titled(entry, 'text', only)}" for entry in entries)
        else:
            item["criteria"] = "\n\n".join("\n".join(_scenario(entry, only, language)) for entry in entries)
    if item.keys() & {"operations", "events"} and not item.get("contract"):
        operations = ("\n".join(_operation(each)) for each in _objects(item.get("operations")))
        item["contract"] = "\n\n".join([*operations, *map(_event, _objects(item.get("events")))])
    return item


def _scenario(fields: dict[str, Any], only_requirement: tuple[str, ...], language: str) -> Iterator[str]:
    words, dialect = gherkin_words(language), DIALECTS[dialect_name(language)]
    if _line(fields.get("failure", "")).lower() == "true":
        yield "@failure"
    yield f"{words['scenario']}: {_titled(fields, 'title', only_requirement)}"
    for part in ("given", "when", "then"):
        for number, step in enumerate(filter(None, map(_line, as_entries(fields.get(part))))):
            # Models often write the keyword too. Only the usual one is dropped: "Dados" also means "data".
            step = step[len(_opening(step, [f"{words[part]} ", *dialect["and"]])) :]
            if not number and (keyword := _opening(step, dialect[part])):
                yield f"  {keyword}{step[len(keyword) :]}"
            else:
                yield f"  {words['and' if number else part]} {step}"


def _opening(step: str, keywords: list[str]) -> str:
    return max(
        (word for word in keywords if step.casefold().startswith(word.casefold())), key=len, default=""
    )


def _titled(fields: dict[str, Any], name: str, only_requirement: tuple[str, ...]) -> str:
    ids, text = as_ids(fields.get("requirement_ids", [])) or only_requirement, _line(fields.get(name, ""))
    citation = f"[{', '.join(ids)}]"
    repeated = (found := _CITATION.match(text)) and any(id_ in found[0] for id_ in ids)
    return f"{citation} {_CITATION.sub('', text) if repeated else text}" if ids else text


def _operation(fields: dict[str, Any]) -> Iterator[str]:
    path = _line(fields.get("path", "")).rpartition(" ")[2]
    method, request = _line(fields.get("method", "")).upper(), _body(fields.get("request"))
    if method == "GET" and request and isinstance(request, dict):
        query = urlencode({name: _line(value) for name, value in request.items()}, safe=":,")
        path, request = f"{path}{'&' if '?' in path else '?'}{query}", None
    yield f"{method} /{path.removeprefix('/')}"
    if request:
        yield f"Request: {_json(request)}"
    for response in _objects(fields.get("responses")):
        body = _body(response.get("body"))
        yield f"{_line(response.get('status', ''))}: {_json(body) if body else ''}".rstrip()


def _event(fields: dict[str, Any]) -> str:
    type_ = _line(fields.get("type", ""))
    source = "/" + (type_.partition(".")[0] if "." in type_ else "app")
    return _json(
        {"specversion": "1.0", "id": "1", "source": source, "type": type_, "data": _body(fields.get("data"))}
    )


def _body(value: Any) -> Any:
    """From lines such as "amount: 12.5", "customer.id: c-1" and "items[].id: 7", or from JSON itself."""
    body: dict[str, Any] = {}
    for entry in as_entries(value):
        if isinstance(whole := entry if isinstance(entry, dict) else _value(as_text(entry)), dict):
            body |= whole
            continue
        name, _, example = as_text(entry).partition(":")
        *outer, inner = name.strip(" \"'").split(".", _DEEPEST_NAME)
        holder = body
        for part in outer:
            if not isinstance(holder.get(part), dict):
                holder[part] = {}
            holder = holder[part]
        holder[inner] = _value(example.strip())
    return _with_lists(body)


def _with_lists(body: dict[str, Any], depth: int = _DEEPEST_NAME) -> Any:
    fields = {}
    for name, value in body.items():
        value = _with_lists(value, depth - 1) if depth and isinstance(value, dict) else value
        bare = _LIST_MARK.sub("", name)
        fields[bare] = value if bare == name or isinstance(value, list) else [value]
    return fields.get("", fields)


def _value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


def _objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in as_entries(value) if isinstance(entry, dict)]


def _line(value: Any) -> str:
    return " ".join(as_text(value).split())


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
