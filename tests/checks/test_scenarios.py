import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.checks.statuses import statuses_in_step
from tools import WorkItemInput

CLEAN = """@failure
Cenário: [RF01] Fora do prazo
  Dado um pedido antigo
  Quando o cliente pede o estorno
  Então a resposta é 422"""


@pytest.mark.parametrize(
    "written",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        f"```gherkin\n{CLEAN}\n```",
        f"```\n{CLEAN}\n```",
        f"# language: pt\n@loja\nFuncionalidade: Estorno\n{CLEAN}",
        f"Feature: Refund\n\n{CLEAN}",
    ],
)
def test_a_pasted_feature_file_reads_as_its_scenarios(written):
    criteria = read_criteria(written, "pt-BR")
    assert criteria.problems == ()
    assert criteria.source == CLEAN
    (scenario,) = criteria.scenarios
    assert (scenario.title, scenario.tags, scenario.statuses) == (
        "[RF01] Fora do prazo",
        ("@failure",),
        {422},
    )


def test_the_agents_input_still_takes_criteria_as_text():
    text = "Scenario: [RF01] Late\n  Given a loan\n  Then it is refused"
    item = WorkItemInput.model_validate({"criteria": text, "contract": "GET /loans\n200:"})
    assert [scenario.title for scenario in read_criteria(item.criteria, "en").scenarios] == ["[RF01] Late"]
    assert item.contract == "GET /loans\n200:"


def test_a_doc_string_is_left_alone():
    text = (
        'Scenario: a\n  Given a letter\n    """\n    GIVEN: this\n    Feature: x\n    """\n  Then it is kept'
    )
    assert read_criteria(text, "en").source == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no scenario"),
        ("The refund must be quick.", "no scenario"),
        ("Scenario: a\n  Given x\n  Then y", "free text"),
        ("Cenário: a", "no steps"),
        ("**Cenário:** a\n- **Dado** x\n- **Então** y", "free text"),
        ("Cenário: a\n  Dado x\n  Quando y", "no Então step"),
        ("Cenário: a\n  Dado x\n  que continua\n  Então y", '"que continua" does not parse'),
        ("Cenário: a\n  Dado x\n  | a | b |\n  | 1 |\n  Então y", "equally long"),
        ("Esquema do Cenário: a\n  Dado <x>\n  Então y", "no table of examples"),
        ('Cenário: a\n  Dado x\n  """\n  y', "open doc string"),
        ("@caso de falha\nCenário: a\n  Dado x\n  Então y", "hold no spaces"),
    ],
)
def test_broken_criteria_name_their_cause(text, cause):
    assert cause in read_criteria(text, "pt").problems[0]


@pytest.mark.parametrize(
    ("title", "outcome", "failure"),
    [
        ("Pay", "the order is paid", False),
        ("Pay", "it is paid with no errors", False),
        ("Pay @failure", "nothing happens", True),
        ("Pay", "the response is 404", True),
    ],
)
def test_a_failure_case_is_known_by_its_tag_or_status(title, outcome, failure):
    (scenario,) = read_criteria(f"Scenario: {title}\n When x\n Then {outcome}", "en").scenarios
    assert scenario.failure is failure


@pytest.mark.parametrize(
    ("step", "statuses"),
    [
        ("the status code should be 201", {201}),
        ("o sistema retorna 409 com o protocolo", {409}),
        ("I see 404 Not Found", {404}),
        ("it returns 200 rows", set()),
        ("a resposta chega em 500 ms", set()),
        ("o cliente recebe R$ 300,00", set()),
    ],
)
def test_a_status_is_told_from_an_amount(step, statuses):
    assert statuses_in_step(step) == statuses


def test_statuses_are_read_from_examples():
    text = "Scenario Outline: a\n When <n>\n Then the status is <s>\n Examples:\n |n|s|\n |500|201|\n |0|422|"
    assert read_criteria(text, "en").scenarios[0].statuses == {201, 422}


PIECES = [
    *CLEAN.splitlines(),
    "```",
    "- [RF01] a",
    '"""',
    "| a |",
    "Exemplos:",
    "Regra: r",
    "Contexto:",
    "@",
    "# language: x",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=10))
def test_any_text_gives_scenarios_or_a_problem(lines):
    criteria = read_criteria("\n".join(lines), "pt")
    assert criteria.scenarios or criteria.problems
