"""A document's own ids: their spellings, their bodies, and what only looks like one."""

import pytest

from backlog_squad.backlog.priorities import stated_priorities
from backlog_squad.intake.reader import parse_spec

FIRST, SECOND = "The clerk opens an order.", "The clerk closes an order."
SPELLINGS = [
    ("RF01", "RF02"),
    ("RF-01", "RF-02"),
    ("RF 001", "RF 002"),
    ("RF-AUT-01", "RF-PED-01"),
    ("ADM_FR_1.1", "ADM_FR_1.2"),
    ("R1", "R2"),
    ("Requirement 3", "Requirement 4"),
    ("Requisito 1", "Requisito 2"),
    ("User Story 1", "User Story 2"),
    ("SHOP-101", "SHOP-102"),
    ("3.2.1", "3.2.2"),
]
LAYOUTS = {
    "paragraphs": "{a}: {x}\n\n{b}: {y}",
    "lines": "{a} {x}\n{b} {y}",
    "bullets": "- **{a}** – {x}\n- **{b}** – {y}",
    "typed bullets": "• {a} - {x}\n• {b} - {y}",
    "checklist": "- [ ] {a}. {x}\n- [x] {b}. {y}",
    "quoted": "> {a}: {x}\n>\n> {b}: {y}",
    "indented": "    {a}: {x}\n\n    {b}: {y}",
    "table": "| ID | Text |\n|--|--|\n| {a} | {x} |\n| {b} | {y} |",
}
LETTERED_LAYOUTS = {
    "brackets": "[{a}] {x}\n\n[{b}] {y}",
    "one line": "{a}: {x} {b}: {y}",
    "headings": "### {a}\n\n{x}\n\n### {b}\n\n{y}",
    "numbered headings": "### 2.1 {a}\n{x}\n### 2.2 {b}\n{y}",
    "after ID": "ID: {a}\n\n{x}\n\nID: {b}\n\n{y}",
    "at the end": "{x} [{a}]\n\n{y} [{b}]",
    "grid": "+--+--+\n| {a} | {x} |\n+--+--+\n| {b} | {y} |\n+--+--+",
    "HTML table": "<table><tr><td>{a}<td>{x}<tr><td>{b}<td>{y}</table>",
}
CASES = [
    pytest.param(layout, a, b, id=f"{a} {name}")
    for a, b in SPELLINGS
    for name, layout in (LAYOUTS | LETTERED_LAYOUTS if a[0].isalpha() else LAYOUTS).items()
    if name != "at the end" or a[1].isupper()
]


@pytest.mark.parametrize(("layout", "a", "b"), CASES)
def test_an_id_is_kept_as_spelled_in_any_layout(own, layout, a, b):
    text = "# Shop\n\n## Orders\n\n" + layout.format(a=a, b=b, x=FIRST, y=SECOND)
    assert own(text) == {a: FIRST, b: SECOND}


def test_a_body_runs_through_its_list_table_code_and_notes(own):
    found = own("""
        RF01: Orders are exported as:
        - CSV;
          - with a header
        - PDF.

        | Format | Limit |
        |---|---|
        | CSV | 5 s |

        ```
        # RF09: not a heading
        ```

        Rationale: auditors must have them.

        It must also be signed.

        RF02: Orders are printed.
        """)
    assert found == {
        "RF01": "Orders are exported as:\n- CSV;\n  - with a header\n- PDF.\n"
        "| Format | Limit |\n| --- | --- |\n| CSV | 5 s |\n```\n# RF09: not a heading\n```\n"
        "Rationale: auditors must have them.\nIt must also be signed.",
        "RF02": "Orders are printed.",
    }


def test_nested_ids_are_requirements_of_their_own(own):
    assert own("- RF-1 Manage hives.\n  - RF-1.1 Add a hive.\n  - Hives have names.\n- RF-2 Sell honey.") == {
        "RF-1": "Manage hives.\n- Hives have names.",
        "RF-1.1": "Add a hive.",
        "RF-2": "Sell honey.",
    }


