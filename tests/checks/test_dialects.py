"""Every language that --language accepts can be drafted, checked and exported."""

import pytest
from gherkin.parser import Parser

from backlog_squad.checks.scenarios import read_criteria
from backlog_squad.core.language import DIALECTS, gherkin_words, language_code
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text


@pytest.mark.parametrize("code", DIALECTS)
def test_a_scenario_in_the_words_that_the_model_is_given_is_sound(code):
    say = gherkin_words(language_code(DIALECTS[code]["name"]))
    steps = (f"  {say[step]} the {step} part" for step in ("given", "when", "then", "and"))
    criteria = read_criteria("\n".join([f"{say['scenario']}: it works", *steps]), code)
    assert criteria.problems == ()
    assert "then part" in criteria.scenarios[0].outcome and "when part" not in criteria.scenarios[0].outcome


def test_a_model_drafts_in_malayalam_whose_when_has_no_star(program):
    with GeminiStandIn(Squad()) as gemini:
        assert program("--language", "Malayalam", stdin=spec_text(2), **gemini.env()).status == 0
    assert program("export", "--format", "gherkin", "-o", "out").status == 0
    feature = Parser().parse(next(program.folder.glob("out/*.feature")).read_text(encoding="utf-8"))[
        "feature"
    ]
    assert feature["language"] == "ml" and feature["children"]
