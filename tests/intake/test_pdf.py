"""What the PDF reader makes of a page. The files in misread/ come from real typesetters."""

import pytest
from pypdf.annotations import Link, Text

from backlog_squad.core.errors import UsageError
from backlog_squad.core.events import PagesRead, ignore
from backlog_squad.intake.limits import ELEMENT_LIMIT, MARKUP_LIMIT, PAGE_LIMIT, Allowance
from backlog_squad.intake.readers.pdf.hyphens import Hyphens
from backlog_squad.intake.readers.pdf.reader import read_pdf
from backlog_squad.intake.source import Source
from backlog_squad.intake.tree import walk
from tests.support.pdf import PICTURE, document, grid, line, text

RULE = text(100, "RF01: The clerk shall scan each parcel.")
FULL = "The depot shall keep a record of each parcel that arrives, with its weight, its sender and its"


def read(*pages, **options):
    return read_pdf(Source("spec", document(*pages, **options)), Allowance(), ignore)


def body(*pages, **options):
    nodes = walk(read(*pages, **options).nodes)
    shown = (node for node in nodes if node.form != "margin" and node.kind != "table")
    return [node.cells or " ".join(node.text.split()) for node in shown]


def outline(nodes):
    return [(node.marker, node.text, *outline(node.children)) for node in nodes]


def test_headings_are_ranked_by_size_and_then_weight():
    page = [text(60, "Depot", size=20), RULE, text(130, "Parcels", size=14, font="bold")]
    page += [text(160, "Labels", size=14), text(190, "Notes", font="bold")]
    nodes = read(page).nodes
    assert [node.level for node in nodes] == [1, 0, 2, 3, 0]
    assert nodes[-1].bold


def test_a_bold_numbered_line_is_no_list_item():
    node = read([RULE, text(130, "7. Upkeep", font="bold")]).nodes[-1]
    assert (node.kind, node.text, node.bold) == ("paragraph", "7. Upkeep", True)


def test_lists_nest_by_indent_with_typed_drawn_and_word_bullets():
    page = [text(100, "1. Weigh it."), text(114, "o", 90, font="typed"), text(114, "In grams.", 108)]
    page += ["112 715 3 3 re f", text(128, "Rounded up.", 122), text(142, "2. Send it.")]
    assert outline(read(page).nodes) == [
        ("1.", "Weigh it.", ("-", "In grams.", ("-", "Rounded up."))),
        ("2.", "Send it."),
    ]


@pytest.mark.parametrize("rest", ["destination.", "Post Office.", "- if known - value."])
def test_a_paragraph_runs_on_over_a_page_break(rest):
    assert body([text(760, FULL)], [text(72, rest)]) == [f"{FULL} {rest}"]


def test_a_finished_sentence_at_the_foot_of_a_page_ends_its_paragraph():
    assert len(body([text(760, f"{FULL} fee.")], [text(72, "Labels shall be printed.")])) == 2


def test_an_exponent_is_marked_and_an_ordinal_is_not():
    page = [text(100, "10", font="typed"), text(96, "6", 84, size=7)]
    page += [text(130, "21", font="typed"), text(126, "st", 84, size=7)]
    assert body(page) == ["10^6", "21st"]


def test_a_line_through_words_strikes_them_and_an_underline_does_not():
    page = [text(100, "Send by fax or mail", font="typed"), line(120, 97, 156, 97), line(162, 101, 186, 101)]
    assert body(page) == ["Send by ~~fax or~~ mail"]


def test_a_table_goes_on_without_its_header_and_a_new_form_does_not():
    edges = [72, 150, 400]
    first = [grid(700, edges, [("ID", "RF01"), ("Flow", "The clerk scans")])]
    second = [grid(72, edges, [("", "the parcel."), ("Actor", "Clerk")])]
    third = [grid(72, edges, [("ID", "RF02"), ("Flow", "The van leaves.")])]
    assert [[row.cells for row in table.children] for table in read(first, second, third).nodes] == [
        [("ID", "RF01"), ("Flow", "The clerk scans the parcel."), ("Actor", "Clerk")],
        [("ID", "RF02"), ("Flow", "The van leaves.")],
    ]


