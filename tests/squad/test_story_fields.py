"""The model fills fields, and code writes the Gherkin and the contract."""

import pytest
from gherkin import Parser

from backlog_squad.checks.contracts import read_contract
from backlog_squad.drafting.story_fields import with_text_forms

SCENARIO = {
    "requirement_ids": ["RF01"],
    "title": "Too late",
    "failure": True,
    "given": ["an order delivered 31 days ago", "a signed-in buyer"],
    "when": "the buyer asks for a refund",
    "then": ["it is refused"],
}


def criteria(*scenarios, language="en", ids=("RF01",)):
    return with_text_forms({"requirement_ids": list(ids), "criteria": list(scenarios)}, language)["criteria"]


def test_a_scenario_is_written_as_people_write_gherkin():
    assert criteria(SCENARIO).splitlines() == [
        "@failure",
        "Scenario: [RF01] Too late",
        "  Given an order delivered 31 days ago",
        "  And a signed-in buyer",
        "  When the buyer asks for a refund",
        "  Then it is refused",
    ]


def test_keywords_are_the_backlogs_language_and_are_not_doubled():
    typed = {
        "title": "[RF01] Tarde",
        "given": ["Dado um pedido", "E um comprador"],
        "when": "Quando ele pede",
    }
    lines = criteria(typed | {"then": ["Estorno recusado"]}, language="pt").splitlines()
    assert lines == [
        "Cenário: [RF01] Tarde",
        "  Dado um pedido",
        "  E um comprador",
        "  Quando ele pede",
        "  Então Estorno recusado",
    ]


@pytest.mark.parametrize("text", ["a\nScenario: another", '"""', "| a | b |", "@tag\n# comment"])
def test_whatever_a_field_holds_cucumbers_parser_finds_one_scenario_of_three_steps(text):
    written = criteria({"title": text, "given": [text], "when": text, "then": [text]})
    (child,) = Parser().parse(f"Feature: x\n{written}")["feature"]["children"]
    assert [step["keyword"] for step in child["scenario"]["steps"]] == ["Given ", "When ", "Then "]


def test_a_checklist_has_a_line_for_each_entry():
    entries = [
        {"requirement_ids": ["RF01", "RF02"], "text": "Day 30 is\naccepted"},
        {"text": "Day 31 is not"},
    ]
    assert criteria(*entries) == "- [RF01, RF02] Day 30 is accepted\n- [RF01] Day 31 is not"


def test_operations_and_events_make_a_contract_that_reads_back():
    operation = {
        "method": "post",
        "path": "POST orders/{orderId}/refunds",
        "request": ["amount: 120.5", "reason: it came broken: twice"],
        "responses": [{"status": 201.0}, {"status": 422, "body": ["error.code: TOO_LATE"]}],
    }
    item = {"operations": [operation], "events": [{"type": "refund.asked", "data": ["id: r-1"]}]}
    contract = with_text_forms(item, "en")["contract"]
    assert contract.splitlines()[:4] == [
        "POST /orders/{orderId}/refunds",
        'Request: {"amount": 120.5, "reason": "it came broken: twice"}',
        "201:",
        '422: {"error": {"code": "TOO_LATE"}}',
    ]
    read = read_contract(contract)
    assert (len(read.operations), len(read.events), list(read.problems)) == (1, 1, [])


def test_the_text_form_is_left_as_it_is():
    item = {"criteria": "Scenario: a\n  Given b", "contract": "GET /x\n200:"}
    assert with_text_forms(item, "en") == item


def test_a_get_takes_its_fields_in_the_query_and_a_list_is_an_array():
    listing = {"status": 200, "body": ["[].id: 7", "[].lines[].sku: A1", "[].tags[]: new"]}
    operation = {"method": "GET", "path": "/orders", "request": ["format: csv"], "responses": [listing]}
    contract = with_text_forms({"operations": [operation]}, "en")["contract"]
    assert contract.splitlines() == [
        "GET /orders?format=csv",
        '200: [{"id": 7, "lines": [{"sku": "A1"}], "tags": ["new"]}]',
    ]
    assert not read_contract(contract).problems


def test_a_step_keeps_a_word_that_is_also_a_keyword():
    steps = {"given": ["dados válidos", "dados bancários"], "when": "Quando paga", "then": ["Então sai"]}
    criteria = with_text_forms({"criteria": [{"title": "Paga", **steps}]}, "pt")["criteria"]
    assert criteria == "Cenário: Paga\n  Dados válidos\n  E dados bancários\n  Quando paga\n  Então sai"