def test_criteria_that_restart_in_each_story_stay_in_it(own):
    found = own("## US-1 Join\n- AC1: I join.\n- AC2: I am told.\n## US-2 Leave\n- AC1: I leave.")
    assert found == {"US-1": "Join\n- AC1: I join.\n- AC2: I am told.", "US-2": "Leave\n- AC1: I leave."}


def test_an_id_field_names_the_section_or_the_form_that_it_is_in(own):
    found = own("""
        # Portal
        ## Emitir boletim
        - ID: RF-01
        - Descrição: em PDF.

        ## Qualidade

        | Identificador | RNF-01 |
        |---|---|
        | Descrição | Responder em 2 s |
        """)
    assert found == {"RF-01": "Emitir boletim\n- Descrição: em PDF.", "RNF-01": "Descrição: Responder em 2 s"}


def test_a_row_keeps_every_cell_under_its_column_name(own):
    found = own(
        "| Area | ID | Text | Priority |\n|-|-|-|-|\n| Sales | RF01 | Clerks must sign in | High | extra |"
    )
    assert found == {"RF01": "Clerks must sign in\nArea: Sales\nPriority: High\nextra"}


def test_rows_pasted_from_a_spreadsheet_are_a_table(own):
    assert own("ID\tTexto\tPeso\nRF1\tCadastrar cliente\tAlto") == {"RF1": "Cadastrar cliente\nPeso: Alto"}


def test_mentions_define_nothing(read):
    spec = read("""
        # Shop
        ## Contents
        - [RF01 Open](#rf01)
        - RF02 Close ........ 4
        ## Orders
        RF01: An order is opened as described in
        RF02. The clerk confirms it.

        RF02: An order is closed.
        ## Checkout
        RF01 and RF02 apply at the till.

        RF01 applies online too.
        ## Tests
        | Requirement | Case |
        |---|---|
        | RF01 | CT-01 |
        ## Revision history
        - RF07: removed in 1.2.
        """)
    assert {found.id: found.text for found in spec.requirements if found.labelled} == {
        "RF01": "An order is opened as described in RF02. The clerk confirms it.",
        "RF02": "An order is closed.",
    }


@pytest.mark.parametrize(
    "lines",
    [
        ("SHA-256 must be used for hashes.", "SHA-512 must be used for keys."),
        ("ISO 8601: dates must follow it.", "ISO 8602: so must links."),
        ("S3 must hold the photos.", "EC2 must run the jobs."),
        ("A4 paper must be supported.", "A5 paper must be supported."),
        ("P1: must have.", "P2: should have."),
        ("Q1: Launch in two cities.", "Q2: Launch in all cities."),
        ("RS-232 links must work.", "RS-485 links must work."),
        ("2.5 GB must be free.", "1.5 GHz must be enough."),
    ],
)
def test_look_alikes_stay_in_their_text(passages, lines):
    assert passages("# Shop\n## Requirements\n- {}\n- {}".format(*lines)) == list(lines)


def test_an_id_used_twice_loses_neither_requirement(own):
    assert own(
        "- RF01: Clerks must sign in by card.\n- RF01: Clerks must sign in.\n- RF01-2: Guests browse."
    ) == {
        "RF01": "Clerks must sign in by card.",
        "RF01-3": "Clerks must sign in.",
        "RF01-2": "Guests browse.",
    }


def test_a_summary_and_its_detail_are_one_requirement(own):
    found = own("""
        # Shop
        ## Summary

        | ID | Name | Priority |
        |---|---|---|
        | RF01 | Sign in | High |

        ## RF01 Sign in
        Clerks use a card.
        """)
    assert found == {"RF01": "Sign in\nClerks use a card.\nPriority: High"}


def test_an_exact_repeat_is_set_aside(read):
    spec = read("- RF01: Clerks must sign in.\n- RF02: Guests browse.\n- RF01: Clerks  must *sign in*.")
    assert [found.id for found in spec.requirements] == ["RF01", "RF02"]
    assert [aside.text for aside in spec.set_aside] == ["RF01 Clerks must sign in."]


