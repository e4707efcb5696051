"""One spec saved in many ways, and the files that are refused."""

import io
import subprocess
import sys
import unicodedata

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.limits import ELEMENT_LIMIT, MARKUP_LIMIT, SIZE_LIMIT, TEXT_LIMIT
from backlog_squad.intake.reader import parse_spec, read_spec, read_stream

MARKDOWN = """# Loja

## Caixa

RF01 – O caixa lê o código de cada produto, soma os preços e mostra o total ao cliente.

O gerente deve aprovar a devolução.

## Glossário

Caixa: quem cobra.
"""
LINES = [line.lstrip("# ") for line in MARKDOWN.split("\n") if line]
OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def outcome(data):
    spec = parse_spec(data, "spec")
    return spec.title, spec.language, spec.requirements


def texts(data):
    return {found.id: found.text for found in parse_spec(data, "spec").requirements}


def paragraph(text, style="", list_id="", level=0):
    properties = f'<w:pStyle w:val="{style}"/>' if style else ""
    if list_id:
        properties += f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def scheme(number, *patterns, style="decimal"):
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
        for level, pattern in enumerate(patterns)
    )
    return (
        f'<w:abstractNum w:abstractNumId="{number}">{levels}</w:abstractNum>'
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    )


SAVES = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 BE": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "zero-width spaces": lambda text: text.replace("R", "R\u200b").replace("o", "o\xad").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "colour codes": lambda text: f"\x1b[32m{text}\x1b[0m".encode(),
    "title block": lambda text: f"ACME Ltda\nVersão: 2\n\n{text}".encode(),
}


@pytest.mark.parametrize("save", SAVES)
def test_a_file_as_people_save_it_equals_the_clean_one(examples, save):
    for text in (MARKDOWN, *(path.read_text(encoding="utf-8") for path in examples.glob("*.md"))):
        assert outcome(SAVES[save](text)) == outcome(text.encode())


def test_utf8_full_of_symbols_is_not_taken_for_cp1252():
    text = "A→B — **x**|`y`|[z]→{w} §§ ¶ ±×÷"
    assert parse_spec(f"RF01: {text}".encode(), "spec").requirements[0].text == text.replace("**", "")


def test_plain_text_equals_markdown():
    assert outcome("\n".join(LINES).encode()) == outcome(MARKDOWN.encode())


def test_a_page_equals_markdown():
    page = (
        "<!DOCTYPE html><title>x</title><style>p { color: red }</style><script>must()</script>"
        "<h1>{}</h1><h2>{}</h2><p>{}<p>{}<h2>{}</h2><ul><li>{}".replace("{ color: red }", "{{}}")
    )
    assert outcome(page.format(*LINES).encode()) == outcome(MARKDOWN.encode())


def test_a_word_file_equals_markdown(docx):
    body = "".join(map(paragraph, LINES, ["Title", "Heading1", "", "", "Heading1", ""]))
    assert outcome(docx(body)) == outcome(MARKDOWN.encode())


def test_a_pdf_equals_markdown_across_a_page_break_with_its_margins(pdf):
    start, end = LINES[2].split(" e mostra ")
    first = [
        (800, 9, "ACME"),
        (740, 20, "Loja"),
        (700, 14, "Caixa"),
        (680, 11, start),
        (40, 9, "Página 1 de 2"),
    ]
    second = [(800, 9, "ACME"), (740, 11, f"e mostra {end}"), (715, 11, LINES[3]), (680, 14, "Glossário")]
    second += [(660, 11, LINES[5]), (40, 9, "Página 2 de 2")]
    assert outcome(pdf(first, second)) == outcome(MARKDOWN.encode())


def test_a_pdf_that_opens_without_a_password_is_read(pdf):
    assert texts(pdf([(700, 11, "RF01: Scan.")], password="")) == {"RF01": "Scan."}


def test_ids_that_word_numbers_automatically_are_kept(docx):
    numbering = scheme(1, "RF%1", style="decimalZero") + scheme(2, "%1.", "%1.%2")
    listed = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    style = f'<w:style w:type="paragraph" w:styleId="Req">{listed}</w:style>'
    body = [paragraph("Scan goods.", list_id=1), paragraph("Take payment.", style="Req")]
    body += [paragraph("Speed", "Heading1", list_id=2)]
    body += [paragraph(f"It shall {verb}.", list_id=2, level=1) for verb in ("start", "stop")]
    assert texts(docx("".join(body), numbering, style)) == {
        "RF01": "Scan goods.",
        "RF02": "Take payment.",
        "1.1": "It shall start.",
        "1.2": "It shall stop.",
    }


def test_tracked_changes_count_as_accepted(docx):
    runs = "<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins><w:r><w:t>9</w:t></w:r></w:ins>"
    assert texts(docx(f"<w:p><w:r><w:t>RF01: Wait </w:t></w:r>{runs}</w:p>")) == {"RF01": "Wait 9"}


def test_a_page_keeps_merged_cells_and_literal_marks():
    page = b"""<table><tr><th>Area<th>ID<th>Text
        <tr><td rowspan=2>Till<td>RF01<td><p>Must scan a|b</p><ul><li>fast</ul>
        <tr><td>RF02<td>Must show &lt;b&gt; and *x* at 10<sup>3</sup></table>"""
    assert texts(page) == {
        "RF01": "Must scan a|b\n- fast\nArea: Till",
        "RF02": "Must show <b> and *x* at 10^3\nArea: Till",
    }


def test_a_pipe_equals_a_file_whatever_its_name(docx, tmp_path):
    data = docx(paragraph("RF01: Scan."))
    (tmp_path / "spec.md").write_bytes(data)
    assert read_spec(tmp_path / "spec.md") == read_stream(io.BytesIO(data), "spec.md")


def test_markdown_loads_no_converter(examples):
    script = (
        "import sys, pathlib, backlog_squad.intake.reader as reader;"
        "reader.read_spec(pathlib.Path(sys.argv[1]));"
        "print({'selectolax', 'tinycss2', 'pypdf'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, examples / "exemplo_estorno.md"]
    assert subprocess.check_output(command, cwd=examples.parent, text=True).strip() == "set()"


REFUSED = {
    "is empty": lambda **_: b"\xef\xbb\xbf \n",
    "no requirements": lambda **_: b"# Shop\n## Glossary\n- Till: a desk.",
    "binary": lambda **_: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    r"old Office file, such as a \.doc": lambda **_: OLD_OFFICE,
    "locked with a password": lambda **_: OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"),
    "RTF": lambda **_: rb"{\rtf1 Shop}",
    "web archive": lambda **_: b"MIME-Version: 1.0\n",
    "no Word document": lambda zipped, **_: zipped({"xl/workbook.xml": "<a/>"}),
    "damaged Word file": lambda docx, **_: docx(paragraph("RF01: Scan."))[:-30],
    "damaged Word": lambda zipped, **_: zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}),
    "20 MB unpacked": lambda docx, **_: docx(" " * MARKUP_LIMIT),
    "1,000,000 tags": lambda docx, **_: docx("<w:p/>" * ELEMENT_LIMIT),
    "no text layer": lambda pdf, **_: pdf([]),
    "locked PDF": lambda pdf, **_: pdf([(700, 11, "RF01: Scan.")], password="secret"),
    "damaged PDF": lambda **_: b"%PDF-1.7\nnothing more",
    "nested too deeply": lambda **_: b"<div>" * 100_000,
    "5 MB of text": lambda **_: b"a " * TEXT_LIMIT,
    "50 MB for a file": lambda **_: bytes(SIZE_LIMIT + 1),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_source_the_cause_and_a_remedy(docx, pdf, zipped, cause):
    with pytest.raises(UsageError, match=rf"^my\.spec .*{cause}.*\. [A-Z].+\.$"):
        parse_spec(REFUSED[cause](docx=docx, pdf=pdf, zipped=zipped), "my.spec")


def test_a_folder_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(UsageError, match="is a folder"):
        read_spec(tmp_path)
    with pytest.raises(UsageError, match="No such file"):
        read_spec(tmp_path / "spec.md")


def test_a_stream_is_not_read_past_the_limit():
    stream = io.BytesIO(bytes(SIZE_LIMIT + 100))
    with pytest.raises(UsageError, match="too large"):
        read_stream(stream)
    assert stream.tell() == SIZE_LIMIT + 1
