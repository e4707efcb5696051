"""Reads a Word document as Word shows it, with its tracked changes accepted."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from backlog_squad.core.errors import UsageError
from backlog_squad.core.messages import tr
from backlog_squad.intake.readers.counting import whole
from backlog_squad.intake.readers.equations import equation
from backlog_squad.intake.readers.fields import Fields
from backlog_squad.intake.readers.grid import WIDEST, Cell, Row, table_nodes
from backlog_squad.intake.readers.numbering import Numbering
from backlog_squad.intake.readers.package import Package, child, is_on, value
from backlog_squad.intake.readers.reading import Reading, Thing
from backlog_squad.intake.readers.runs import Line, Look, Run, picture, with_form
from backlog_squad.intake.readers.symbols import UNKNOWN, in_font, symbol
from backlog_squad.intake.readers.word_lists import Nesting
from backlog_squad.intake.readers.word_styles import Style, Styles, heading_level, look_of
from backlog_squad.intake.tree import Node, walk

Embedded = Callable[[bytes], list[Node] | None]
"""Reads a file that is inside the document, or gives None if it is of no format that we read."""

_CODE_STYLES = ("code", "source code", "html preformatted", "preformatted text")
_TAG = re.compile(r"\[?[A-Z][A-Z_-]{0,15}\d[\d.]{0,15}\]?\s*")
_REMOVED = ("del", "moveFrom")
_ADDED = ("ins", "moveTo")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_GRAPHICS: dict[str, Thing] = {
    "chart": "chart",
    "relIds": "diagram",
    "OLEObject": "object",
    "control": "object",
}


def read_word(data: bytes, reading: Reading, embedded: Embedded) -> list[Node]:
    try:
        return _Document(Package(data, reading), reading, embedded).read()
    except UsageError:
        raise
    except Exception as error:  # A damaged file fails in zipfile, zlib or expat, each in its own way.
        raise UsageError(
            tr("{name} is a damaged Word file. Open it in Word and save it again.", name=reading.name)
        ) from error


@dataclass
class _Paragraph:
    style: Style
    line: Line = field(default_factory=Line)
    boxes: list[Node] = field(default_factory=list)
    """What its text boxes hold."""


class _Document:
    def __init__(self, package: Package, reading: Reading, embedded: Embedded) -> None:
        self._package = package
        self._reading = reading
        self._embedded = embedded
        self._links = self._main_links = package.links(package.main)
        self._styles = Styles(package.xml(self._part("styles")))
        self._numbering = Numbering(package.xml(self._part("numbering")), self._styles)
        self._fields = Fields(reading)
        self._cover: list[Node] | None = []
        self._notes = {
            f"{kind}Reference": (
                {note.get("id"): note for note in package.xml(self._part(f"{kind}s"))},
                package.links(self._part(f"{kind}s")),
            )
            for kind in ("footnote", "endnote")
        }

    def read(self) -> list[Node]:
        nodes = self._blocks(self._package.xml(self._package.main), Look())
        margins: dict[str, Node] = {}
        for kind, part in self._main_links.values():
            if kind in ("header", "footer"):
                with self._reading.in_margin():
                    found = self._apart(self._package.xml(part), self._package.links(part), Look())
                margins |= {node.text: Node("paragraph", node.text) for node in walk(found) if node.text}
        return nodes + with_form(list(margins.values()), "margin")

    def _part(self, wanted: str) -> str:
        return next((part for kind, part in self._links.values() if kind == wanted), f"word/{wanted}.xml")

    def _apart(self, story: Element, links: dict[str, tuple[str, str]], look: Look) -> list[Node]:
        """Reads a note, a text box or a header, in which no field of the body is open."""
        outer = self._links, self._fields
        self._links, self._fields = links, self._fields.apart()
        nodes = self._blocks(story, look)
        self._links, self._fields = outer
        return nodes

    def _inside(self, parent: Element, wanted: tuple[str, ...], look: Look) -> Iterator[tuple[Element, Look]]:
        """Looks through whatever only wraps content, so that a wrapper we do not know loses nothing."""
        for element in parent:
            if element.tag in wanted:
                yield element, look
            elif element.tag in _REMOVED:
                self._reading.skip("change")
            elif element.tag == "AlternateContent":
                yield from self._inside(_alternative(element), wanted, look)
            elif not element.tag.endswith("Pr"):
                if element.tag in _ADDED:
                    self._reading.skip("change")
                # A content control that nobody filled in shows a hint, which is not the author's text.
                hint = is_on(child(element, "sdtPr", "showingPlcHdr"))
                yield from self._inside(element, wanted, look._replace(hidden=look.hidden or hint))

    def _blocks(self, parent: Element, around: Look) -> list[Node]:
        blocks = Nesting()
        carried: _Paragraph | None = None
        alone = parent.tag == "tc" and len(parent.findall("p")) == 1
        for element, look in self._inside(parent, ("p", "tbl", "altChunk"), around):
            if element.tag != "p":
                blocks.extend(carried.line.nodes() + carried.boxes if carried else [])
                blocks.extend(self._table(element, look) if element.tag == "tbl" else self._chunk(element))
                carried = None
                continue
            style = self._styles.named(value(element, "pPr", "pStyle"))
            paragraph = _Paragraph(style, carried.line, carried.boxes) if carried else _Paragraph(style)
            self._inline(element, paragraph, look)
            self._fields.end_paragraph()
            # Once the deletion of its mark is accepted, a paragraph runs on into the next.
            joined = any(child(element, "pPr", "rPr", change) is not None for change in _REMOVED)
            carried = paragraph if joined else None
            if not joined:
                self._place(element, paragraph, blocks, alone)
        blocks.extend(carried.line.nodes() + carried.boxes if carried else [])
        return blocks.finish()

    def _place(self, element: Element, paragraph: _Paragraph, blocks: Nesting, alone: bool) -> None:
        line, style = paragraph.line, paragraph.style
        _show_tag(line)
        shown = [run for run in line.runs if not run.look.hidden and run.text.strip()]
        mark = look_of(self._styles.of_run(element.find("pPr"), style), Look())
        number = None if mark.hidden and not shown else self._numbering.next(element)
        level = heading_level(element, style, "".join(run.text for run in line.runs))
        # A column of ids is made of cells that hold only an empty numbered paragraph.
        is_counter = alone and not line.runs
        if number and (number.is_id or (is_counter and number.text != "-")):
            if shown or is_counter:
                struck = all(run.look.struck for run in shown) if shown else mark.struck
                bold = bool(shown) and shown[0].look.bold
                line.runs.insert(0, Run(f"{number.text} ", Look(bold=bold, struck=struck)))
            number = None
        if level:
            nodes = line.nodes("heading", level)
            self._note_heading(nodes, by_style=heading_level(Element("p"), style, "") > 0)
        elif style.name in _CODE_STYLES:
            nodes = line.nodes("code")
        else:
            nodes = line.nodes("item", marker=number.text) if number else line.nodes()
        if style.name.startswith(("toc ", "table of figures")):
            with_form([node for node in nodes if node.kind != "heading"], "navigation")
        self._reading.passed(nodes)
        blocks.extend(nodes, number)
        blocks.extend(paragraph.boxes)

    def _note_heading(self, nodes: list[Node], by_style: bool) -> None:
        """Where headings have styles, an outline level before the first of them is a cover's leftover."""
        if self._cover is None or not nodes or nodes[0].kind != "heading" or nodes[0].level == 1:
            return
        if not by_style:
            self._cover.append(nodes[0])
            return
        for line in self._cover:
            if line.level >= nodes[0].level:
                line.kind, line.level = "paragraph", 0
        self._cover = None

    def _inline(self, parent: Element, paragraph: _Paragraph, around: Look) -> None:
        wanted = ("r", "hyperlink", "fldSimple", "m_oMath", "m_oMathPara", "subDoc")
        for element, look in self._inside(parent, wanted, around):
            if element.tag == "r":
                self._run(element, paragraph, look)
            elif element.tag == "hyperlink":
                address = self._links.get(element.get("id", ""), ("", ""))[1]
                if anchor := element.get("anchor"):
                    address = f"{address.partition('#')[0]}#{anchor}"
                self._inline(element, paragraph, look._replace(link=address))
            elif element.tag == "fldSimple":
                self._fields.begin()
                self._fields.instruct(element.get("instr", ""))
                self._fields.separate()
                self._inline(element, paragraph, look)
                self._write(paragraph, self._fields.end(), look)
            elif element.tag == "subDoc":
                self._reading.skip("object")
            else:
                properties = self._styles.of_run(next(element.iter("m_r"), None), paragraph.style)
                self._write(paragraph, equation(element), look_of(properties, look)._replace(shift=""))

    def _run(self, run: Element, paragraph: _Paragraph, around: Look) -> None:
        properties = self._styles.of_run(run, paragraph.style)
        look = look_of(properties, around)
        font = properties["rFonts"].get("ascii", "") if "rFonts" in properties else ""
        if child(run, "rPr", "rPrChange") is not None and (look.struck or look.hidden):
            self._reading.skip("change")
        for element in [one for part in run for one in _alternatives(part)]:
            match element.tag:
                case "t":
                    self._write(paragraph, in_font(element.text or "", font), look)
                case "sym":
                    self._write(paragraph, symbol(element.get("char", "20"), element.get("font", "")), look)
                case "instrText":
                    self._fields.instruct(element.text or "")
                case "fldChar":
                    self._write(paragraph, self._fields.mark(element), look)
                case "footnoteReference" | "endnoteReference":
                    self._note(element, paragraph, look)
                case "commentReference":
                    self._reading.skip("comment")
                case "drawing" | "pict" | "object":
                    self._graphic(element, paragraph, look)
                case "ruby":
                    for base in element.findall("rubyBase"):
                        self._inline(base, paragraph, around)
                case other:
                    self._write(paragraph, _CHARACTERS.get(other, ""), look)

    def _write(self, paragraph: _Paragraph, text: str, look: Look) -> None:
        if text and self._fields.shows():
            if UNKNOWN in text:
                self._reading.skip("symbol")
            paragraph.line.add(text, look._replace(link=link) if (link := self._fields.link) else look)

    def _note(self, reference: Element, paragraph: _Paragraph, look: Look) -> None:
        notes, links = self._notes[reference.tag]
        if (note := notes.pop(reference.get("id"), None)) is not None:
            paragraph.line.cite(self._apart(note, links, Look(struck=look.struck, hidden=look.hidden)))

    def _graphic(self, graphic: Element, paragraph: _Paragraph, look: Look) -> None:
        name = ""
        things: dict[Thing, None] = {}
        wanted = ("txbxContent", "docPr", "blip", "imagedata", "textpath", *_GRAPHICS)
        for element, inner in self._inside(graphic, wanted, Look(hidden=look.hidden)):
            if element.tag == "txbxContent":
                paragraph.boxes += self._apart(element, self._links, inner)
            elif element.tag == "docPr":
                name = element.get("descr", "").strip() or element.get("title", "")
            elif element.tag == "textpath":
                self._write(paragraph, element.get("string", ""), look)
            else:
                things[_GRAPHICS.get(element.tag, "picture")] = None
        if things and not look.hidden:
            # An embedded object comes with a picture of itself.
            self._reading.skip(next((thing for thing in things if thing != "picture"), "picture"))
            self._write(paragraph, picture(name), look._replace(shift=""))

    def _table(self, table: Element, around: Look) -> list[Node]:
        rows = []
        for row, look in self._inside(table, ("tr",), around):
            if child(row, "trPr", "del") is not None:
                self._reading.skip("change")
                continue
            skipped = min(whole(value(row, "trPr", "gridBefore"), 0), WIDEST)
            cells = [Cell([], skipped)] if skipped > 0 else []
            for cell, inner in self._inside(row, ("tc",), look):
                merge = child(cell, "tcPr", "vMerge")
                across = min(max(whole(value(cell, "tcPr", "gridSpan"), 1), 1), WIDEST)
                continues = merge is not None and value(merge) != "restart"
                # Word neither shows nor counts the empty numbered paragraph of a cell that is merged away.
                blank = continues and next(cell.iter("r"), None) is None
                cells.append(Cell([] if blank else self._blocks(cell, inner), across, continues=continues))
            rows.append(Row(cells, is_on(child(row, "trPr", "tblHeader"))))
        return table_nodes(rows, self._reading)

    def _chunk(self, chunk: Element) -> list[Node]:
        data = self._package.data(self._links.get(chunk.get("id", ""), ("", ""))[1])
        nodes = self._embedded(data) if data else None
        if nodes is None:
            self._reading.skip("object")
            self._reading.passed([])
        return nodes or []


def _show_tag(line: Line) -> None:
    """Requirements tools, such as RequisitePro, put each id as hidden text before the visible sentence."""
    first = next((at for at, run in enumerate(line.runs) if not run.look.hidden), 0)
    tag = "".join(run.text for run in line.runs[:first])
    shown = "".join(run.text for run in line.runs[first:]).split(maxsplit=1)
    # Before a visible id, a hidden one is the id that it replaced.
    if _TAG.fullmatch(tag) and shown and not any(map(str.isdigit, shown[0])):
        line.runs[:first] = [Run(f"{tag} ", line.runs[first].look)]


def _alternative(choices: Element) -> Element:
    """The same content is there twice. A drawing is fuller in its new form, all else in its old."""
    drawn = [choice for choice in choices if next(choice.iter("drawing"), None) is not None]
    return next(iter([*drawn, *choices[-1:]]), Element("nothing"))


def _alternatives(element: Element) -> list[Element]:
    return list(_alternative(element)) if element.tag == "AlternateContent" else [element]
