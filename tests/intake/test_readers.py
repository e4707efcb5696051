"""The tree that the Word and HTML readers yield. Whole documents are in misread/."""

import random
import re
from itertools import count

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import ignore
from backlog_squad.intake.formats import read_document
from backlog_squad.intake.limits import MARKUP_LIMIT, Allowance
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import walk

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
M = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
ARCHIVE = (
    b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n\n'
)


def document(data, allowance=None):
    data = f"<html>{data}".encode() if isinstance(data, str) else data
    return read_document(Source("spec", data), allowance or Allowance(), ignore)


def texts(data, form=None):
    return [node.text for node in walk(document(data).nodes) if node.text and node.form == form]


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def para(content="", settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if content[:1] in '<' else run(content)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def style(name):
    return f'<w:pStyle w:val="{name}"/>'


def listed(level=0, list_id=1):
    return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'


def numbering(*levels):
    shapes = "".join(
        f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{shape}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
        for at, (shape, pattern) in enumerate(levels)
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    lists = (
        f'<w:num w:numId="{at}"><w:abstractNumId w:val="0"/>{own}</w:num>'
        for at, own in ((1, ""), (2, again))
    )
    return f'<w:abstractNum w:abstractNumId="0">{shapes}</w:abstractNum>{"".join(lists)}'


def text_box(content):
    box = f"<w:txbxContent>{content}</w:txbxContent>"
    forms = f"<Choice><w:drawing>{box}</w:drawing></Choice><Fallback><w:pict>{box}</w:pict></Fallback>"
    return f"<w:r><AlternateContent>{forms}</AlternateContent></w:r>"


def control(content, settings=""):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def field(instruction, shown=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{at}"/></w:r>' for at in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{shown}{end}"


def links(*targets):
    found = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>' for kind, target in targets)
    return {"word/_rels/document.xml.rels": f"<Relationships>{''.join(found)}</Relationships>"}


def test_lists_nest_and_are_marked_as_word_shows_them(docx):
    shapes = numbering(("decimal", "%1."), ("lowerLetter", "%2)"), ("lowerRoman", "(%3)"), ("bullet", "o"))
    places = [listed(0), listed(1), listed(1), listed(2), listed(3), listed(0, 2), listed(1, 2)]
    nodes = document(docx("".join(para("Step", place) for place in places), shapes)).nodes
    assert [node.marker for node in walk(nodes)] == ["1.", "a)", "b)", "(i)", "-", "7.", "a)"]
    assert [len(node.children) for node in nodes] == [2, 1]


def test_a_column_of_empty_numbered_cells_gives_the_ids(docx):
    rows = [[para("", listed()), para(text)] for text in ("Scan.", "Pay.")]
    assert texts(docx(table(*rows), numbering(("decimalZero", "RF%1")))) == ["RF01\nScan.", "RF02\nPay."]


def test_an_outline_level_makes_a_heading_but_not_of_a_sentence_or_a_cover(docx):
    level = '<w:outlineLvl w:val="0"/>'
    styles = f'<w:style w:styleId="Capitulo"><w:pPr>{level}</w:pPr></w:style>'
    body = para("ACME", level) + para("Caixa", style("Capitulo")) + para("Troco", level)
    nodes = document(docx(body + para("O caixa deve dar troco.", level), styles=styles)).nodes
    assert [node.level for node in nodes] == [0, 2, 2, 0]


def test_a_text_box_is_read_once_and_an_unfilled_control_is_hidden(docx):
    body = para(run("Before") + text_box(para("Boxed"))) + control(para("Filled"))
    data = docx(body + control(para("Click here"), "<w:showingPlcHdr/>"))
    assert (texts(data), texts(data, "hidden")) == (["Before", "Boxed", "Filled"], ["Click here"])


def test_a_deleted_paragraph_mark_joins_its_text_to_the_next(docx):
    assert texts(docx(para("Pay by ", "<w:rPr><w:del/></w:rPr>") + para("card."))) == ["Pay by card."]


def test_an_id_that_a_requirements_tool_hid_is_kept_with_its_visible_row(docx):
    cell = para(run("SR12 ", "<w:vanish/>") + run("The till shall beep."))
    body = table([cell, para("High")]).replace("<w:tr>", "<w:tr><w:trPr><w:hidden/></w:trPr>")
    assert texts(docx(body)) == ["SR12 The till shall beep.\nHigh"]


def test_a_sign_from_the_symbol_font_is_the_sign_and_an_unknown_one_is_named(docx):
    at_most = '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>'
    assert texts(docx(para(at_most + run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>')))) == ["≤5 μ"]
    assert "a symbol" in document(docx(para(at_most.replace("Symbol", "Webdings")))).unread[0]


def test_a_link_field_keeps_its_address_and_an_empty_reference_is_named(docx):
    link = field('HYPERLINK "https://a.example/x"', run("the law"))
    read = document(docx(para(run("See ") + link + field("REF _Ref1"))))
    assert read.nodes[0].text == "See the law (https://a.example/x)"
    assert read.unread == [
        'a field with no saved value near "See the law (https://a.example/x)" was not read'
    ]


def test_a_header_is_margin_and_its_logo_no_warning(docx):
    header = f"<w:hdr {W}>{para(run('ACME') + '<w:r><w:pict><imagedata/></w:pict></w:r>')}</w:hdr>"
    data = docx(para("Scan."), **links(("header", "header1.xml")), **{"word/header1.xml": header})
    assert (texts(data), texts(data, "margin"), document(data).unread) == (["Scan."], ["ACME[image]"], [])


def test_what_is_not_read_is_named_with_its_place_and_summed_up_when_there_is_much(docx):
    picture = para("<w:r><w:drawing><blip/></w:drawing></w:r>")
    body = "".join(para(f"Part {number}", style("Heading1")) + picture for number in range(1, 7))
    body += para("<w:r><w:drawing><chart/></w:drawing><w:object><imagedata/><OLEObject/></w:object></w:r>")
    body += para("Annex", style("Heading1")) + '<w:altChunk w:id="aFChunk"/>'
    assert document(docx(body, **links(("aFChunk", "a.rtf")), **{"word/a.rtf": r"{\rtf1 x}"})).unread == [
        '6 pictures were not read: under "Part 1", under "Part 2", under "Part 3", under "Part 4" and 2 more',
        'a chart under "Part 6" was not read',
        '2 embedded objects were not read: under "Part 6", under "Annex"',
    ]


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("<style>p{display:none} .on{display:block}</style><p>a<p class=on>b", ["b"]),
        ("<style>#x{display:block} p.y{display:none}</style><p id=x class=y>a", ["a"]),
        ("<style>p{display:none!important}</style><p style='display:block'>a</p>b", ["b"]),
        ("<style>p::before{display:none} p:hover{display:none}</style><p>a", ["a"]),
        ("<p>10<span style='vertical-align:super'>6</span> by the 1<sup>st</sup>", ["10^6 by the 1st"]),
        ("<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac></math>", ["(a+1)/2"]),
        ("<math><msup><mi>x</mi><mn>2</mn></msup><mi>y</mi></math>", ["x^2 y"]),
        ("<p>a <del>b <i>c</i></del> <code>d</code>", ["a ~~b c~~ `d`"]),
        ("<h2>Till<a href='#till'>¶</a></h2>a<br>b<br><br>c", ["Till", "a\nb", "c"]),
        ("<nav><a href=/>Home</a><main><p>a", ["Home", "a"]),
        ("<article><p>a<footer>b</footer></article><footer>c</footer>", ["a", "b"]),
        ("<p>a<a href=#n id=r><sup>1</sup></a><p>b<ol><li id=n>c <a href=#r>↩</a></ol>", ["a (c)", "b"]),
        ("<p id=a>See <a id=r href=#b>2</a><p id=b>See <a href=#r>1</a>", ["See 2", "See 1"]),
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(page, shown):
    assert texts(page) == shown


def test_a_style_rule_that_is_not_applied_is_named():
    read = document(
        "<style>h1 ~ p { display: none } p:nth-child(2) { display: block }</style><h1>Till</h1><p>a"
    )
    assert read.unread == ['a rule that may hide or strike text under "Till" was not applied']


def test_a_table_inside_markdown_is_read_as_html():
    rows = document(b"# Shop\n\n<table><tr><td colspan=2>a<td>b<tr><td>c<td>d<td>e</table>").nodes[1].children
    assert [row.cells for row in rows] == [("a", "", "b"), ("c", "d", "e")]


@pytest.mark.parametrize(
    "parts", ["word word", "word text", "text word", "word pdf", "pdf word", "sheet sheet", "archive archive"]
)
def test_files_joined_in_one_pipe_are_refused(docx, zipped, parts):
    files = {
        "word": docx(para("RF01: Scan.")),
        "sheet": zipped({"xl/workbook.xml": "<a/>"}),
        "text": b"RF02: Pay.\n" * 10_000,
        "pdf": b"%PDF-1.7\n%%EOF\n",
        "archive": ARCHIVE + b"<p>RF03: Pack.\n--b--\n",
    }
    with pytest.raises(UsageError, match=r"several files.*run a\.docx b\.docx"):
        document(b"".join(files[name] for name in parts.split()))


def test_a_word_file_with_a_final_newline_is_one_file(docx):
    assert texts(docx(para("Scan.")) + b"\r\n") == ["Scan."]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r", b"  \n"])
def test_a_web_archive_reads_the_same_whatever_ends_its_lines(ending):
    encoded = ARCHIVE[:-1] + b"Content-Transfer-Encoding: quoted-printable\n\n<p>Pre=C3=A7o fi=\nxo\n--b--\n"
    saved = b"".join(line + (ending if line else ending.lstrip(b" ")) for line in encoded.splitlines())
    assert texts(saved) == ["Preço fixo"]


def test_a_web_archive_that_was_cut_short_is_refused():
    with pytest.raises(UsageError, match="cut short"):
        document(ARCHIVE + b"<html><p>RF01: The till sh")


def test_the_limits_hold_for_all_sources_together(docx):
    allowance = Allowance()
    allowance.spend("first", "markup", MARKUP_LIMIT - 100)
    for data in (docx(para("Scan.")), "<p>Scan." * 20):
        with pytest.raises(UsageError, match="with the sources before it"):
            document(data, allowance)


def test_merged_cells_cannot_multiply_a_small_page():
    wide = "<table><tr>" + "<td colspan=1000>a" * 2000
    tall = f"<table><tr><td rowspan=0>{'word ' * 20_000}" + "<tr><td>a" * 2000
    for page in (wide, tall):
        with pytest.raises(UsageError, match="too large"):
            document(page)


class Author:
    """Writes the same random document for Word and as a page. Each word is unique, and says if it shows."""

    def __init__(self, seed):
        self.random, self.numbers, self.notes = random.Random(seed), count(), []

    def word(self, kind="seen"):
        return f" {kind}{next(self.numbers)}x "

    def inline(self, depth):
        word, choice = self.word(), self.random.randrange(10 if depth else 8)
        if choice == 8:
            boxed, page = self.blocks(depth - 1)
            return text_box(boxed), f"<span><div>{page}</div></span>"
        if choice == 9:
            self.notes.append(f'<w:footnote w:id="{len(self.notes)}">{para(word)}</w:footnote>')
            return f'<w:r><w:footnoteReference w:id="{len(self.notes) - 1}"/></w:r>', word
        hidden = word.replace("seen", "hidden")
        return [
            (run(word), word),
            (run(word, "<w:b/><w:dstrike/>"), f"<b><s>{word}</s></b>"),
            (run(hidden, "<w:vanish/>"), f"<span hidden>{hidden}</span>"),
            (f"<w:ins>{run(word)}</w:ins><w:moveFrom>{run('gone')}</w:moveFrom>", f"{word}<!--gone-->"),
            (f'<w:hyperlink w:anchor="a">{run(word)}</w:hyperlink>', f"<a href=#a>{word}</a>"),
            (field("REF gone", run(word)), f"<x-tag title=gone>{word}</x-tag>"),
            (control(f"<w:smartTag>{run(word)}</w:smartTag>"), f"<sup>{word}</sup>"),
            (f"<m:oMath {M}><m:r><m:t>{word}</m:t></m:r></m:oMath>", f" <math><mi>{word}</mi></math> "),
        ][choice]

    def block(self, depth):
        choice = self.random.randrange(7 if depth else 4)
        if choice == 4:
            xml, page = self.blocks(depth - 1)
            return control(xml), f"<ul><li>{page}</li></ul>"
        if choice > 4:
            size = range(self.random.randint(1, 3))
            rows = [[self.cell(depth - 1) for _ in range(self.random.randint(1, 3))] for _ in size]
            page = "".join("<tr>" + "".join(cell for _, cell in row) for row in rows)
            return table(*([cell for cell, _ in row] for row in rows)), f"<table>{page}</table>"
        xml, page = map("".join, zip(*(self.inline(depth) for _ in range(3)), strict=True))
        settings = ["", style("Heading1"), listed(self.random.randrange(2)), style("Code")][choice]
        tag = ["div", "h2", "ol", "pre"][choice] if "<div>" not in page else "blockquote"
        return para(xml, settings), f"<{tag}>{page}</{tag}>"

    def cell(self, depth):
        xml, page = self.blocks(depth)
        across, down = self.random.randint(1, 2), self.random.randint(1, 3)
        merged = f'<w:tcPr><w:gridSpan w:val="{across}"/>{"<w:vMerge/>" * (down == 3)}</w:tcPr>'
        return merged + xml, f"<td colspan={across} rowspan={down}>{page}</td>"

    def blocks(self, depth, most=2):
        blocks = [self.block(depth) for _ in range(self.random.randint(1, most))]
        return map("".join, zip(*blocks, strict=True))


@pytest.mark.parametrize("seed", range(40))
def test_every_visible_word_is_in_the_tree_and_no_hidden_word_is_live(docx, seed):
    author = Author(seed)
    xml, page = author.blocks(2, most=8)
    notes = {"word/footnotes.xml": f"<w:footnotes {W}>{''.join(author.notes)}</w:footnotes>"}
    word_file = docx(xml, numbering(("decimal", "%1."), ("decimal", "%1.%2")), **notes)
    for data in (word_file, page):
        nodes = list(walk(document(data).nodes))
        live = " ".join(node.text for node in nodes if node.form != "hidden")
        hidden = " ".join(node.text for node in nodes if node.form == "hidden")
        assert set(re.findall(r"[a-z]+\d+x|gone", live)) == set(re.findall(r"seen\d+x", page))
        assert set(re.findall(r"[a-z]+\d+x", hidden)) == set(re.findall(r"hidden\d+x", page))
