"""Reads HTML as a browser shows it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.readers.counting import spelled, whole
from backlog_squad.intake.readers.css import Styles, styled
from backlog_squad.intake.readers.grid import WIDEST, Cell, Row, table_nodes
from backlog_squad.intake.readers.page_notes import ancestors, find_footnotes
from backlog_squad.intake.readers.reading import Reading, Thing
from backlog_squad.intake.readers.runs import Line, Look, grouped, picture, side_by_side, with_form
from backlog_squad.intake.tree import Form, Node

_DEEPEST = 200
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*)")
_SELF_CLOSING = re.compile(
    "p|li|dt|dd|tr|td|th|thead|tbody|option|br|hr|img|input|meta|link|col|wbr|area|source|path|rect|circle|line"
    "|polygon|polyline|use|stop"
)
_HEADING = re.compile("h[1-6]")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|figure"
    "|footer|form|h[1-6]|header|hgroup|hr|legend|li|main|menu|nav|ol|option|p|pre|section|summary|table|ul"
)
_NEVER_SHOWN = {"script", "style", "template", "title", "noscript", "annotation", "annotation-xml", "xml"}
_NOT_TEXT: dict[str, Thing] = {
    "svg": "picture",
    "canvas": "picture",
    "object": "object",
    "embed": "object",
    "iframe": "frame",
    "video": "frame",
    "audio": "frame",
}
_DEFAULT_STYLES = {
    **{name: {"text-decoration": "line-through"} for name in ("s", "strike", "del")},
    "sup": {"vertical-align": "super"},
    "sub": {"vertical-align": "sub"},
}
_FURNITURE: dict[Form, str] = {
    "navigation": "nav, [role=navigation], [role=search], #breadcrumbs, .breadcrumbs, .breadcrumb, .navbar",
    "margin": "[role=banner], [role=contentinfo], #footer, "
    ":is(header, footer):not(:is(article, section, main, blockquote, figure, li, td) *)",
    "properties": ".page-metadata",
}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_MATH_SIGNS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "munderover": "_^"}


def read_page(html: str, reading: Reading) -> list[Node]:
    reading.spend("markup", len(html))
    reading.spend("elements", html.count("<"))
    too_deep = UsageError(
        tr("{name} has HTML nested too deeply to read. Save it as .docx or plain text.", name=reading.name)
    )
    if _depth(html) > _DEEPEST:
        raise too_deep
    try:
        return _Page(LexborHTMLParser(html), reading).read()
    except RecursionError as error:
        raise too_deep from error


def _depth(html: str) -> int:
    """Parsing takes time quadratic in the depth, so it is measured first."""
    opened: list[str] = []
    for closing, name in (tag.groups() for tag in _TAG.finditer(html.lower())):
        if closing and name in opened:
            while opened.pop() != name:
                pass
        elif not closing and not _SELF_CLOSING.fullmatch(name):
            opened.append(name)
            if len(opened) > _DEEPEST:
                break
    return len(opened)


class _Flow:
    """The blocks of one element so far, and the line that is still open."""

    def __init__(self, reading: Reading, level: int = 0) -> None:
        self.nodes: list[Node] = []
        self.line = Line()
        self.after_break = False
        self.level = level
        self._reading = reading

    def close(self) -> list[Node]:
        if self.line.runs or self.line.notes:
            nodes = self.line.nodes("heading" if self.level else "paragraph", self.level)
            self._reading.passed(nodes)
            self.nodes += nodes
            self.line = Line()
        return self.nodes


class _Page:
    def __init__(self, page: LexborHTMLParser, reading: Reading) -> None:
        self._page = page
        self._reading = reading
        self._styles = Styles(page, reading)
        self._furniture = {tag.mem_id: form for form, tags in _FURNITURE.items() for tag in page.css(tags)}
        titles = page.css("h1")
        # The header around the only title is the document's own, with its subtitle or summary.
        if len(titles) == 1:
            for tag in ancestors(titles[0]):
                self._furniture.pop(tag.mem_id, None)
        self._notes, self._elsewhere = find_footnotes(page)

    def read(self) -> list[Node]:
        if self._page.body is None:  # A page of frames has none.
            self._reading.skip("frame")
            return []
        nodes = self._blocks(self._page.body, Look())
        title = self._page.css_first("head > title")
        line = Line()
        line.add(" ".join(title.text().split()) if title else "", Look())
        if any(node.level == 1 for node in nodes):
            return with_form(line.nodes(), "margin") + nodes
        return line.nodes("heading", 1) + nodes

    def _look(self, tag: LexborNode, look: Look) -> Look:
        style = _DEFAULT_STYLES.get(tag.tag or "", {}) | self._styles.of(tag)
        if "hidden" in tag.attrs and tag.attrs["hidden"] != "until-found":
            style.setdefault("display", "none")
        look = look._replace(bold=True) if tag.tag in ("b", "strong") else look
        return styled(look, style) if style else look

    def _blocks(self, parent: LexborNode, look: Look, level: int = 0) -> list[Node]:
        flow = _Flow(self._reading, level)
        self._fill(flow, parent, look)
        return flow.close()

    def _fill(self, flow: _Flow, parent: LexborNode, look: Look) -> None:
        for child in parent.iter(include_text=True):
            name = child.tag or ""
            if child.is_text_node:
                text = re.sub(r"\s+", " ", child.text_content or "")
                flow.line.add(text, look)
                flow.after_break = flow.after_break and not text.strip()
            elif not child.is_element_node or name in _NEVER_SHOWN or child.mem_id in self._elsewhere:
                continue
            elif _BLOCK.fullmatch(name) and not flow.level:
                flow.close().extend(self._block(child, self._look(child, look)))
            else:
                self._inline(flow, child, self._look(child, look))

    def _inline(self, flow: _Flow, tag: LexborNode, look: Look) -> None:
        name, line = tag.tag or "", flow.line
        if name == "br":
            below = (tag.next.text_content or "") if tag.next else ""
            # Typed by hand, a paragraph often ends in one <br> at the end of its line.
            ends_line = below.lstrip(" ").startswith("\n") and not below.lstrip()[:1].islower()
            if (flow.after_break or ends_line) and not flow.level:
                flow.close()
            flow.line.add("\n", look)
            flow.after_break = True
        elif name == "img" or name in _NOT_TEXT:
            self._not_text(line, tag, look)
        elif name == "input" and tag.attrs.get("type") not in ("hidden", "checkbox", "radio", "password"):
            line.add(f" {tag.attrs.get('value') or ''} ", look)
        elif name == "math":
            line.add(_formula(tag), look)
        elif note := self._notes.pop(tag.mem_id, None):
            line.cite(self._blocks(note, Look(hidden=look.hidden, struck=look.struck)))
        elif name == "a":
            link = (tag.attrs.get("href") or "").strip()
            # The "¶" or "#" that a site puts beside each heading is no part of its name.
            if not (flow.level and link.startswith("#") and tag.text(strip=True) in ("¶", "#", "§", "🔗")):
                self._fill(flow, tag, look._replace(link=link or look.link))
        else:
            apart = _BLOCK.fullmatch(name) or name == "button"
            if apart:
                line.add(" ", look)
            self._fill(flow, tag, look._replace(code=True) if name in ("code", "kbd", "samp") else look)
            if apart:
                flow.line.add(" ", look)

    def _not_text(self, line: Line, tag: LexborNode, look: Look) -> None:
        if look.hidden or tag.attrs.get("aria-hidden") == "true":
            return
        self._reading.skip(_NOT_TEXT.get(tag.tag or "", "picture"))
        if tag.tag == "img":
            line.add(picture(tag.attrs.get("alt") or ""), look)

    def _block(self, tag: LexborNode, look: Look) -> list[Node]:
        name = tag.tag or ""
        if name == "table":
            nodes = self._table(tag, look)
        elif name in ("ul", "ol", "menu"):
            nodes = self._list(tag, look)
        elif name == "li":
            nodes = _as_item(self._blocks(tag, look), "-")
        elif name == "pre":
            line = Line()
            self._verbatim(line, tag, look)
            nodes = line.nodes("code")
        else:
            nodes = self._blocks(tag, look, int(name[1]) if _HEADING.fullmatch(name) else 0)
        form = self._furniture.get(tag.mem_id)
        # One that holds the page's sections was left open, or is a wrapper with an unlucky name.
        if form and sum(node.kind == "heading" for node in nodes) < 3 and not tag.css_first("main"):
            with_form([node for node in nodes if node.level != 1], form)
        return nodes

    def _verbatim(self, line: Line, parent: LexborNode, look: Look) -> None:
        for child in parent.iter(include_text=True):
            if child.is_text_node:
                line.add(child.text_content or "", look)
            elif child.is_element_node and child.tag not in _NEVER_SHOWN:
                self._verbatim(line, child, self._look(child, look))
                line.add("\n" if child.tag == "br" or _BLOCK.fullmatch(child.tag or "") else "", look)

    def _list(self, tag: LexborNode, look: Look) -> list[Node]:
        flow = _Flow(self._reading)
        number = whole(tag.attrs.get("start"), 1)
        style = _LIST_STYLES.get(tag.attrs.get("type") or "", "decimal")
        for child in tag.iter(include_text=True):
            if child.mem_id in self._elsewhere:
                continue
            if child.tag == "li":
                number = whole(child.attrs.get("value"), number)
                marker = f"{spelled(number, style)}." if tag.tag == "ol" else "-"
                inner = self._look(child, look)
                flow.close().extend(_as_item(self._blocks(child, inner), marker))
                number += not inner.hidden
            elif child.is_text_node:
                flow.line.add(re.sub(r"\s+", " ", child.text_content or ""), look)
            elif child.is_element_node and child.tag not in _NEVER_SHOWN:
                nodes = flow.close()
                # Editors write a nested list beside its item, and browsers indent it all the same.
                nested = child.tag in ("ul", "ol") and nodes and nodes[-1].kind == "item"
                (nodes[-1].children if nested else nodes).extend(self._block(child, self._look(child, look)))
        return flow.close()

    def _table(self, table: LexborNode, look: Look) -> list[Node]:
        captions: list[Node] = []
        rows: list[Row] = []
        for group in table.iter():
            inner = self._look(group, look) if group.is_element_node else look
            if group.tag == "caption":
                captions += self._blocks(group, inner)
                continue
            tags = [tag for tag in group.iter() if tag.tag == "tr"]
            for number, tag in enumerate(tags):
                rows.append(self._row(tag, self._look(tag, inner), len(tags) - number))
                rows[-1].is_header |= group.tag == "thead"
        return captions + table_nodes(rows, self._reading)

    def _row(self, row: LexborNode, look: Look, rows_left: int) -> Row:
        tags = [tag for tag in row.iter() if tag.tag in ("td", "th")]
        cells = []
        for tag in tags:
            across = min(max(whole(tag.attrs.get("colspan"), 1), 1), WIDEST)
            down = min(whole(tag.attrs.get("rowspan"), 1) or rows_left, rows_left)
            cells.append(Cell(self._blocks(tag, self._look(tag, look)), across, down))
        return Row(cells, bool(tags) and all(tag.tag == "th" for tag in tags))


def _as_item(nodes: list[Node], marker: str) -> list[Node]:
    """A list that only numbers headings, or only indents another list, leaves its blocks as they are."""
    shown = [node for node in nodes if node.form != "hidden"]
    if not shown or shown[0].kind != "paragraph":
        return nodes
    item = shown[0]
    end = next((at for at, node in enumerate(nodes) if node.kind == "heading"), len(nodes))
    item.kind, item.marker, item.children = "item", marker, [node for node in nodes[:end] if node is not item]
    return [item, *nodes[end:]]


def _formula(tag: LexborNode) -> str:
    """MathML on one line."""
    if tag.is_text_node:
        return (tag.text_content or "").strip()
    children = (child for child in tag.iter(include_text=True) if child.tag not in _NEVER_SHOWN)
    terms = [term for child in children if not child.is_comment_node and (term := _formula(child))]
    if signs := _MATH_SIGNS.get(tag.tag or ""):
        return "".join(
            sign + grouped(term) for sign, term in zip(["", *signs, *" " * len(terms)], terms, strict=False)
        )
    if tag.tag in ("msqrt", "mroot"):
        return f"√({''.join(terms)})" if tag.tag == "msqrt" else f"root({', '.join(terms)})"
    separator = {"mtable": "; ", "mtr": ", "}.get(tag.tag or "")
    return separator.join(terms) if separator else side_by_side(terms)
