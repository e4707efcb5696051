"""Text that looks like a cover, a caption or a listing, and may be a requirement."""

import pytest


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("# Shop\n\nExport orders as CSV\n\n## Till\nClerks scan.", "Export orders as CSV"),
        ("Guests book a table online.\n\n# Details\nTables seat 8.", "Guests book a table online."),
        ("- Login\n- Checkout\n\n# Notes\nUse a queue.", "Login"),
        ("Barbearia\n\nagendar horário\n\nRegras\n\nSó cancela na véspera.", "agendar horário"),
        ("Status: the buyer sees each order as paid or sent.", "sees each order"),
        ("This document describes an app that counts pills.", "counts pills"),
        ("# The app must count pills", "count pills"),
    ],
)
def test_text_near_the_top_is_no_title_block_unless_it_only_identifies(passages, text, kept):
    assert kept in " ".join(passages(text))


@pytest.mark.parametrize(
    ("heading", "sentence"),
    [
        ("## Exclusões", "Um produto com vendas fica inativo."),
        ("## Aprovações", "O gerente aprova compras acima de R$ 5.000."),
        ("## Conteúdo", "O editor publica artigos."),
        ("## Sumário", "O aluno reserva livros."),
        ("## Authors", "The librarian adds an author."),
        ("## References", "The applicant names 2 former employers."),
        ("## Revision history", "The editor restores a version."),
        ("## Features\n### Glossary", "The student looks up a term."),
        ("## Conventions", "Amounts must be stored in cents."),
        ("## Glossary\n- Cart: a list\n### Checkout", "The system shall send a receipt."),
        ("## Admin", "This section lets the admin ban a seller."),
        ("## Admin", "![mock](a.png) Button turns red when late"),
        ("## Cart\n\n**Out of scope**\n\n- Crypto\n", "The buyer gets a receipt."),
    ],
)
def test_a_requirement_under_a_misleading_name_is_kept(passages, heading, sentence):
    (kept,) = passages(f"# Shop\n## Till\n- RF01: Pay.\n{heading}\n{sentence}")
    assert kept.endswith(sentence[-20:])


@pytest.mark.parametrize(
    ("heading", "sentence"),
    [
        ("Non-goals", "We will not build recipes. However, lists must still be exported as CSV."),
        ("Future work", "Other currencies come later, but each price needs to carry its code."),
        ("Fora de escopo", "Obs.: o portal precisa funcionar no Edge."),
        ("Fora de escopo", "Não haverá aplicativo, porém o site deve caber no celular."),
        ("Fuera del alcance", "No habrá chat, pero la tienda debe mostrar un teléfono."),
    ],
)
def test_an_exception_to_what_is_left_out_is_kept(passages, heading, sentence):
    spec = f"# Shop\n## Till\n- RF01: Pay.\n## {heading}\n- Crypto\n\n{sentence}"
    assert passages(spec) == [sentence]


@pytest.mark.parametrize(
    "section",
    [
        "## Exclusions\nThe shop does not sell fuel.",
        "## Glossary\nA cart is a list of goods.",
        "## References\nThe following apply to it.\n- ISO 8601\n- The tax code",
        "## Not doing\n- Chat",
        "## Out of scope\nChat is out, but may come later.",
        "## Out of scope\nThe shop must deliver abroad.",
        "## Fora do escopo\nO chat fica de fora, mas pode vir depois. Ele deve ter vídeo.",
        "## Future phases (not MVP)\n- Chat",
        "## Admin\nThis section describes the admin pages.",
        "## Introduction\nThe system sells goods.",
        "**Out of scope**\n\n- Crypto\n\nThese wait for next year.",
    ],
)
def test_the_real_thing_is_still_set_aside(passages, section):
    assert passages(f"# Shop\n\n## Till\n\n- RF01: Pay.\n\n{section}") == []


@pytest.mark.parametrize(
    ("section", "kept"),
    [
        ("## Contexto\nHá faltas. O novo sistema envia um lembrete.", True),
        ("## Problem\nData is stuck. We will add an export.", True),
        ("## Background\nAs a manager, I need a weekly report.", True),
        ("## Introdução\n### Multas\nO gestor registra multas.", True),
        ("## Personas\n- Teller: can approve withdrawals.", True),
        ("## Contexto\nO sistema atual é lento.", False),
    ],
)
def test_with_no_ids_an_introduction_may_hold_the_only_mention(passages, section, kept):
    assert len(passages(f"# Clinic\n{section}\n## Stack\nUse Java.")) == 1 + kept


def test_a_first_row_that_states_something_is_no_header(passages):
    table = "| Login | O aluno entra com senha |\n|-|-|\n| Notas | O aluno vê as notas |"
    assert passages(f"# Escola\n## Portal\n{table}") == [
        "O aluno entra com senha\nLogin",
        "O aluno vê as notas\nNotas",
    ]


