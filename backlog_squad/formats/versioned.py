"""Reading the versioned JSON that we store: records and plan files."""

import json
from collections import Counter
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from backlog_squad.core.messages import tr, translatable

Model = TypeVar("Model", bound=BaseModel)

_COMMON_PROBLEMS = {
    "missing": translatable("Field required"),
    "extra_forbidden": translatable("Extra inputs are not permitted"),
    "string_type": translatable("Input should be a valid string"),
    "int_parsing": translatable("Input should be a whole number"),
    "float_parsing": translatable("Input should be a number, with a dot before any decimals"),
    "greater_than": translatable("Input should be greater than {gt:.15g}"),
    "greater_than_equal": translatable("Input should be greater than or equal to {ge:.15g}"),
    "less_than_equal": translatable("Input should be less than or equal to {le:.15g}"),
    "literal_error": translatable("Input should be {expected}"),
}
"""By pydantic's code for each."""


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
        raise FormatError(tr("is not valid: {explain}", explain=explain(error, translated=True))) from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Otherwise a line that a person adds would silently lose to the one further down."""
    found = dict(pairs)
    if len(found) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        where = tr("the item {key!r:.40}", key=found["key"]) if "key" in found else tr("one object")
        raise ValueError(tr("{name!r:.40} is given more than once in {where}", name=name, where=where))
    return found


def explain(error: ValidationError, limit: int = 8, *, translated: bool = False) -> str:
    """Where and what, without the input itself, which may be a secret. A model gets it untranslated."""

    def what(problem: ErrorDetails) -> str:
        if translated and problem["type"] in _COMMON_PROBLEMS:
            return tr(_COMMON_PROBLEMS[problem["type"]], **problem.get("ctx", {}))
        return problem["msg"].removeprefix("Value error, ")

    return "; ".join(
        ": ".join(filter(None, [".".join(map(str, problem["loc"])), what(problem)]))
        for problem in error.errors()[:limit]
    )
