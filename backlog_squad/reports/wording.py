"""The reports' own words and numbers, in a backlog's language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LANGUAGES = ("en", "pt", "es")


@cache
def labels_in(language: str) -> dict[str, Any]:
    code = language.partition("-")[0].lower()
    source = files("backlog_squad.reports") / "labels" / f"{code if code in _LANGUAGES else 'en'}.toml"
    return tomllib.loads(source.read_text(encoding="utf-8"))


def number_in(language: str, value: float, places: int | None = None) -> str:
    say = labels_in(language)
    text = f"{value:,.2f}".rstrip("0").rstrip(".") if places is None else f"{value:,.{places}f}"
    return text.translate({ord(","): say["thousands"], ord("."): say["decimal"]})