def test_a_table_of_page_properties_is_a_title_block(passages):
    table = "| Owner | Ana |\n|-|-|\n| Status | Draft |\n| Target release | 2.0 |"
    assert passages(f"# Shop\n\n{table}\n\n## Till\nClerks scan.") == ["Clerks scan."]


def test_a_list_typed_with_no_bullets_is_not_one_sentence(passages):
    assert passages("# Loja\nCadastro de clientes\nRelatório de vendas") == [
        "Cadastro de clientes",
        "Relatório de vendas",
    ]


def test_a_scenario_keeps_its_steps(passages):
    assert passages("Guests take cash.\n\nScenario: Enough\n  When I take 20\n  Then 80 is left") == [
        "Guests take cash.",
        "Scenario: Enough When I take 20 Then 80 is left",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```markdown\n# Shop\n- RF01: Pay.\n- RF02: Ship.\n## Out of scope\n- RF03: Fly.\n```",
        "# Shop\n## Till\n```\nRF01 - Pay.\nRF02 - Ship.\n```",
        "# Shop\n## Till\n<!-- never closed\n\nRF01: Pay.\n\nRF02: Ship.",
        "h1. Shop\nh2. Till\n* RF01: Pay.\n* RF02: Ship.\nh2. Out of scope\n* RF03: Fly.",
    ],
)
def test_wrapping_and_stray_marks_hide_no_id(own, text):
    assert own(text) == {"RF01": "Pay.", "RF02": "Ship."}


@pytest.mark.parametrize("id_", ["RF–02", "R.F. 2", "Rf02", "RF - 2"])
def test_an_id_typed_oddly_is_not_merged_into_the_one_above(own, id_):
    assert own(f"RF01 - Pay.\n\n{id_} - Ship.") == {"RF01": "Pay.", id_: "Ship."}


def test_a_document_about_one_use_case_keeps_its_id(own):
    assert own("# UC01 - Sign in\n## Actors\nClerk\n## Main flow\n1. Type") == {
        "UC01": "Sign in\nActors\nClerk\nMain flow\n1. Type"
    }


def test_a_form_with_an_empty_header_and_a_long_name_for_its_id(own):
    form = "| <!-- --> | <!-- --> |\n|-|-|\n| Identificación del requerimiento | RF1 |\n| Nombre | Alta |"
    assert own(f"# App\n## Cuentas\n{form}") == {"RF1": "Nombre: Alta"}


def test_a_matrix_defines_what_is_nowhere_else_but_revives_nothing(own):
    found = own(
        "# Vet\n## Pets\nRF01: Add a pet.\n## Out of scope\nRF03: Sell food.\n## Traceability\n"
        "| ID | What |\n|-|-|\n| RF01 | Adds a pet to the list |\n| RF02 | Links a chip to a pet |\n"
        "| RF03 | It shall sell food online |"
    )
    assert found == {"RF01": "Add a pet.", "RF02": "Links a chip to a pet"}


def test_an_untitled_spec_is_not_named_after_its_first_section(read):
    assert (
        read("1. INTRODUÇÃO\nReserva de salas.\n2. REQUISITOS\nO sócio reserva.").title == "Reserva de salas."
    )


@pytest.mark.parametrize(
    "sample", ['{ "name": "Ana" }', '["paid", "sent"]', "<order>", "Maps: Leaflet (https://maps.example)"]
)
def test_a_sample_or_a_named_tool_is_no_leftover(passages, sample):
    assert passages(f"# Shop\n## Till\n{sample}") == [sample]


@pytest.mark.parametrize(
    "entry", ["- Show the cart on page {n}\n- Keep it {n} days\n", "RF0{n}: Show the cart on page {n}\n\n"]
)
def test_rules_about_pages_are_no_footer(read, entry):
    spec = read("# Shop\n## Till\n" + "".join(entry.format(n=n) for n in (1, 2, 3)))
    assert sum("Show the cart" in found.text for found in spec.requirements) == 3


@pytest.mark.parametrize(
    ("below", "kept"),
    [("- Option A: the shop\n  - Option B: the buyer", False), ("- The shop, up to 50 euros", True)],
)
def test_options_under_an_open_question_are_no_answer(passages, below, kept):
    text = f"# A\n## Till\n- RF01: Pay.\n## Open questions\n- Who pays for returns?\n  {below}"
    assert bool(passages(text)) == kept


def test_a_caption_numbered_by_chapter_is_set_aside_and_a_sentence_about_a_table_is_not(passages):
    sentence = "Table 3.2 lists the fees that apply"
    assert passages(f"# A\n## Till\n\nIt must add up.\n\nFigure 3-4.1 Till Context\n\n{sentence}")[1:] == [
        sentence
    ]
