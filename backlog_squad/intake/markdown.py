"""Reads Markdown or typed text.

This is not CommonMark on purpose. A conforming parser discards extra table cells and deep nesting, reads
indented prose as code, and knows no "•", "a)" or grid table; specs have all of these.
"""

import re
from collections.abc import Callable
from itertools import pairwise, zip_longest

from backlog_squad.intake.inline import clean, plain, sole_link
from backlog_squad.intake.shapes import (
    dangles,
    field_name,
    is_contents_line,
    is_page_number,
    looks_like_title,
    names_a_section,
)
from backlog_squad.intake.shapes import list_mark as list_mark
from backlog_squad.intake.tree import Node
from backlog_squad.intake.vocabulary import opens, reads

_TABLE_TAG = re.compile(r"(?i)(</table>)|<table\b")
_HEADING = re.compile(r"(#{1,6})(?:\s+|(?<=##)(?=\w))(\S.*)")
_WIKI_HEADING = re.compile(r"(?m)^h([1-6])\. (?=\S)")
_WRAPPER = re.compile(r"\s*(`{3,})(markdown|md|text|txt|)[ \t]*\n(.*)\n\1\s*", re.DOTALL)
_FENCE = re.compile(r"(`{3,}+)[^`]*|(~{3,}+)[^~]*")
_RULE = re.compile(r"([-=_*~^])(?: ?\1){2,}+")
_CLAUSE = re.compile(r"\**\d{1,3}(?:\.\d{1,3}){1,8}(?:\.?[a-z]|\([a-z]\))?[.)]?\**\s+(?:[-–—] )?\**[A-ZÀ-Ý]")
_QUOTE = re.compile(r"^ {0,3}(?:>(?![=\d]) ?)++")
_DELIMITER = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")
_BORDER = re.compile(r"\+[-=][-=+:]*\+")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_LOWER_CASE_START = re.compile(r"(?:\(|\d[\d.,]*+%?,? )?(?!(?:rn?f|rn|req)-?\d)[a-zà-ÿ]")
_BOLD_LINE = re.compile(r"\*\*[^*]*[^*.:]\*\*")
_DEEPEST = 12
_FRONT_MATTER_LINES = 40


