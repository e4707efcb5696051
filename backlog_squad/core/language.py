"""The languages that a backlog can be written in: those that Gherkin has keywords for."""

from typing import Any, cast

from gherkin import dialect as gherkin_dialect

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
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
    raise UsageError(
        tr("--language {typed!r} is not known. Give a code such as en, pt or es.", typed=shorten(typed, 30))
    )


def language_name(code: str) -> str:
    return str(DIALECTS[code]["name"])


def dialect_name(language: str) -> str:
    """The Gherkin dialect for a language code: pt for pt-BR, and English where Gherkin has none."""
    return next((name for name in (language, language.partition("-")[0].lower()) if name in DIALECTS), "en")


def gherkin_words(language: str) -> dict[str, str]:
    """The usual spelling of each keyword."""
    dialect = DIALECTS[dialect_name(language)]
    steps = {
        name: next(word for word in dialect[name] if word != "* ").strip()
        for name in ("given", "when", "then", "and")
    }
    # Where a dialect has several words for a scenario, the first is its synonym "Example".
    return {"feature": dialect["feature"][0], "scenario": dialect["scenario"][:2][-1], **steps}
