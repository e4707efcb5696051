"""What sections are taken to be for, how the user overrules that, and specs of several documents."""

import pytest

from backlog_squad.core.errors import UsageError
from backlog_squad.intake.reader import read_sources
from backlog_squad.intake.source import Source

SHOP = """# Shop
## 1. Introdução
Sales are slow.
## 2. Till
- RF01: Pay.
- ~~RF02: Haggle.~~
### Notes
Receipts are blue.
## 3. Stock
### RF03 Count
Clerks count boxes.
#### Notes
Boxes must be dry.
## Glossary
- Till: a desk.
## Out of scope
- RF04: Fly.
"""


def read(*texts, roles=None):
    return read_sources([Source(f"{n}.md", text.encode()) for n, text in enumerate(texts, 1)], roles)


def texts(spec):
    return [found.text for found in spec.requirements]


def test_each_section_shows_its_role_and_why():
    assert [
        (one.section, one.role, one.reason, one.given)
        for one in read(SHOP, roles={"notes": "ignore"}).sections
    ] == [
        ("1. Introdução", "context", "Background", False),
        ("2. Till", "requirement", "", False),
        ("2. Till > Notes", "ignore", "Ignored on request", True),
        ("3. Stock", "requirement", "", False),
        ("3. Stock > RF03 Count > Notes", "ignore", "Ignored on request", True),
        ("Glossary", "context", "Glossary", False),
        ("Out of scope", "context", "Out of scope", False),
    ]


def test_a_role_builds_what_was_set_aside_whatever_the_case_accents_and_number():
    spec = read(SHOP, roles={"INTRODUCAO": "requirement", "out of scope": "requirement"})
    assert (texts(spec)[0], spec.requirements[-1].id) == ("Sales are slow.", "RF04")


@pytest.mark.parametrize(("role", "is_context"), [("context", True), ("ignore", False)])
def test_a_role_sets_aside_a_section_and_all_below_it_for_good(role, is_context):
    spec = read(SHOP, roles={"Stock": role})
    assert texts(spec) == ["Pay.", "Receipts are blue."]
    aside = [one for one in spec.set_aside if one.section.startswith("3. Stock")]
    assert [(one.text, one.id, one.is_context) for one in aside] == [
        ("Clerks count boxes.", "", is_context),
        ("Boxes must be dry.", "", is_context),
    ]


def test_a_path_names_one_of_two_like_headings_and_the_inner_role_wins():
    spec = read(
        SHOP, roles={"Till": "ignore", "Till > Notes": "requirement", "RF03 Count > Notes": "context"}
    )
    assert texts(spec) == ["Receipts are blue.", "Count\nClerks count boxes."]
    assert "Boxes must be dry." in [one.text for one in spec.set_aside]


def test_a_glossary_given_as_context_is_still_a_glossary():
    assert [one.text for one in read(SHOP, roles={"Glossary": "context"}).set_aside if one.is_glossary] == [
        "Till: a desk."
    ]


@pytest.mark.parametrize(
    "sentence",
    ["The clerk must pay.", "O caixa deve pagar.", "El cajero debe pagar.", "Le client doit payer."],
)
def test_a_glossary_is_known_in_every_language(sentence):
    assert read(f"# A\n## B\n{sentence}\n## Glossaire\n- X: 1").set_aside[0].is_glossary


def test_a_role_for_no_section_is_refused_with_the_nearest_heading():
    with pytest.raises(UsageError, match=r'"Glosary".*nearest is "Glossary"'):
        read(SHOP, roles={"Glosary": "ignore"})


def test_only_a_guess_has_an_id_and_it_is_the_one_that_it_would_have():
    ids = {one.text: one.id for one in read(SHOP).set_aside}
    assert ids["~~RF02: Haggle.~~"] == ""
    assert ids["Sales are slow."] == read(SHOP, roles={"Introdução": "requirement"}).requirements[0].id


def test_text_set_aside_takes_no_id_from_a_requirement():
    alone = read("# A\n## Till\n- RF01: Pay.\n- Print it")
    spec = read("# A\n## Background\n- Print it\n## Till\n- RF01: Pay.\n- Print it")
    assert spec.requirements == alone.requirements
    assert spec.set_aside[0].id not in ("", spec.requirements[1].id)


@pytest.mark.parametrize(
    "heading", ["Team", "Comments", "Rejected", "Approval requirements", "Planning", "Contact"]
)
def test_a_list_of_features_under_a_doubtful_name_is_kept(heading):
    assert texts(read(f"# A\n## Till\n- RF01: Pay.\n## {heading}\n- Add one\n- Drop one"))[1:] == [
        "Add one",
        "Drop one",
    ]


def test_the_same_id_in_two_documents_stays_apart():
    spec = read("# Shop\n## Till\n- RF01: Pay.", "# Annex\nVersion: 2\n## Van\n### RF01\nDeliver.")
    assert spec.title == "Shop"
    assert [(one.id, one.text, one.section, one.source) for one in spec.requirements] == [
        ("RF01", "Pay.", "Till", "1.md"),
        ("RF01-2", "Deliver.", "Van", "2.md"),
    ]
    assert spec.warnings == ("1.md and 2.md both define RF01. They are kept apart, as in RF01 and RF01-2.",)
    assert "# Shop" in spec.text
    assert "### RF01\n\nDeliver." in spec.text


@pytest.mark.parametrize("top", ["", "# Annex\n"])
def test_moving_a_requirement_to_another_document_changes_only_its_source(top):
    first, moved = (
        "# Shop\n## Till\n- K1: The clerk must scan.\n",
        "- K2: The clerk must bag.\n- Tips are shared.\n",
    )
    together, apart = read(first + moved), read(first, f"{top}## Till\n{moved}")
    assert [one.id for one in apart.requirements][:2] == ["K1", "K2"]
    assert [one.but(source="") for one in apart.requirements] == [
        one.but(source="") for one in together.requirements
    ]


def test_a_later_page_is_judged_by_its_title_which_is_no_part_of_a_section():
    pages = {
        "Shop": "## Till\nClerks scan.",
        "Out of scope": "- Drones",
        "Vans": "## Routes\nVans leave at six.",
    }
    sources = [Source(f"/{title}", text.encode(), title=title) for title, text in pages.items()]
    spec = read_sources(sources)
    assert spec.title == "Shop"
    assert [(one.section, one.text) for one in spec.requirements] == [
        ("Till", "Clerks scan."),
        ("Routes", "Vans leave at six."),
    ]
    assert [(one.text, one.reason, one.source) for one in spec.set_aside] == [
        ("Drones", "Out of scope", "/Out of scope")
    ]
    assert texts(read_sources(sources, {"Vans": "ignore"})) == ["Clerks scan."]
