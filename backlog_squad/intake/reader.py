"""Read a spec from a file, a stream or bytes."""

from pathlib import Path
from typing import BinaryIO

from backlog_squad.core.errors import UsageError
from backlog_squad.core.spec import Spec
from backlog_squad.intake.extraction import extract
from backlog_squad.intake.formats import to_markdown
from backlog_squad.intake.limits import SIZE_LIMIT, too_large

__all__ = ["SIZE_LIMIT", "parse_spec", "read_spec", "read_stream"]


def read_spec(path: Path) -> Spec:
    try:
        if path.is_dir():
            raise UsageError(
                f"{path} is a folder. Name the spec file itself. (Docker makes a folder when the file given "
                "to -v does not exist.)"
            )
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def read_stream(stream: BinaryIO, source: str = "standard input") -> Spec:
    return parse_spec(stream.read(SIZE_LIMIT + 1), source)


def parse_spec(data: bytes, source: str) -> Spec:
    """`source` only names the input in errors: the format is told from the content."""
    if len(data) > SIZE_LIMIT:
        raise too_large(source, SIZE_LIMIT, "for a file")
    text = to_markdown(data, source)
    if not text.strip():
        raise UsageError(f"{source} is empty. Give a spec that says what the system must do.")
    spec = extract(text)
    if not spec.requirements:
        raise UsageError(
            f"{source} has no requirements, only text such as a title, a glossary or an out-of-scope list. "
            "Add a section that says what the system must do."
        )
    return spec
