"""Text that is about the document or about later, each beside a requirement that looks like it."""

import pytest

BODY = """1. Préstamos
1.1 Altas
El socio pide un libro.
1.2 Bajas
El socio lo devuelve.
2. Multas
Se cobra al mes."""


@pytest.mark.parametrize(
    "contents",
    ["Índice\n1. Préstamos\n1.1 Altas\n1.2 Bajas\n2. Multas", "1. PRÉSTAMOS 2\n1.1 ALTAS 2\n2. MULTAS 3"],
)
def test_typed_contents_are_known_by_the_headings_that_they_repeat(read, contents):
    assert [one.text for one in read(f"Biblioteca\n{contents}\n{BODY}").requirements] == [
        "El socio pide un libro.",
        "El socio lo devuelve.",
        "Se cobra al mes.",
    ]


def test_a_list_of_features_that_are_detailed_later_is_no_contents(passages):
    details = "## Lend\nA book leaves.\n## Renew\nIt stays.\n## Fine\nIt costs."
    assert passages(f"# Library\n## Features\n- Lend\n- Renew\n- Fine\n{details}")[:3] == [
        "Lend",
        "Renew",
        "Fine",
    ]


@pytest.mark.parametrize(
    "section",
    [
        "## Extras (fora do escopo)\n- Chat",
        "## Ideas (post-MVP)\n- Chat",
        "Out of MVP (to be looked at again after the summer): chat, drones.",
        "## Lo que no hará el producto\n- Chat",
        "## Apportioning of requirements\n- Chat",
        "## Actors and roles\n- Clerk: works at the till",
        "## Problemática\nHay colas.",
        "## Registro de alterações\nVersão 2\n\nData: 01/02/2024\n\nTroca do logotipo",
        "## Quality\nNon-functional requirements define how the system must behave.",
        "## Qualidade\nDescrevem o que o sistema deve garantir.",
    ],
)
def test_what_is_not_to_be_built_is_set_aside(passages, section):
    assert passages(f"# Shop\n\n## Till\n\nClerks scan.\n\n{section}\n\n## Van\nRF01: Go.") == [
        "Clerks scan."
    ]


@pytest.mark.parametrize(
    ("heading", "kept"),
    [
        ("Chat (MVP and post-MVP)", "Buyers write to sellers."),
        ("Payments (future)", "Buyers set a date."),
        ("Actors", "The editor adds an actor to a film."),
        ("Actors", "Clerks must wear a badge."),
        ("Login", "Password requirements specify a mix of cases."),
        ("Courses", "Define requirements for each course."),
        ("Tax", "Specifies how the system rounds. Halves go up."),
    ],
)
def test_a_requirement_that_looks_like_it_is_kept(passages, heading, kept):
    assert passages(f"# Shop\n## Till\n- RF01: Pay.\n## {heading}\n{kept}") == [kept]


@pytest.mark.parametrize(
    ("cover", "is_kept"),
    [
        ("Author:Ana Reis.", False),
        ("| Version | Date | Author |\n|-|-|-|\n| 1 | Monday | Ana |", False),
        ("| Title | Status | Owner |\n|-|-|-|\n| Export | New | Ana |", True),
    ],
)
def test_a_cover_may_lack_a_space_or_be_a_table_of_versions(passages, cover, is_kept):
    assert len(passages(f"# Shop\n\n{cover}\n\n## Till\nClerks scan.")) == 1 + is_kept
