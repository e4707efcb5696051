"""Lets several commands share flags that are declared once, as the fields of a dataclass."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def with_flag_groups(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """Typer sees a dataclass parameter as that class's fields. The command gets an instance."""

    @wraps(command)
    def flattened(**given: Any) -> None:
        from_values(command, given)

    flags = [flag for flag in flags_in(command) if flag.name not in without]
    flattened.__signature__ = Signature(flags)  # type: ignore[attr-defined]
    flattened.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return flattened


def flags_in(target: Any) -> Iterator[Parameter]:
    for each in signature(target).parameters.values():
        if is_dataclass(each.annotation):
            yield from flags_in(each.annotation)
        else:
            yield each.replace(kind=Parameter.KEYWORD_ONLY)


def from_values(target: Any, given: dict[str, Any]) -> Any:
    arguments = {
        name: from_values(each.annotation, given)
        if is_dataclass(each.annotation)
        else given.get(name, each.default)
        for name, each in signature(target).parameters.items()
    }
    return target(**arguments)


def values_of(group: Any) -> dict[str, Any]:
    """By flag. The reverse of `from_values`."""
    values: dict[str, Any] = {}
    for name, value in vars(group).items():
        values |= values_of(value) if is_dataclass(value) else {name: value}
    return values
