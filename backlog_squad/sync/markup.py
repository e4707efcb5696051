"""Plain text as HTML. The model writes the text; the tags are all ours."""

import html
import re
from collections.abc import Iterable
from itertools import groupby

from backlog_squad.core.text import printable

_FENCE = re.compile(r"^[ \t]*```[\w+-]*[ \t]*$\n?", re.MULTILINE)
_SPACES = re.compile(r"^ +| {2,}")


def text_html(text: str) -> str:
    parts = _FENCE.split(text)
    return "".join(_code(part) if n % 2 else _prose(part) for n, part in enumerate(parts))


def code_html(text: str) -> str:
    return _code(_FENCE.sub("", text))


def _prose(text: str) -> str:
    blocks = []
    lines = text.split("\n")
    for kind, run in groupby(lines, lambda line: "list" if line.startswith("- ") else bool(line.strip())):
        if kind == "list":
            blocks.append(list_html(line[2:] for line in run))
        elif kind:
            blocks.append(f"<p>{'<br>'.join(map(_line, run))}</p>")
    return "".join(blocks)


def _line(text: str) -> str:
    return _SPACES.sub(lambda spaces: "&nbsp;" * len(spaces[0]), _escaped(text.rstrip().expandtabs(4)))


def list_html(entries: Iterable[str]) -> str:
    body = "".join(f"<li>{_line(entry)}</li>" for entry in entries)
    return f"<ul>{body}</ul>" if body else ""


def _code(text: str) -> str:
    lines = text.strip("\n")
    return f"<pre>{_escaped(lines)}</pre>" if lines.strip() else ""


def _escaped(text: str) -> str:
    return html.escape(printable(text), quote=False)
