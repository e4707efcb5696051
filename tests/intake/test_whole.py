"""What stays together though no markup says so: a list without bullets, and a use case without a heading."""

import pytest


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_list_that_lost_its_bullets_reads_as_one_that_has_them(read, gap):
    def spec(bullet):
        ways = gap.join(bullet + way for way in ("Pix", "Cartão de crédito em até três vezes", "boleto.pdf"))
        return f"# Loja\n## Caixa\nO cliente pode pagar com:\n\n{ways}\n\nA loja emite a nota."

    assert [one.id for one in read(spec("")).requirements] == [
        one.id for one in read(spec("- ")).requirements
    ]
    assert len(read(spec("")).requirements) == 2


def test_a_bare_list_ends_at_a_heading_typed_right_below_it(read):
    spec = read(
        "Taller\n\n1.1 Avisos\n\nEl sistema debe avisar por:\n\nSMS\nRCS / MMS\n1.2 Citas\n\nSe piden hoy."
    )
    assert [(one.section, one.text) for one in spec.requirements] == [
        ("1.1 Avisos", "El sistema debe avisar por:\n- SMS\n- RCS / MMS"),
        ("1.2 Citas", "Se piden hoy."),
    ]


@pytest.mark.parametrize("rest", ["REPAIRS\nBikes get a tag.", "Repairs\nRF01: Bikes get a tag."])
def test_a_bare_list_of_exclusions_does_not_swallow_the_next_section(read, rest):
    spec = read(f"Bike shop\nOUT OF SCOPE\nWe leave out:\nScooters\nRentals\n{rest}")
    assert [one.text for one in spec.requirements] == ["Bikes get a tag."]


def test_explained_entries_stay_with_what_demands_them(passages):
    text = "Il museo deve offrire:\n\nRidotto: Costa la metà.\n\nFamiglia: Vale per quattro."
    assert passages(f"# Museo\n## Cassa\n{text}") == [text.replace("\n\n", "\n- ")]


def test_sentences_after_a_colon_stay_apart(passages):
    assert passages("# Zoo\n## Gate\nIn short:\n\nGuests scan a pass.\n\nStaff count guests.") == [
        "Guests scan a pass.",
        "Staff count guests.",
    ]


@pytest.mark.parametrize("indent", ["", "   "])
@pytest.mark.parametrize("other", ["Alternative flow", "Detours"])
def test_a_use_case_is_one_requirement_and_its_steps_have_no_ids(read, indent, other):
    def use_case(name, step):
        return (
            f"Use case: {name}\n\nPrecondition:\n\nThe desk is open.\n\n"
            f"Main flow:\n\n1. The guest asks.\n2. The clerk agrees.\n\n"
            f"{other}:\n\n{step}. No key is left.\n\n"
            f"{indent}{step}.1. The clerk must say so.\n\n{indent}{step}.2. The guest gives up.\n\n"
        )

    spec = read(f"# Inn\n## Desk\n{use_case('Check in', 1)}{use_case('Swap rooms', 2)}Keys are brass.")
    assert [
        (one.labelled, one.text.split("\n")[0], one.text.split("\n")[-1]) for one in spec.requirements
    ] == [
        (False, "Use case: Check in", "1.2. The guest gives up."),
        (False, "Use case: Swap rooms", "2.2. The guest gives up."),
        (False, "Keys are brass.", "Keys are brass."),
    ]


def test_clauses_after_a_flow_keep_their_ids(own):
    text = (
        "Main flow:\n1. The guest asks.\n\n4.1 The inn shall lock at ten.\n\n4.2 The inn shall open at six."
    )
    assert list(own(f"# Inn\n## Desk\n{text}")) == ["4.1", "4.2"]