@pytest.mark.parametrize(("cells", "rows"), [(("", "Anna signs.", "High"), 2), (("", "RF03", "Pay."), 3)])
def test_a_row_with_no_first_cell_after_a_page_break_is_new_only_with_an_id(cells, rows):
    edges = [72, 150, 300, 400]
    first = [grid(700, edges, [("Vans", "RF01", "Load."), ("Bikes", "RF02", "Ride.")])]
    assert len(body(first, [grid(72, edges, [cells])])) == rows


def test_cells_whose_borders_are_filled_frames_make_a_table():
    frames = [f"{x} {y} 100 20 re {x + 1} {y + 1} 98 18 re f*" for x in (72, 173) for y in (735, 714)]
    words = [text(100, "Actor", 76), text(100, "Clerk", 177), text(121, "Goal", 76), text(121, "Scan", 177)]
    assert body([*frames, *words]) == [("Actor", "Clerk"), ("Goal", "Scan")]


def test_the_repeated_header_of_an_unruled_table_is_no_margin():
    def part(top, number):
        rows = [("ID", "Rule", "Rank"), (f"RF{number}1", "Scan.", "High"), (f"RF{number}2", "Send.", "Low")]
        return [
            text(top + 20 * at, cell, x, font="plain" if at else "bold")
            for at, row in enumerate(rows)
            for x, cell in zip((72, 150, 300), row, strict=True)
        ]

    (table,) = read(part(500, 1), part(72, 2), part(72, 3)).nodes
    assert [row.cells[0] for row in table.children] == ["ID", "RF11", "RF12", "RF21", "RF22", "RF31", "RF32"]


def test_bullets_that_are_drawn_last_stay_in_their_columns():
    places = [(x, y) for x in (90, 330) for y in (300, 320, 340)]
    page = [text(y, f"The clerk shall scan parcel {x + y}.", x) for x, y in places]
    nodes = read([*page, *(text(y, "•", x - 12) for x, y in places)]).nodes
    assert outline(nodes) == [("-", f"The clerk shall scan parcel {x + y}.") for x, y in places]


def test_a_column_name_written_upwards_stays_in_its_cell():
    page = [grid(100, [72, 150, 200], [("Role\n\n", ""), ("Clerk", "yes")])]
    assert body([*page, text(138, "Scans", 170, turn="0 1 -1 0")]) == [("Role", "Scans"), ("Clerk", "yes")]


def test_a_page_on_its_side_is_read_upright():
    turned = [text(700, words, x, turn="0 1 -1 0") for x, words in ((100, "Scan it."), (130, "Send it."))]
    assert body(turned, change=lambda writer: writer.pages[0].rotate(90)) == ["Scan it.", "Send it."]


def test_aligned_columns_are_a_table_but_hanging_numbers_are_not():
    rows = [("RF01", "Scan each", "High"), ("", "parcel", ""), ("RF02", "Print a label", "Low")]
    rows += [("RF03", "Call the van", "Low")]
    page = [
        text(100 + 12 * at, cell, x)
        for at, row in enumerate(rows)
        for x, cell in zip((72, 150, 300), row, strict=True)
    ]
    page += [text(y, part, x) for y in (300, 320, 340) for x, part in ((72, f"3.{y}"), (120, "It works."))]
    assert body(page) == [
        ("RF01", "Scan each parcel", "High"),
        *rows[2:],
        *(f"3.{y} It works." for y in (300, 320, 340)),
    ]


def test_a_footer_is_a_margin_even_where_its_chapter_changes():
    pages = [
        [text(300, f"Rule {name}."), text(800, name), text(800, str(number), 500)]
        for number, name in enumerate(("Tri", "Envoi", "Retour"), 7)
    ]
    assert [node.text for node in read(*pages).nodes if node.form == "margin"] == [
        "Tri 7",
        "Envoi 8",
        "Retour 9",
    ]


