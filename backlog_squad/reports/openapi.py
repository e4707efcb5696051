"""The Stories' contracts as one OpenAPI 3.1 document, with schemas worked out from their examples."""

import re
from collections import defaultdict
from http import HTTPStatus
from typing import Any

from backlog_squad.backlog.item import Item
from backlog_squad.checks.contracts import PARAMETER, Operation, Response, json_type, read_contracts
from backlog_squad.reports.view import View

Json = dict[str, Any]

_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def openapi_document(view: View) -> Json:
    """Stories that describe the same operation add up. Events become webhooks."""
    paths: dict[str, str] = {}
    operations: dict[tuple[str, str], list[tuple[Item, Operation]]] = defaultdict(list)
    events: dict[str, list[tuple[Item, Json]]] = defaultdict(list)
    malformed = []
    contracts = read_contracts(story.contract for story in view.stories)
    for story, contract in zip(view.stories, contracts, strict=True):
        if contract.problems:
            malformed.append(story.key)
            continue
        for operation in contract.operations:
            # OpenAPI forbids two paths that differ only in the names of their parameters.
            path = paths.setdefault(operation.route, operation.path)
            operations[path, operation.method.lower()].append((story, operation))
        for event in contract.events:
            events[event["type"]].append((story, event))

    info = {"title": view.backlog.name, "version": view.result.run}
    if malformed:
        info["description"] = f"{view.labels['contracts_left_out']} {', '.join(malformed)}"
    document: Json = {"openapi": "3.1.0", "info": info, "paths": {path: {} for path in paths.values()}}
    for (path, method), uses in operations.items():
        stories, described = zip(*uses, strict=True)
        document["paths"][path][method] = _origin(list(stories), view) | _operation(path, list(described))
    if events:
        document["webhooks"] = {name: {"post": _webhook(uses, view)} for name, uses in events.items()}
    return document


def _origin(stories: list[Item], view: View) -> Json:
    parent = view.items.get(stories[0].parent_key or "")
    return {
        "summary": view.title(stories[0]),
        "tags": [view.title(parent)] if parent else [],
        "x-stories": list(dict.fromkeys(story.key for story in stories)),
        "x-requirements": list(dict.fromkeys(id_ for story in stories for id_ in story.requirement_ids)),
    }


def _operation(path: str, described: list[Operation]) -> Json:
    places = [(name, "path") for name in PARAMETER.findall(path)]
    places += [(name, "query") for operation in described for name in operation.query]
    by_status: dict[int, list[Response]] = defaultdict(list)
    for operation in described:
        for response in operation.responses:
            by_status[response.status].append(response)

    found: Json = {}
    if places:
        found["parameters"] = [
            {"name": name, "in": place, "required": place == "path", "schema": {"type": "string"}}
            for name, place in dict.fromkeys(places)
        ]
    if request := _content([operation.request for operation in described]):
        found["requestBody"] = request
    if by_status:
        found["responses"] = {str(status): _response(by_status[status]) for status in sorted(by_status)}
    return found


def _response(responses: list[Response]) -> Json:
    reasons = "; ".join(dict.fromkeys(response.reason for response in responses if response.reason))
    status = responses[0].status
    description = reasons or _PHRASES.get(status, str(status))
    return {"description": description} | _content([response.body for response in responses])


def _webhook(uses: list[tuple[Item, Json]], view: View) -> Json:
    return _origin([story for story, _ in uses], view) | {
        "requestBody": _content([event for _, event in uses], "application/cloudevents+json"),
        "responses": {"2XX": {"description": "Received"}},
    }


def _content(bodies: list[Any], media_type: str = "application/json") -> Json:
    examples = [_without_references(body) for body in bodies if body is not None]
    return (
        {"content": {media_type: {"schema": _schema(examples), "example": examples[0]}}} if examples else {}
    )


def _without_references(value: Any) -> Any:
    """Tools follow a `$ref` wherever it stands, even out to a URL that a model made up."""
    if isinstance(value, dict):
        return {
            re.sub(r"^\$(?=ref$|dynamicRef$|id$|schema$)", "", name): _without_references(child)
            for name, child in value.items()
        }
    return list(map(_without_references, value)) if isinstance(value, list) else value


def _schema(examples: list[Any]) -> Json:
    """The narrowest schema of types that all of these fit. Examples cannot tell what is required."""
    types = sorted({json_type(example) for example in examples})
    if types in ([], ["null"]):
        return {}
    schema: Json = {"type": types if types[1:] else types[0]}
    fields: dict[str, list[Any]] = defaultdict(list)
    for example in examples:
        for name, value in example.items() if isinstance(example, dict) else ():
            fields[name].append(value)
    if fields:
        schema["properties"] = {name: _schema(values) for name, values in fields.items()}
    if "array" in types:
        schema["items"] = _schema(
            [each for example in examples if isinstance(example, list) for each in example]
        )
    return schema
