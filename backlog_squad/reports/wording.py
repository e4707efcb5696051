"""The reports' own words and numbers, in a backlog's language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from backlog_squad.core.messages import in_language, supported


@cache
def labels_in(language: str) -> dict[str, Any]:
    def translated(label: Any) -> Any:
        if isinstance(label, dict):
            return {name: translated(each) for name, each in label.items()}
        return in_language(supported(language) or "en", "report", label)

    source = (files("backlog_squad.reports") / "labels.toml").read_text(encoding="utf-8")
    return dict(translated(tomllib.loads(source)))


def number_in(language: str, value: float, places: int | None = None) -> str:
    say = labels_in(language)
    text = f"{value:,.2f}".rstrip("0").rstrip(".") if places is None else f"{value:,.{places}f}"
    return text.translate({ord(","): say["thousands"], ord("."): say["decimal"]})
