"""Text for people, in their language.

A message is written in English, whole, with its values as `{names}`. `locales/` has a gettext catalogue for
each other language, which is read as it is when that language is first needed.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

LANGUAGES = ("en", "pt", "es")
LOCALES = Path(__file__).parents[1] / "locales"
_CONTEXT_END = "\x04"
"""What gettext puts between a message's context and the message."""

_of_process = "en"
_of_block: ContextVar[str | None] = ContextVar("language", default=None)


def tr(message: str, /, **values: object) -> str:
    text = _forms(current_language(), message)[0]
    return _filled(text, values) if values else text


def tr_plural(one: str, several: str, n: int, /, **values: object) -> str:
    """`n` is also the value of `{n}`."""
    catalogue = _catalogue(current_language())
    forms = catalogue.messages.get(one)
    text = forms[catalogue.plural(n)] if forms else one if n == 1 else several
    return _filled(text, {"n": n, **values})


def tr_list(names: Sequence[str], limit: int = 20) -> str:
    shown = ", ".join(names[:limit])
    return tr("{names} and {n} more", names=shown, n=len(names) - limit) if names[limit:] else shown


def translatable(message: str) -> str:
    """Marks a constant, which `tr` is given later."""
    return message


def in_language(language: str, context: str, message: str) -> str:
    """For what is stored or published, which follows its backlog and not whoever runs the program."""
    return _catalogue(language).messages.get(context + _CONTEXT_END + message, (message,))[0]


def current_language() -> str:
    return _of_block.get() or _of_process


def supported(tag: str) -> str | None:
    """Ours for a tag such as pt-BR or es_MX.UTF-8."""
    code = tag.lower().replace("_", "-").replace(".", "-").partition("-")[0]
    return code if code in LANGUAGES else None


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """For this thread or task alone."""
    token = _of_block.set(supported(language) or "en")
    try:
        yield
    finally:
        _of_block.reset(token)


@contextmanager
def process_speaking(language: str) -> Iterator[None]:
    """For every thread. Without it, messages are in English."""
    global _of_process
    before, _of_process = _of_process, language
    try:
        yield
    finally:
        _of_process = before


def catalogue_of(language: str) -> dict[str, tuple[str, ...]]:
    """Each English message with its translation, or its singular and plural. It can be sent as JSON."""
    return {key: forms for key, forms in _catalogue(language).messages.items() if _CONTEXT_END not in key}


class _Catalogue(NamedTuple):
    messages: dict[str, tuple[str, ...]]
    plural: Callable[[int], int]


class _WithDecimalComma(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.translate(str.maketrans(",.", ".,")) if isinstance(value, int | float) else text


def _filled(text: str, values: dict[str, object]) -> str:
    if current_language() == "en":
        return text.format_map(values)
    return _WithDecimalComma().vformat(text, (), values)


def _forms(language: str, message: str) -> tuple[str, ...]:
    return _catalogue(language).messages.get(message, (message,))


@cache
def _catalogue(language: str) -> _Catalogue:
    if language == "en" or language not in LANGUAGES:
        return _Catalogue({}, lambda n: int(n != 1))
    from gettext import c2py

    from babel.messages.pofile import read_po

    with (LOCALES / f"{language}.po").open("rb") as file:
        entries = read_po(file)
    messages = {}
    for entry in entries:
        key = entry.id if isinstance(entry.id, str) else entry.id[0]
        forms = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or ())
        if key and forms and all(forms):
            messages[entry.context + _CONTEXT_END + key if entry.context else key] = forms
    return _Catalogue(messages, c2py(entries.plural_expr))
