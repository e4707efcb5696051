"""Text with no ids: how it is cut, what is set aside, and the title and language."""

import re

import pytest

from backlog_squad.core.spec import wording
from backlog_squad.intake.extraction import extract
from backlog_squad.intake.tree import Document, Node


def test_a_spec_that_numbers_only_some_requirements_keeps_the_others(read):
    spec = read(
        "RF01: Clerks sign in.\n\nManagers must approve refunds.\n\n- RF02: Guests pay.\n- Guests leave."
    )
    assert [(found.labelled, found.text) for found in spec.requirements] == [
        (True, "Clerks sign in."),
        (False, "Managers must approve refunds."),
        (True, "Guests pay."),
        (False, "Guests leave."),
    ]
    assert re.fullmatch("P-[0-9a-f]{6}", spec.requirements[1].id)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Book a class\n   - by phone\n2. Cancel it", ["Book a class\n- by phone", "Cancel it"]),
        ("It must run on:\n- iOS\n- Android", ["It must run on:\n- iOS\n- Android"]),
        ("Features:\n- Booking\n- Waitlist", ["Booking", "Waitlist"]),
        ("- Admin\n  - Must add coaches\n  - Must drop them", ["Must add coaches", "Must drop them"]),
        ("| # | What | Goal |\n|-|-|-|\n| 1 | Start-up | 2 s |", ["Start-up\nGoal: 2 s"]),
        (
            "We must book. We must pay. It is quick. We can go.",
            ["We must book.", "We must pay. It is quick.", "We can go."],
        ),
        ("### Export to PDF\n### Export to CSV", ["Export to PDF", "Export to CSV"]),
        (
            "### Book\n#### Actors\nMember\n#### Main flow\n1. Pick",
            ["Book\nActors\nMember\nMain flow\n1. Pick"],
        ),
    ],
)
def test_each_passage_is_one_thought(passages, text, expected):
    assert passages(f"# Gym\n\n## Classes\n\n{text}") == expected


def test_pasted_text_has_a_paragraph_on_each_line(read):
    spec = read(
        "Biblioteca\nEl usuario busca libros.\nEl sistema avisa del plazo.\nFuera de alcance\nVenta de libros"
    )
    assert spec.title == "Biblioteca"
    assert [found.text for found in spec.requirements] == [
        "El usuario busca libros.",
        "El sistema avisa del plazo.",
    ]


def test_the_same_words_in_two_sections_are_two_passages_in_either_order(read):
    cart, search = "## Cart\nIt must be quick.\n", "## Search\nIt must be quick.\n"
    ids = [
        {found.section: found.id for found in read(f"# Shop\n{text}").requirements}
        for text in (cart + search, search + cart)
    ]
    assert ids[0] == ids[1]
    assert len(set(ids[0].values())) == 2


def test_passages_whose_short_ids_collide_get_longer_ones(read):
    seen = {}
    texts = (f"It must do {number}." for number in range(100_000))
    second = next(text for text in texts if seen.setdefault(wording(text)[:6], text) != text)
    spec = read(f"- {seen[wording(second)[:6]]}\n- {second}")
    assert len({found.id for found in spec.requirements}) == 2


@pytest.mark.parametrize("style", ["## {}", "## 7. {} 🚫", "**{}**", "{}:", "{}\n-----"])
@pytest.mark.parametrize(
    ("heading", "reason"),
    [
        ("Out of scope", "Out of scope"),
        ("Non-goals for this release", "Out of scope"),
        ("Fora do Escopo", "Out of scope"),
        ("Fuera del alcance", "Out of scope"),
        ("Future enhancements", "Left for later"),
        ("Requisitos futuros", "Left for later"),
        ("Definitions, acronyms and abbreviations", "Glossary"),
        ("Glossário", "Glossary"),
        ("Glosario", "Glossary"),
        ("Revision history", "Document history"),
        ("Histórico de revisões", "Document history"),
        ("Historial de versiones", "Document history"),
        ("Open questions", "Open question"),
    ],
)
def test_known_sections_are_set_aside_with_a_reason(read, style, heading, reason):
    section = style.format(heading)
    spec = read(f"# Shop\n\n## Till\n\n- RF01: The clerk is paid.\n\n{section}\n\n- The van must be red.")
    assert [found.text for found in spec.requirements] == ["The clerk is paid."]
    (aside,) = (aside for aside in spec.set_aside if "The van must be red." in aside.text)
    assert aside.reason.startswith(reason)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("- RF02 – ~~Haggle.~~", None),
        ("- **RF02:** ~~Haggle~~ ~~loudly~~.", None),
        ("\n| ID | Rule |\n|-|-|\n| RF02 | ~~Haggle.~~ |", None),
        ("- RF02: ~~Haggle.~~\n- RF02: Bid.", "Bid."),
        ("- RF02: ~~Haggle.~~ Bid.", "~~Haggle.~~ Bid."),
        ("- RF02: ~~Haggle~~ or bid, ~~loudly~~", "~~Haggle~~ or bid, ~~loudly~~"),
    ],
)
def test_a_requirement_goes_when_all_its_words_are_struck_out_but_not_its_id(read, written, kept):
    spec = read(f"# Shop\n- RF01: Pay.\n{written}")
    assert [found.text for found in spec.requirements] == ["Pay.", *filter(None, [kept])]
    assert "Haggle" in " ".join(found.text for found in (*spec.requirements, *spec.set_aside))


