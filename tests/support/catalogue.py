"""Finds every message. `make messages` runs this to add the new ones to each catalogue and drop the old."""

import ast
import json
import re
import tomllib
from functools import cache

import typer
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from backlog_squad.cli.app import app
from backlog_squad.cli.help import paragraphs
from backlog_squad.core.messages import LANGUAGES, LOCALES
from backlog_squad.drafting.outline_rules import PHRASES as OUTLINE_PHRASES
from backlog_squad.flows.files import BUNDLED, path_of
from backlog_squad.intake.vocabulary import REASONS
from backlog_squad.sync.phrases import PHRASES
from tests.support.page_messages import page_messages
from tests.support.program import ROOT

TRANSLATED = [language for language in LANGUAGES if language != "en"]


def extracted():
    found = Catalog()
    for text in _help_of(typer.main.get_command(app)):
        found.add(text)
    for texts, _ in calls():
        found.add(texts if texts[1:] else texts[0])
    for text in page_messages():
        found.add(text)
    for flow in sorted(map(path_of, BUNDLED)):
        found.add(json.loads(flow.read_text(encoding="utf-8"))["description"])
    labels = tomllib.loads((ROOT / "backlog_squad/reports/labels.toml").read_text(encoding="utf-8"))
    for context, table in (
        ("board", PHRASES),
        ("board", OUTLINE_PHRASES),
        ("set aside", REASONS),
        ("report", labels),
    ):
        for text in _texts(table):
            found.add(text, context=context)
    return found


@cache
def calls():
    """The English of each call, and the values that it gives. Babel's extractor cannot see into f-strings."""
    found = []
    for path in (*sorted(ROOT.glob("*.py")), *_sources("agents"), *_sources("backlog_squad")):
        source = path.read_text(encoding="utf-8")
        nodes = ast.walk(ast.parse(source)) if re.search(r"\b(tr|tr_plural|translatable)\(", source) else ()
        for call in sorted((n for n in nodes if isinstance(n, ast.Call)), key=lambda n: n.lineno):
            if (name := getattr(call.func, "id", "")) not in ("tr", "tr_plural", "translatable"):
                continue
            given = call.args[: 2 if name == "tr_plural" else 1]
            assert not any(isinstance(text, ast.JoinedStr) for text in given), f"{path}:{call.lineno}"
            if all(isinstance(text, ast.Constant) for text in given):
                values = {each.arg for each in call.keywords} | ({"n"} if given[1:] else set())
                found.append(
                    (tuple(text.value for text in given), None if name == "translatable" else values)
                )
    return found


def stored(language):
    with (LOCALES / f"{language}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def save(language, catalogue):
    for entry in catalogue:
        # Babel guesses these flags from the text. Every message is filled in by `str.format`.
        entry.flags.clear()
    with (LOCALES / f"{language}.po").open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, ignore_obsolete=True)


def _sources(package):
    return sorted((ROOT / package).rglob("*.py"))


def _help_of(command):
    yield from filter(None, paragraphs(command.help))
    yield from (parameter.help for parameter in command.params if parameter.help)
    for each in getattr(command, "commands", {}).values():
        yield from _help_of(each)


def _texts(table):
    for value in table.values():
        yield from _texts(value) if isinstance(value, dict) else [value]


if __name__ == "__main__":
    for each in TRANSLATED:
        old = stored(each)
        old.update(extracted(), no_fuzzy_matching=True, update_creation_date=False)
        save(each, old)
