"""Cuts Markdown or typed text into a flat list of blocks.

This is not CommonMark on purpose. A conforming parser discards extra table cells and deep nesting, reads
indented prose as code, and knows no "•", "a)" or grid table; specs have all of these.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Literal, cast

from backlog_squad.intake.inline import IMAGE, is_struck, plain
from backlog_squad.intake.tree import Form, Node
from backlog_squad.intake.vocabulary import (
    Part,
    dangles,
    is_field,
    is_metadata,
    narrates,
    obliges,
    only_presents,
    part_named,
)

FIELD = re.compile(r"([^\W\d][\w ,/()-]{0,40}):(?:\s|$)")
"""A name and its colon, as in "Priority: High"."""

_HEADING = re.compile(r"(#{1,6})(?:\s+|(?<=##)(?=\w))(\S.*)")
_WIKI_HEADING = re.compile(r"^h([1-6])\. (?=\S)")
_SCENARIO = re.compile(r"(?:Scenario|Cen[aá]rio|Escenario|Esquema d\w+ \w+)(?: Outline| \d+)?:")
_STEP = re.compile(r"(?:Given|When|Then|And|But|Dad[oa]s?|[QC]uando|Ent[aã]o|Entonces|E|Y|Mas|Pero) ")
_WRAPPER = re.compile(r"\s*(`{3,})(markdown|md|text|txt|)[ \t]*\n(.*)\n\1\s*", re.DOTALL)
_FENCE = re.compile(r"(`{3,}+)[^`]*|(~{3,}+)[^~]*")
_RULE = re.compile(r"([-=_*~^])(?: ?\1){2,}+")
_ITEM = re.compile(
    r"(?:([-*+–—])\s+|([•◦▪▫■●○·‣➢►✓])\s*|(\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,3}\))\s+)(?:\[[ xX]\] )?"
)
_CLAUSE = re.compile(r"\**\d{1,3}(?:\.\d{1,3}){1,8}[.)]?\**\s+(?:[-–—] )?\**[A-ZÀ-Ý]")
_QUOTE = re.compile(r"^ {0,3}(?:>(?![=\d]) ?)++")
_DELIMITER = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")
_BORDER = re.compile(r"\+[-=][-=+:]*\+")
_CELL_BREAK = re.compile(r"(?<!\\)\|")
_CONTENTS_LINE = re.compile(r"(?:\.{4} ?|\. \. \. |…{2} ?)\d{1,4}$")
_ANCHOR_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*+\]\(#[^()]*\)")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|p[aá]g(?:ina|\.)) \d+(?: ?(?:of|de|/) ?\d+)?\W*")
_LOWER_CASE_START = re.compile(r"(?:\(|\d[\d.,]*+%?,? )?(?!(?:rn?f|rn|req)-?\d)[a-zà-ÿ]")
_BOLD_LINE = re.compile(r"\*\*[^*]*[^*.:]\*\*")
_DEEPEST = 12
_FRONT_MATTER_LINES = 40


@dataclass(slots=True, eq=False)
class Block:
    kind: Literal["heading", "paragraph", "item", "row", "code"]
    text: str
    depth: int = 0
    """How many list items it is in, counting itself."""
    level: int = 0
    """Of a heading: 1 is outermost."""
    marker: str = ""
    bold: bool = False
    cells: tuple[str, ...] = ()
    table: int = 0
    """The same for the rows of one table, and 0 for anything else."""
    columns: tuple[str, ...] = ()
    is_header: bool = False
    aside: Part | None = None
    """Set where its form alone shows that it is no requirement."""

    def holds(self, other: "Block") -> bool:
        """Whether a later block is indented under this list item."""
        return self.kind == "item" and other.depth >= self.depth + (other.kind == "item")


def unwrap(text: str) -> str:
    """Joins wrapped lines, except before a field or a list item."""
    pieces = []
    for above, line in pairwise(["", *text.split("\n")]):
        if above and ((line[:1].isupper() and FIELD.match(line)) or (_ITEM.match(line) and line[0] != "–")):
            pieces.append("\n")
        elif above and not re.search(r"[^\W\d]-$", above[-2:]):
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def render(blocks: Iterable[Block]) -> str:
    """As light Markdown. The first block loses its list mark, which changes with its position."""
    lines: list[str] = []
    outermost = 1
    for block in blocks:
        if block.kind == "row":
            cells = [" ".join(cell.split()).replace("|", "¦") for cell in block.cells]
            lines.append(
                f"| {' | '.join(cells)} |" + (f"\n|{' --- |' * len(cells)}" if block.is_header else "")
            )
        elif block.kind == "code":
            lines.append(f"```\n{block.text}\n```")
        elif block.kind == "item" and lines:
            lines.append(f"{'  ' * max(0, block.depth - outermost)}{block.marker} {unwrap(block.text)}")
        else:
            outermost = outermost if lines else block.depth + 1
            lines.append(unwrap(block.text))
    return "\n".join(filter(None, lines))


def looks_like_title(line: str) -> bool:
    short = 0 < len(line) <= 80 and len(line.split()) <= 10
    return (
        short and line[-1] not in ".,;!" and not line[0].islower() and not dangles(line) and not obliges(line)
    )


def names_a_section(line: str) -> bool:
    """Whether a line with no mark at all can only be a heading."""
    if not looks_like_title(line) or ":" in line or is_field(line):
        return False
    part = part_named(line)
    return part is not None and (part is not Part.REQUIREMENTS or len(line.split()) <= 4)


def read_blocks(text: str) -> list[Block]:
    # Copied from a chat, a whole spec comes inside one code fence.
    fenced = _WRAPPER.fullmatch(text)
    if fenced and (fenced[2] in ("markdown", "md") or fenced[1] not in fenced[3]):
        text = fenced[3]
    return _Scanner(text).scan()


_PARTS: dict[Form, Part] = {
    "struck": Part.STRUCK,
    "hidden": Part.STRUCK,
    "margin": Part.COMMENT,
    "comment": Part.COMMENT,
    "picture": Part.IMAGE,
    "navigation": Part.CONTENTS,
    "properties": Part.TITLE_BLOCK,
}


def as_nodes(blocks: list[Block]) -> list[Node]:
    top: list[Node] = []
    items: list[Node] = []
    forms = {Part.STRUCK: "struck"} | {part: form for form, part in _PARTS.items() if form != "hidden"}
    for above, block in pairwise([None, *blocks]):
        assert block
        del items[block.depth - (block.kind == "item") :]
        siblings = items[-1].children if items else top
        form = cast(Form | None, forms.get(block.aside) if block.aside else None)
        node = Node(
            block.kind,
            block.text,
            [],
            block.level,
            block.marker,
            block.bold,
            block.cells,
            block.is_header,
            form=form,
        )
        if block.kind == "row":
            if not (above and above.table == block.table and siblings and siblings[-1].kind == "table"):
                siblings.append(Node("table"))
            siblings = siblings[-1].children
        siblings.append(node)
        items += [node] if block.kind == "item" else []
    return top


def as_blocks(nodes: list[Node], depth: int = 0) -> list[Block]:
    blocks = []
    for node in nodes:
        if node.kind == "table":
            columns: tuple[str, ...] = ()
            for number, row in enumerate(node.children):
                below = node.children[1].cells[0] if len(node.children) > 1 else None
                header = not number and below is not None and _names_columns(row.cells, below)
                text, aside = "\n".join(filter(None, row.cells)), _PARTS[row.form] if row.form else None
                blocks.append(
                    Block("row", text, depth, 0, "", False, row.cells, id(node), columns, header, aside)
                )
                columns = row.cells if header and any(row.cells) else columns
            continue
        inner = depth + (node.kind == "item")
        by_form = _aside_by_form(node.text, node.text) if node.kind in ("paragraph", "item") else None
        aside = _PARTS[node.form] if node.form else by_form
        blocks.append(Block(node.kind, node.text, inner, node.level, node.marker, node.bold, aside=aside))
        blocks += as_blocks(node.children, inner)
    return [block for block in blocks if block.text.strip()]


class _Scanner:
    def __init__(self, text: str) -> None:
        self._lines = [
            _WIKI_HEADING.sub(lambda found: "#" * int(found[1]) + " ", line) for line in text.split("\n")
        ]
        self._at = 0
        self._blocks: list[Block] = []
        self._open: list[str] = []
        """The lines so far of the last block, while it can take more."""
        self._items: list[tuple[int, str]] = []
        """The indent and the mark of each list item that is still open."""
        self._underlines = ["=", "-"]
        self._last_line_of = {line.strip(): number for number, line in enumerate(self._lines) if line.strip()}
        headings = sum(line.startswith("#") for line in self._lines)
        self._unmarked = headings < 2
        self._last_comment_end = text.count("\n", 0, text.rfind("-->") + 1) if "-->" in text else -1
        self._wrapped = _is_wrapped(self._lines)
        self._line_by_line = not headings and not self._wrapped
        """As text pasted from a word processor is: each line a paragraph."""

    def scan(self) -> list[Block]:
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
        return [block for block in self._blocks if block.text.strip()]

    def _peek(self) -> str:
        return _QUOTE.sub("", self._lines[self._at]).strip() if self._at < len(self._lines) else ""

    def _add(self, block: Block, indent: int) -> Block:
        self._close()
        while self._items and indent < self._items[-1][0] + 2:
            self._items.pop()
        block.depth = min(len(self._items) + (block.kind == "item"), _DEEPEST)
        self._blocks.append(block)
        return block

    def _close(self) -> None:
        if not self._open:
            return
        block, raw = self._blocks[-1], "\n".join(self._open)
        self._open = []
        block.text = plain(raw)
        block.bold = raw.startswith("**") and raw.rstrip(":").endswith("**") and raw.count("**") == 2
        block.aside = _aside_by_form(raw, block.text)

    def _front_matter(self) -> None:
        lines = [line.strip() for line in self._lines[:_FRONT_MATTER_LINES]]
        if lines[0] == "---" and "---" in lines[2:] and re.match(r"[a-z_]+:", lines[1]):
            self._at = lines.index("---", 2)
            self._blocks.append(Block("paragraph", "\n".join(lines[1 : self._at]), aside=Part.TITLE_BLOCK))

    def _comment(self, line: str) -> bool:
        if not line.startswith("<!--") or self._last_comment_end < self._at - 1:
            return False
        lines = [line[4:]]
        while "-->" not in lines[-1] and self._at < len(self._lines):
            lines.append(self._peek())
            self._at += 1
        comment, _, rest = "\n".join(lines).partition("-->")
        self._close()
        self._blocks.append(Block("paragraph", comment.strip(), len(self._items), aside=Part.COMMENT))
        if rest.strip():
            self._prose(rest.strip(), 0)
        return True

    def _heading(self, line: str, indent: int) -> bool:
        if indent < 4 and (found := _HEADING.fullmatch(line)):
            title = found[2].rstrip("#") if found[2].rstrip("#").endswith(" ") else found[2]
            self._add(Block("heading", plain(title), level=len(found[1])), 0)
            return True
        if not _RULE.fullmatch(line):
            return False
        above = self._open[0] if len(self._open) == 1 and " " not in line else ""
        block = self._blocks[-1] if above else None
        if block and block.marker != "-" and line[0] not in "*_" and looks_like_title(plain(above)):
            if line[0] not in self._underlines:
                self._underlines.append(line[0])
            self._close()
            block.text = f"{block.marker} {block.text}".strip()
            block.kind, block.level, block.depth = "heading", self._underlines.index(line[0]) + 1, 0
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
        self._add(Block("code", "\n".join(code)), indent)
        self._at += 1
        return True

    def _table(self, line: str, indent: int) -> bool:
        table, header = self._at, False
        if _BORDER.fullmatch(line):
            rows, header = self._grid_rows()
        elif (line[0] == "|" and line.count("|") > 1) or ("|" in line and _DELIMITER.fullmatch(self._peek())):
            header = bool(_DELIMITER.fullmatch(self._peek()))
            lines = [line]
            while self._peek().startswith("|") or (line[0] != "|" and "|" in self._peek()):
                lines.append(self._peek())
                self._at += 1
            rows = [_cells(row) for row in lines if not _DELIMITER.fullmatch(row)]
        elif (
            line.count("\t") == self._peek().count("\t") > 1 and not _ITEM.match(line) and "\t\t" not in line
        ):
            rows, header = [line.split("\t")], True
            while "\t" in self._peek():
                rows.append(self._peek().split("\t"))
                self._at += 1
        else:
            return False
        columns: tuple[str, ...] = ()
        for number, row in enumerate(rows):
            cells = tuple(map(plain, row))
            block = Block("row", "\n".join(filter(None, cells)), cells=cells, table=table, columns=columns)
            if header and number == 0 and len(rows) > 1 and _names_columns(cells, plain(rows[1][0])):
                block.is_header, columns = True, cells if any(cells) else ()
            elif any(cell.startswith("~~") for cell in cells[:1]):
                block.aside = Part.STRUCK
            self._add(block, indent)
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
        found = _ITEM.match(line)
        if not found or (self._open and not self._interrupts(found[0].split()[0], indent)):
            return False
        self._add(Block("item", "", marker=found[3] or "-"), indent)
        self._items.append((indent, found[0].split()[0]))
        self._open = [line[found.end() :]]
        if found[3] and self._unmarked and self._stands_alone(self._open[0]):
            self._close()
        return True

    def _interrupts(self, mark: str, indent: int) -> bool:
        """Wrapping can put a dash or "60." at the start of a line."""
        if mark[0] not in "–—(" and not mark[0].isalnum():
            return True
        above = self._open[-1].rstrip("*")
        in_list = any(at >= indent and other[-1] == mark[-1] for at, other in self._items[-_DEEPEST:])
        first = mark.strip("().") in ("1", "a") and not dangles(above)
        return in_list or first or above.endswith((".", ":", ";"))

    def _stands_alone(self, line: str) -> bool:
        below = self._peek()
        return looks_like_title(plain(line)) and not (below[:1].islower() or _RULE.fullmatch(below))

    def _prose(self, line: str, indent: int) -> None:
        above = self._open[-1] if self._open else ""
        clause = bool(_CLAUSE.match(line)) and not dangles(above)
        alone = bool(_CONTENTS_LINE.search(line[-12:]) or (len(line) < 40 and _PAGE_NUMBER.fullmatch(line)))
        if self._unmarked and not alone and (clause or not above or above[-1] in ".!?"):
            named = clause or not self._blocks or line.isupper() or names_a_section(line)
            alone = named and self._stands_alone(line)
        if not above and _BOLD_LINE.fullmatch(line):
            alone = alone or self._peek().lstrip("*[")[:1].isupper()
        fresh = self._line_by_line and not _runs_on(above, line)
        fresh = fresh or (not self._wrapped and _is_entry(above) and _is_entry(line) and not self._items)
        if above and _SCENARIO.match(self._open[0]) and _STEP.match(line):
            fresh = False
        if clause or alone or fresh or not self._open:
            self._add(Block("paragraph", ""), indent)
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
    joins = [_runs_on(*pair) for pair in pairwise(stripped) if all(pair) and not _ITEM.match(pair[1])]
    return 10 * sum(joins) > len(joins)


def _cells(row: str) -> list[str]:
    return _CELL_BREAK.split(row.removeprefix("|").removesuffix("|"))


def _names_columns(cells: tuple[str, ...], below: str) -> bool:
    """Markdown makes every first row a header, but a form or a Word table may start with data."""
    properties = [is_metadata(f"{cell}:") for cell in (*cells, below)] == [True, False, True]
    return len(cells) > 1 and not properties and not any(map(_is_data, cells))


def _is_data(cell: str) -> bool:
    states = narrates(f"{cell.rstrip('.')}.") or (
        len(cell.split()) > 3 and (cell[-1] == "." or obliges(cell))
    )
    return states or len(cell) > 60 or bool(re.search(r"\d", cell))


def _aside_by_form(raw: str, text: str) -> Part | None:
    if _ANCHOR_LINK.fullmatch(raw) or _CONTENTS_LINE.search(text[-12:]):
        return Part.CONTENTS
    caption = IMAGE.sub("", text).strip()
    if caption != text and (only_presents(caption) or (len(caption.split()) < 4 and not obliges(caption))):
        return Part.IMAGE
    if is_struck(text):
        return Part.STRUCK
    if (
        not re.search(r"\w", text)
        or (only_presents(text) and text[-1] != ":")
        or (len(text) < 40 and _PAGE_NUMBER.fullmatch(text))
    ):
        return Part.LAYOUT
    return None