def test_an_id_that_is_out_of_scope_or_struck_out_is_no_requirement(read):
    spec = read(
        "# Shop\n- RF01: Pay.\n- ~~RF02: Haggle.~~\n## Out of scope\n### Requirements\n- RF03: It shall fly."
    )
    assert [found.id for found in spec.requirements] == ["RF01"]
    assert [aside.text for aside in spec.set_aside] == ["~~RF02: Haggle.~~", "RF03: It shall fly."]


@pytest.mark.parametrize(
    "heading",
    ["History", "Order history", "Aprovações", "Future payments", "Scope and exclusions", "Context menu"],
)
def test_a_feature_with_a_similar_name_is_kept(passages, heading):
    assert passages(f"# Shop\n## {heading}\nThe clerk sees each order.") == ["The clerk sees each order."]


def test_an_introduction_is_set_aside_except_for_what_it_demands(passages):
    text = "# Shop\n## Introduction\nSales are slow.\n\nData must stay in Brazil.\n## Till\nClerks scan."
    assert passages(text) == ["Data must stay in Brazil.", "Clerks scan."]


def test_a_spec_that_is_all_introduction_is_kept(passages):
    assert passages("# Shop\n## Introduction\nClerks scan goods.") == ["Clerks scan goods."]


def test_a_spec_of_one_line_is_its_own_requirement(passages):
    assert passages("A to-do app with reminders") == ["A to-do app with reminders"]


@pytest.mark.parametrize(
    "top",
    [
        "# 📑 Loja Azul",
        "Loja Azul\n=========",
        "Loja Azul\nVersão: 1.0",
        "---\ntitle: 'Loja Azul'\ntags:\n  - spec\n---",
        "ACME Ltda\n\n**Loja**\n\n**Azul**\n\n20 de maio de 2024",
        "ACME Ltda\nConfidencial. Não copie.\n\n# Loja Azul\n\n**Autor:** Equipe\n\nDocumento de Requisitos",
    ],
)
def test_the_title_comes_from_the_content_and_its_block_is_no_requirement(read, top):
    spec = read(f"{top}\n\n## Caixa\n\nO cliente paga.\n\n## Entrega\n\nA loja envia.")
    assert spec.title == "Loja Azul"
    assert [(found.section, found.text) for found in spec.requirements] == [
        ("Caixa", "O cliente paga."),
        ("Entrega", "A loja envia."),
    ]


@pytest.mark.parametrize(
    ("text", "language", "reason"),
    [
        ("The clerk must scan the goods.", "en", "Comment or page margin"),
        ("O caixa deve ler os produtos.", "pt", "Comentário ou margem"),
        ("El cajero debe leer los productos.", "es", "Comentario o margen"),
        ("Emissão de nota", "pt", "Comentário ou margem"),
        ("EMISSÃO DE NOTA FISCAL", "pt", "Comentário ou margem"),
        ("POST /orders devolve o order_id do pedido.", "pt", "Comentário ou margem"),
        ("Registrar cliente y emitir factura", "es", "Comentario o margen"),
        ("Un client annule la commande en ligne.", "fr", "Comment or page margin"),
        ("Kunden stornieren Bestellungen, wenn es das Lager erlaubt.", "de", "Comment or page margin"),
        ("Il cliente annulla un ordine.", "it", "Comment or page margin"),
    ],
)
def test_the_language_is_detected_and_used_for_reasons(read, text, language, reason):
    spec = read(f"<!-- x -->\n- {text}")
    assert (spec.language, spec.set_aside[0].reason) == (language, reason)


@pytest.mark.parametrize(
    ("name", "language", "count"), [("example_room_booking.md", "en", 18), ("exemplo_estorno.md", "pt", 23)]
)
def test_the_examples_have_only_requirements_with_ids(read, examples, name, language, count):
    spec = read((examples / name).read_text(encoding="utf-8"))
    assert spec.language == language
    assert [found.labelled for found in spec.requirements] == [True] * count


def test_text_that_merely_equals_the_title_is_still_listed(read):
    spec = read("# Vans\n## Till\nClerks scan.\n## Out of scope\nVans")
    assert [(aside.text, aside.reason) for aside in spec.set_aside] == [("Vans", "Out of scope")]


def test_bullets_and_a_long_heading_that_were_only_typed_are_found_in_any_format():
    heading = "What the front desk does when a guest arrives late at night with no booking and no papers"
    nodes = [
        Node("heading", "Hotel", level=1),
        Node("paragraph", heading, bold=True),
        Node("paragraph", "• The clerk calls the manager.\n• The guest waits."),
    ]
    assert [(found.section, found.text) for found in extract([Document(nodes)], {}).requirements] == [
        (heading, "The clerk calls the manager."),
        (heading, "The guest waits."),
    ]