def test_a_typed_document_has_clauses_under_numbered_headings(read):
    spec = read("""
        Returns
        Version 2.3

        1. INTRODUCTION
        We lose parcels today.

        2. REQUIREMENTS
        2.1 Receiving
        2.1.1 A parcel shall weigh at most
              2.5 kg.
        2.1.2 The clerk scans it:
              a) by hand;
              b) by phone.

        3. OUT OF SCOPE
        3.1 The system shall ship replacements.

        4. SPEED
        4.1 Pages shall load in 2 s.
        """)
    assert [(found.id, found.section, found.text) for found in spec.requirements] == [
        ("2.1.1", "2. REQUIREMENTS > 2.1 Receiving", "A parcel shall weigh at most 2.5 kg."),
        ("2.1.2", "2. REQUIREMENTS > 2.1 Receiving", "The clerk scans it:\na) by hand;\nb) by phone."),
        ("4.1", "4. SPEED", "Pages shall load in 2 s."),
    ]


def test_an_unclosed_fence_does_not_swallow_the_rest(own):
    assert list(own("RF01: Opens.\n\n```\n\nRF02: Closes.")) == ["RF01", "RF02"]


def test_text_is_readable(own):
    found = own(
        r"RF01: **Show** _the_ [fee](#fee) \(2*3*4\) of user\_id &amp; `a\_*b*` in <b>__init__</b>, "
        "<USER> and [docs](https://example.com/d) ![logo](data:image/png;base64,AAAA) in 5 m²."
    )
    assert found["RF01"] == (
        r"Show the fee (2*3*4) of user_id & `a\_*b*` in __init__, <USER> and docs (https://example.com/d) "
        "[image: logo] in 5 m²."
    )


@pytest.mark.parametrize("id_", ["RF.07", "REQ-AUTH-001a", "FR-UI-Login-01", "RNF#1", "R.N. 01", "rf03"])
def test_rarer_spellings(own, id_):
    assert own(f"- {id_}-o sistema deve emitir recibo.") == {id_: "o sistema deve emitir recibo."}


@pytest.mark.parametrize("form", ["Name: {}\nID: {}\nNotes: {}", "- Name: {}\n- ID: {}\n- Notes: {}"])
def test_a_name_above_its_id_belongs_to_it(own, form):
    forms = (form.format("Export", "RF-1", "as CSV"), form.format("Import", "RF-2", "from XML"))
    found = own("# Shop\n## Files\n" + "\n\n".join(forms))
    assert {id_: text.replace("- ", "") for id_, text in found.items()} == {
        "RF-1": "Name: Export\nNotes: as CSV",
        "RF-2": "Name: Import\nNotes: from XML",
    }


def test_a_bold_title_takes_the_paragraphs_below_it(own):
    assert own("**RF01 – Cancel**\nPatients can cancel.\n\nThey must give notice.") == {
        "RF01": "Cancel\nPatients can cancel.\nThey must give notice."
    }


def test_a_bold_out_of_scope_between_requirements_hides_neither(own):
    found = own("# Shop\n## Till\nRF01: Pay.\n\n**Out of scope**\n- Cheques\n\nRF02: Leave.")
    assert found == {"RF01": "Pay.", "RF02": "Leave."}


def test_a_table_of_other_rules_is_not_part_of_the_requirement_above(read):
    spec = read("- RF01: Pay.\n\n| Rule | Needs |\n|-|-|\n| It must print | RF01 |")
    assert [found.text for found in spec.requirements] == ["Pay.", "It must print\nNeeds: RF01"]


def test_rows_that_share_an_id_are_one_requirement_only_if_its_cell_is_merged(own):
    table = "# Shop\n<table><tr><td{}>RF01<td>Clerks scan.<tr>{}<td>Guests pay.</table>"
    assert own(table.format(" rowspan=2", "")) == {"RF01": "Clerks scan.\nGuests pay."}
    assert own(table.format("", "<td>RF01")) == {"RF01": "Clerks scan.", "RF01-2": "Guests pay."}


def test_a_priority_in_brackets_after_an_id_is_not_a_second_id():
    text = "# Shop\n\n- RF01 (P1): The buyer pays by card.\n- RF02 [P2] The buyer gets a receipt.\n"
    requirements = parse_spec(text.encode(), "spec.md").requirements
    assert stated_priorities(requirements) == {"RF01": 1, "RF02": 2}
