"""Contracts are well formed, agree with their scenarios, and do not contradict each other."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from backlog_squad.backlog.finding import Finding
from backlog_squad.backlog.item import Item
from backlog_squad.checks.contracts import METHODS, Contract, json_type, read_contracts, statuses_by_operation
from backlog_squad.checks.scenarios import Criteria
from backlog_squad.checks.vocabulary import word_set
from backlog_squad.core.messages import tr
from backlog_squad.core.text import shorten

_CALL = re.compile(rf"\b({'|'.join(METHODS)})\b[^/\n]{{0,30}}(/[\w/{{}}<>-]*)")
# Models write {"amount": "decimal"} as readily as {"amount": 10.5}; the first gives no JSON type.
_TYPE_NAMES = word_set("string number integer int long decimal float double boolean bool object array ...")


def check_interfaces(stories: list[Item], criteria: Mapping[str, Criteria]) -> Iterator[Finding]:
    sound: list[tuple[Item, Contract]] = []
    for story, contract in zip(stories, read_contracts(story.contract for story in stories), strict=True):
        if contract.problems:
            message = tr("The contract is malformed: {problems}.", problems="; ".join(contract.problems[:3]))
            yield Finding(kind="error", code="bad_contract", message=message, keys=(story.key,))
        else:
            sound.append((story, contract))
    yield from _unlisted_statuses(sound, criteria)
    # The first definition stands, so those that can no longer be edited go first.
    yield from _clashing_fields(sorted(sound, key=lambda pair: pair[0].editable))


def _unlisted_statuses(
    contracts: list[tuple[Item, Contract]], criteria: Mapping[str, Criteria]
) -> Iterator[Finding]:
    listed = statuses_by_operation(contract for _, contract in contracts)
    for story, contract in contracts:
        allowed = {status for op in contract.operations for status in listed[op.method, op.route]}
        unlisted = {
            status: scenario.title
            for scenario in (criteria[story.key].scenarios if allowed else ())
            if not _calls_elsewhere(scenario.steps, contract)
            for status in sorted(scenario.statuses - allowed)
        }
        if unlisted:
            cases = ", ".join(f'{status} ("{shorten(title, 60)}")' for status, title in unlisted.items())
            yield Finding(
                kind="error",
                code="status_not_in_contract",
                message=tr(
                    "The criteria expect status {cases}, but the contract has no such response.", cases=cases
                ),
                keys=(story.key,),
            )


def _calls_elsewhere(steps: str, contract: Contract) -> bool:
    """A scenario may check its result through an operation that another Story defines."""
    own = {(operation.method, operation.path.count("/")) for operation in contract.operations}
    return any((method, path.rstrip("/").count("/")) not in own for method, path in _CALL.findall(steps))


def _bodies(contract: Contract) -> Iterator[tuple[tuple[str, ...], str, Any]]:
    """Each JSON body, with what identifies it across Stories and what to call it."""
    for operation in contract.operations:
        identity = (operation.method, operation.route)
        yield (*identity, "request"), tr("the request of {name}", name=operation.name), operation.request
        for response in operation.responses:
            name = tr("the {status} response of {name}", status=response.status, name=operation.name)
            yield (*identity, str(response.status)), name, response.body
    for event in contract.events:
        yield (event["type"],), tr("the data of event {type}", type=event["type"]), event.get("data")


def _field_types(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if value is None or (isinstance(value, str) and value.lower() in _TYPE_NAMES):
        return
    yield path, json_type(value)
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _field_types(child, f"{path}.{name}".removeprefix("."))
    elif isinstance(value, list) and value:
        yield from _field_types(value[0], f"{path}[]")


def _clashing_fields(contracts: list[tuple[Item, Contract]]) -> Iterator[Finding]:
    """Stories may each add fields and responses to an operation, but not give a field two types."""
    defined: dict[tuple[str, ...], tuple[str, Item]] = {}
    for story, contract in contracts:
        for identity, name, body in _bodies(contract):
            for path, kind in _field_types(body):
                first_kind, first = defined.setdefault((*identity, path), (kind, story))
                if kind != first_kind and first is not story:
                    subject = tr("`{path}` in {name}", path=path, name=name) if path else name
                    yield Finding(
                        kind="error",
                        code="contract_clash",
                        message=tr(
                            'The contract makes {subject} a JSON {kind}, but Story {key} ("{title}") '
                            "makes it a JSON {first_kind}.",
                            subject=subject,
                            kind=kind,
                            key=first.key,
                            title=first.title,
                            first_kind=first_kind,
                        ),
                        keys=(story.key, first.key),
                    )
                    break
