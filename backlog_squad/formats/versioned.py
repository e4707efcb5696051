"""Reading the versioned JSON that we store: records and plan files."""

import json
from collections import Counter
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from backlog_squad.core.messages import tr

Model = TypeVar("Model", bound=BaseModel)


class FormatError(ValueError):
    """The message completes "FILE ...", and the caller adds which file it was."""


def load_versioned(model: type[Model], text: str | bytes, newest: int) -> Model:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise FormatError(tr("is not valid JSON: {error}", error=error)) from error
    version = data.get("version") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise FormatError(tr('has no "version" number, so it is not a file of this kind'))
    if version > newest:
        raise FormatError(
            tr(
                "has format version {version}, from a newer backlog-squad. Upgrade backlog-squad",
                version=version,
            )
        )
    try:
        # Unlike `json`, this parser refuses half of a surrogate pair, which could never be saved again.
        return model.model_validate_json(text)
    except ValidationError as error:
        raise FormatError(tr("is not valid: {explain}", explain=explain(error))) from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise a line that a person adds would silently lose to the one further down."""
    found = dict(pairs)
    if len(found) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        where = tr("the item {key!r:.40}", key=found["key"]) if "key" in found else tr("one object")
        raise ValueError(tr("{name!r:.40} is given more than once in {where}", name=name, where=where))
    return found


def explain(error: ValidationError, limit: int = 8) -> str:
    """Where and what, without the input itself, which may be a secret."""
    return "; ".join(
        ": ".join(
            filter(None, [".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")])
        )
        for problem in error.errors()[:limit]
    )
