import sys

import pytest

from backlog_squad.checks.wording import check_wording
from benchmarks import stories as benchmark
from tests.reports.sample import story


def warnings(language, *descriptions):
    stories = [story(key=f"S{n}", title="", description=text) for n, text in enumerate(descriptions)]
    return list(check_wording(stories, language))


@pytest.mark.parametrize(
    ("language", "description", "codes"),
    [
        ("en", "As a librarian, I want to add and edit books, so that I can lend and find them.", []),
        ("en", "As a guard, I don't want alarms at night.", []),
        ("en", "As a user, I want to pay.", ["generic_persona"]),
        ("en", "Books are lent.", ["generic_persona"]),
        ("en", "As a clerk, I want to approve refunds and export the ledger.", ["compound_story"]),
        ("pt", "Como analista, quero aprovar ou rejeitar o pedido, para agilizar e pagar.", []),
        ("pt", "Como usuário do sistema, eu quero pagar.", ["generic_persona"]),
        ("pt", "Como analista, quero aprovar pedidos e exportar o extrato.", ["compound_story"]),
        ("es", "Como apicultor, quiero ver mis colmenas, para cuidarlas.", []),
        ("de", "Als Kunde möchte ich zahlen.", []),
    ],
)
def test_personas_and_goals(language, description, codes):
    assert [finding.code for finding in warnings(language, description)] == codes


def test_only_the_same_goal_is_a_near_duplicate():
    (finding,) = warnings(
        "pt",
        "Como analista, quero validar o valor do estorno, para evitar perdas.",
        "Como analista, quero validar o prazo do estorno, para evitar perdas.",
        "Como analista, eu quero validar o valor de um estorno, para ter certeza.",
    )
    assert (finding.kind, finding.code, finding.keys) == ("warning", "near_duplicate", ("S2", "S0"))


def test_the_benchmark_counts_warnings_in_a_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "shop.txt").write_text("As a user, I want to pay.\n\nAs a clerk, I want to ship.\n")
    monkeypatch.setattr(sys, "argv", ["stories", str(tmp_path)])
    benchmark.main()
    assert "| All | 2 | 0 (0.0%) | 0 (0.0%) | 1 (50.0%) |" in capsys.readouterr().out
