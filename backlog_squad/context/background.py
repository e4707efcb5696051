"""Reads what --context names into passages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from textwrap import wrap

from backlog_squad.context.library import Passage
from backlog_squad.context.openapi import api_passages, is_openapi
from backlog_squad.context.privacy import holds_a_key, is_private
from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import Listener
from backlog_squad.core.messages import tr, tr_list
from backlog_squad.intake.encoding import decoded
from backlog_squad.intake.formats import read_document
from backlog_squad.intake.limits import Allowance, OverLimit
from backlog_squad.intake.source import Source, from_file
from backlog_squad.intake.tree import Document, Node, walk

FILE_LIMIT = 1000
_LONGEST = 1200


@dataclass
class Background:
    passages: list[Passage] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_background(paths: Sequence[Path], listener: Listener) -> Background:
    """A file that was named must be readable. One that is only in a named folder may be passed over."""
    background, allowance = Background(), Allowance()

    def add(source: Source) -> None:
        text = None if source.data.startswith((b"PK", b"%PDF")) else decoded(source.data)
        if text and holds_a_key(text):
            raise UsageError(
                tr("{name} holds a private key, so it is not shown to a model.", name=source.name)
            )
        if text and is_openapi(text):
            allowance.spend(source.name, "text", len(text))
            background.passages += api_passages(text, source.name)
        else:
            document = read_document(source, allowance, listener)
            background.passages += _passages(document)
            background.warnings += [f"{source.name}: {what}." for what in document.unread]
        background.files.append(source.name)

    for path in paths:
        if not path.is_dir():
            if is_private(Path(path.name)):
                raise UsageError(
                    tr("--context {path}: by its name it may hold secrets. If not, rename it.", path=path)
                )
            add(from_file(path))
            continue
        passed_over = []
        for file in _files(path):
            name = file.relative_to(path).as_posix()
            try:
                add(replace(from_file(file), name=name))
            except OverLimit:
                raise
            except UsageError:
                passed_over.append(name)
        if passed_over:
            background.warnings.append(
                tr(
                    "--context {path}: {passed_over} could not be read.",
                    path=path,
                    passed_over=tr_list(passed_over, 8),
                )
            )
    if paths and not background.passages:
        background.warnings.append(tr("--context holds no text that could be read."))
    return background


def _files(folder: Path) -> list[Path]:
    inside = folder.resolve()
    found = (
        path
        for path in folder.rglob("*")
        if not is_private(path.relative_to(folder))
        and path.is_file()
        and (real := path.resolve()).is_relative_to(inside)
        and not is_private(real.relative_to(inside))
    )
    if len(files := list(islice(found, FILE_LIMIT + 1))) > FILE_LIMIT:
        raise UsageError(
            tr(
                "--context {folder} has over {file_limit:,} files. Name a smaller folder.",
                folder=folder,
                file_limit=FILE_LIMIT,
            )
        )
    return sorted(files)


def _passages(document: Document) -> Iterator[Passage]:
    """A paragraph, an item or a row each, so that a request gets one term and not the whole glossary."""
    heading = ""
    for node in document.nodes:
        if node.kind == "heading":
            heading = node.text
            continue
        for text in _texts(node):
            for piece in wrap(text, _LONGEST) if len(text) > _LONGEST else filter(None, [text]):
                yield Passage(f"{document.source}: {heading}" if heading else document.source, piece)


def _texts(node: Node) -> list[str]:
    if node.kind != "table":
        return ["\n".join(each.text or " | ".join(each.cells) for each in walk([node]) if not each.form)]
    rows = [row for row in node.children if not row.form]
    if len(rows) < 2 or not rows[0].is_header:
        return [" | ".join(row.cells) for row in rows]
    return [
        "; ".join(f"{n}: {c}" for n, c in zip(rows[0].cells, row.cells, strict=False) if c)
        for row in rows[1:]
    ]