def test_an_id_that_opens_each_page_is_no_header():
    pages = [[text(72, f"Requirement {number}"), text(300, f"It does {number}.")] for number in (1, 2, 3)]
    assert not [node for node in read(*pages).nodes if node.form]


@pytest.mark.parametrize(
    ("broken", "elsewhere", "mended"),
    [
        ("Rech-\nnung", "", "Rechnung"),
        ("porte-\nmonnaie", "un porte-monnaie", "porte-monnaie"),
        ("data-\nbase", "data base database", "database"),
        ("guarda-\n-chuva", "", "guarda-chuva"),
        ("RF-\n01", "", "RF-01"),
        ("e-\nmail", "", "e-mail"),
        ("Kunden-\nKonto", "", "Kunden-Konto"),
        ("cadastrá-\nlo", "a document that breaks no\nother word " * 50, "cadastrá-lo"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(broken, elsewhere, mended):
    assert Hyphens([broken, elsewhere]).mend(broken) == mended


def test_pictures_annotations_and_attachments_are_named_but_links_and_blank_pages_are_not():
    def annotate(writer):
        writer.add_annotation(0, Link(rect=(72, 72, 99, 99), url="https://example.com"))
        writer.add_annotation(1, Text(rect=(72, 72, 99, 99), text="Too slow?"))
        writer.add_attachment("rules.txt", b"More rules")

    pages = [[text(300, f"Rule {name}."), PICTURE] for name in "AB"]
    assert read(*pages, [], [PICTURE], change=annotate).unread == [
        "the scan or picture that fills page 4 was not read. Run OCR on it if it holds text",
        "pictures on pages 1-2 were not read",
        "comments or other annotations on page 2 were not read",
        "the files attached to it were not read",
    ]


def test_text_and_lines_inside_a_form_are_read():
    form = grid(100, [72, 150, 400], [("RF01", "Scan."), ("RF02", "Send.")])
    assert body(["q 1 0 0 1 30 -200 cm /form Do Q"], form=form) == [("RF01", "Scan."), ("RF02", "Send.")]


def test_progress_is_told_page_by_page():
    events = []
    read_pdf(Source("a.pdf", document([RULE], [])), Allowance(), events.append)
    assert events == [PagesRead("a.pdf", 1, 2), PagesRead("a.pdf", 2, 2)]


REFUSED = {
    "no text layer": lambda: document([PICTURE, text(800, "1")], [PICTURE, text(800, "2")]),
    "several PDFs.*run a.pdf b.pdf": lambda: document([RULE]) * 2,
    "damaged": lambda: document([RULE])[:300],
    "5 MB of text": lambda: document(
        [grid(20, [72, 500, 550], [("\n" * 60, "")]), *(line(500, y, 550, y) for y in range(30, 750, 7))]
        + [text(y, "a", 510, size=4) for y in range(35, 750, 7)]
        + [text(y, f"{y} long " * 50, 80, size=1) for y in range(30, 750, 3)]
    ),
    "20 MB unpacked": lambda: document([" " * (MARKUP_LIMIT + 1)]),
    "drawing commands": lambda: document(
        ["/form Do"] * 1000, form="0 0 1 1 re f\n" * (ELEMENT_LIMIT // 1000)
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(UsageError, match=f"^spec .*{cause}"):
        read_pdf(Source("spec", REFUSED[cause]()), Allowance(), ignore)


def test_pages_count_with_those_of_earlier_sources_before_any_is_read():
    allowance, events = Allowance(), []
    allowance.spend("a.pdf", "pages", PAGE_LIMIT - 1)
    with pytest.raises(UsageError, match="with the sources before it, is too large"):
        read_pdf(Source("b.pdf", document([RULE], [RULE])), allowance, events.append)
    assert not events
