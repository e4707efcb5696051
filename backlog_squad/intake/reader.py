"""Reads one or more sources into one spec."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener, ignore
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.core.spec import Role, Spec
from backlog_squad.intake.extraction import extract
from backlog_squad.intake.formats import read_document
from backlog_squad.intake.limits import Allowance, OverLimit
from backlog_squad.intake.source import STANDARD_INPUT, Source, from_file, from_stream
from backlog_squad.intake.tree import Document


def read_sources(
    sources: Iterable[Source], roles: Mapping[str, Role] | None = None, listener: Listener = ignore
) -> Spec:
    """`roles` overrules what sections are taken to be for, by heading. The first source gives the title."""
    allowance = Allowance()
    documents = [_read(source, allowance, listener) for source in sources]
    names = tr_list([document.source for document in documents])
    if not any(document.nodes for document in documents):
        raise UsageError(tr("{names} is empty. Give a spec that says what the system must do.", names=names))
    spec = extract(documents, roles or {})
    if not spec.requirements:
        raise UsageError(
            tr(
                "{names} has no requirements, only text such as a title, a glossary or an "
                "out-of-scope list. Add a section that says what the system must do.",
                names=names,
            )
        )
    unread = (f"{document.source}: {what}." for document in documents for what in document.unread)
    return spec.but(warnings=(*unread, *spec.warnings))


def _read(source: Source, allowance: Allowance, listener: Listener) -> Document:
    try:
        return read_document(source, allowance, listener)
    except UsageError as error:
        if isinstance(error, OverLimit) or not source.incidental:
            raise
        return Document(
            [], [tr("this attachment was not read. {error}", error=error).rstrip(".")], source.name
        )


def read_spec(path: Path) -> Spec:
    return read_sources([from_file(path)])


def read_stream(stream: BinaryIO, source: str = STANDARD_INPUT) -> Spec:
    return read_sources([from_stream(stream, source)])


def parse_spec(data: bytes, source: str) -> Spec:
    return read_sources([Source(source, data)])
