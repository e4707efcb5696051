"""The languages that a backlog can be written in: those that Gherkin has keywords for."""

from typing import Any, cast

from gherkin import dialect as gherkin_dialect

from backlog_squad.core.errors import UsageError
from backlog_squad.core.text import fold, shorten

# The library's type for a dialect leaves out its names.
DIALECTS = cast(dict[str, dict[str, Any]], gherkin_dialect.DIALECTS)


def language_code(typed: str) -> str:
    """From a code (pt, pt-BR) or a name (Portuguese, português)."""
    wanted = fold(typed).replace("_", "-")
    codes = {
        fold(name): code
        for code, dialect in reversed(DIALECTS.items())
        for name in (dialect["name"], dialect["native"], code)
    }
    if code := codes.get(wanted) or codes.get(wanted.partition("-")[0]):
        return str(code)
    raise UsageError(f"--language {shorten(typed, 30)!r} is not known. Give a code such as en, pt or es.")


def language_name(code: str) -> str:
    return str(DIALECTS[code]["name"])


def gherkin_words(code: str) -> dict[str, str]:
    """Gherkin lists "*" first for steps and "Example" first for scenarios, and then the usual word."""
    return {name: DIALECTS[code][name][:2][-1].strip() for name in ("scenario", "given", "when", "then")}