def read_markdown(text: str, read_html: Callable[[str], list[Node]] | None = None) -> list[Node]:
    """Markdown has no cell with several paragraphs, so such tables come as HTML, for `read_html`."""
    text = clean(text)
    # Copied from a chat, a whole spec comes inside one code fence.
    fenced = _WRAPPER.fullmatch(text)
    if fenced and (fenced[2] in ("markdown", "md") or fenced[1] not in fenced[3]):
        text = fenced[3]
    nodes, done, start, depth = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(text):
        if not tag[1]:
            if depth or tag.start() == 0 or text[tag.start() - 1] == "\n":
                start, depth = start if depth else tag.start(), depth + 1
        elif depth and (depth := depth - 1) == 0 and read_html:
            nodes += [*_Scanner(text[done:start]).scan(), *read_html(text[start : tag.end()])]
            done = tag.end()
    return nodes + _Scanner(text[done:]).scan()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._lines = _WIKI_HEADING.sub(lambda found: "#" * int(found[1]) + " ", text).split("\n")
        self._at = 0
        self._nodes: list[Node] = []
        self._last = Node("paragraph")
        self._open: list[str] = []
        """The lines so far of the last block, while it can take more."""
        self._items: list[tuple[int, str, Node]] = []
        """The indent, the mark and the node of each list item that is still open."""
        self._underlines = ["=", "-"]
        self._last_line_of = {line.strip(): number for number, line in enumerate(self._lines) if line.strip()}
        headings = sum(line.startswith("#") for line in self._lines)
        self._unmarked = headings < 2
        self._last_comment_end = text.count("\n", 0, text.rfind("-->") + 1) if "-->" in text else -1
        self._wrapped = _is_wrapped(self._lines)
        self._line_by_line = not headings and not self._wrapped
        """As text pasted from a word processor is: each line a paragraph."""

    def scan(self) -> list[Node]:
        self._front_matter()
        while self._at < len(self._lines):
            raw = _QUOTE.sub("", self._lines[self._at])
            self._at += 1
            line = raw.strip()
            indent = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
            if not line:
                self._close()
            elif not (
                self._comment(line)
                or self._heading(line, indent)
                or self._code(line, indent)
                or self._table(line, indent)
                or self._item(line, indent)
            ):
                self._prose(line, indent)
        self._close()
        return self._nodes

    def _peek(self) -> str:
        return _QUOTE.sub("", self._lines[self._at]).strip() if self._at < len(self._lines) else ""

    def _add(self, node: Node, indent: int) -> None:
        self._close()
        while self._items and indent < self._items[-1][0] + 2:
            self._items.pop()
        (self._items[:_DEEPEST][-1][2].children if self._items else self._nodes).append(node)
        self._last = node

    def _close(self) -> None:
        if self._open:
            node, raw = self._last, "\n".join(self._open)
            self._open = []
            node.text, node.link = plain(raw), sole_link(raw)
            node.bold = raw.startswith("**") and raw.rstrip(":").endswith("**") and raw.count("**") == 2

    def _front_matter(self) -> None:
        lines = [line.strip() for line in self._lines[:_FRONT_MATTER_LINES]]
        if lines[0] == "---" and "---" in lines[2:] and field_name(lines[1]).islower():
            self._at = lines.index("---", 2)
            self._add(Node("paragraph", "\n".join(lines[1 : self._at]), form="properties"), 0)

    def _comment(self, line: str) -> bool:
        if not line.startswith("<!--") or self._last_comment_end < self._at - 1:
            return False
        lines = [line[4:]]
        while "-->" not in lines[-1] and self._at < len(self._lines):
            lines.append(self._peek())
            self._at += 1
        comment, _, rest = "\n".join(lines).partition("-->")
        self._add(
            Node("paragraph", comment.strip(), form="comment"), self._items[-1][0] + 2 if self._items else 0
        )
        if rest.strip():
            self._prose(rest.strip(), 0)
        return True

    def _heading(self, line: str, indent: int) -> bool:
        if indent < 4 and (found := _HEADING.fullmatch(line)):
            title = found[2].rstrip("#") if found[2].rstrip("#").endswith(" ") else found[2]
            self._add(Node("heading", plain(title), level=len(found[1])), 0)
            return True
        if not _RULE.fullmatch(line):
            return False
        above = self._open[0] if len(self._open) == 1 and " " not in line else ""
        node = self._last
        if (
            above
            and self._nodes[-1] is node
            and node.marker != "-"
            and line[0] not in "*_"
            and looks_like_title(plain(above))
        ):
            if line[0] not in self._underlines:
                self._underlines.append(line[0])
            self._close()
            node.text, node.marker = f"{node.marker} {node.text}".strip(), ""
            node.kind, node.level = "heading", self._underlines.index(line[0]) + 1
            self._items.clear()
        elif line[0] == "~" and len(line) == 3:
            return False
        self._close()
        return True

    def _code(self, line: str, indent: int) -> bool:
        found = _FENCE.fullmatch(line)
        if not found:
            return False
        fence = found[1] or found[2]
        # A fence that is never closed must not swallow the rest of the spec.
        if self._last_line_of.get(fence, -1) < self._at:
            return line == fence
        start = self._at
        while self._lines[self._at].strip() != fence:
            self._at += 1
        code = (raw[:indent].lstrip() + raw[indent:].rstrip() for raw in self._lines[start : self._at])
        self._add(Node("code", "\n".join(code)), indent)
        self._at += 1
        return True

    def _table(self, line: str, indent: int) -> bool:
        if _BORDER.fullmatch(line):
            rows, header = self._grid_rows()
        elif (line[0] == "|" and line.count("|") > 1) or ("|" in line and _DELIMITER.fullmatch(self._peek())):
            header = bool(_DELIMITER.fullmatch(self._peek()))
            lines = [line]
            while self._peek().startswith("|") or (line[0] != "|" and "|" in self._peek()):
                lines.append(self._peek())
                self._at += 1
            rows = [_cells(row) for row in lines if not _DELIMITER.fullmatch(row)]
        elif line.count("\t") == self._peek().count("\t") > 1 and not list_mark(line) and "\t\t" not in line:
            rows, header = [line.split("\t")], True
            while "\t" in self._peek():
                rows.append(self._peek().split("\t"))
                self._at += 1
        else:
            return False
        cells = (tuple(map(plain, row)) for row in rows)
        nodes = [Node("row", cells=row, is_header=header and not at) for at, row in enumerate(cells)]
        self._add(Node("table", children=nodes), indent)
        return True

    def _grid_rows(self) -> tuple[list[list[str]], bool]:
        rows: list[list[list[str]]] = [[]]
        header = False
        while (line := self._peek()).startswith("|") or _BORDER.fullmatch(line):
            self._at += 1
            if line[0] == "|":
                rows[-1].append(_cells(line))
            else:
                header = header or "=" in line
                rows.append([])
        return [["\n".join(cell) for cell in zip_longest(*row, fillvalue="")] for row in rows if row], header

    def _item(self, line: str, indent: int) -> bool:
        marker, rest = list_mark(line) or ("", "")
        mark = line[0] if marker == "-" else marker
        if not marker or (self._open and not self._interrupts(mark, indent)):
            return False
        self._add(Node("item", marker=marker), indent)
        self._items.append((indent, mark, self._last))
        self._open = [rest]
        if marker != "-" and self._unmarked and self._stands_alone(rest):
            self._close()
        return True

    def _interrupts(self, mark: str, indent: int) -> bool:
        """Wrapping can put a dash or "60." at the start of a line."""
        if mark[0] not in "–—(" and not mark[0].isalnum():
            return True
        above = self._open[-1].rstrip("*")
        in_list = any(at >= indent and other[-1] == mark[-1] for at, other, _ in self._items[-_DEEPEST:])
        first = mark.strip("().") in ("1", "a") and not dangles(above)
        return in_list or first or above.endswith((".", ":", ";"))

    def _stands_alone(self, line: str) -> bool:
        below = self._peek()
        return looks_like_title(plain(line)) and not (below[:1].islower() or _RULE.fullmatch(below))

    def _prose(self, line: str, indent: int) -> None:
        above = self._open[-1] if self._open else ""
        clause = bool(_CLAUSE.match(line)) and not dangles(above)
        alone = is_contents_line(line) or is_page_number(line)
        if self._unmarked and not alone and (clause or not above or above[-1] in ".!?"):
            named = clause or not self._nodes or line.isupper() or names_a_section(line)
            alone = named and self._stands_alone(line)
        if not above and _BOLD_LINE.fullmatch(line):
            alone = alone or self._peek().lstrip("*[")[:1].isupper()
        fresh = self._line_by_line and not _runs_on(above, line)
        fresh = fresh or (not self._wrapped and _is_entry(above) and _is_entry(line) and not self._items)
        if above and reads("<scenario>", field_name(self._open[0])) and opens("<step>", line):
            fresh = False
        if clause or alone or fresh or not self._open:
            self._add(Node("paragraph", ""), indent)
        self._open.append(line)
        if alone:
            self._close()


def _runs_on(above: str, line: str) -> bool:
    return bool(_LOWER_CASE_START.match(line)) or dangles(above)


def _is_entry(line: str) -> bool:
    """One line of a list that was typed with no bullets."""
    return line[:1].isupper() and ":" not in line and len(line) < 40 and looks_like_title(line)


def _is_wrapped(lines: list[str]) -> bool:
    stripped = (line.strip() for line in lines)
    joins = [_runs_on(*pair) for pair in pairwise(stripped) if all(pair) and not list_mark(pair[1])]
    return 10 * sum(joins) > len(joins)


def _cells(row: str) -> list[str]:
    return _CELL_BREAK.split(row.removeprefix("|").removesuffix("|"))
