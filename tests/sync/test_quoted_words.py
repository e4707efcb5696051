"""Where no record says what a Story delivers, the words that it quotes on the board do."""

import pytest

from backlog_squad.backlog.versions import same_version
from backlog_squad.sync.fingerprints import quoted
from tests.support.squad import spec_text

RULES = {
    "a sentence": "The fee shall be **days * 2** & never < {}.",
    "a list": "The kiosk shall take:\n  - cards\n  - up to {} coins",
    "a nested list": "The system shall allow:\n  - a clerk\n    - up to {} refunds\n  - a manager\n    - any",
    "a table": "The fee shall be:\n\n  | Size | Fee |\n  |---|---|\n  | Small | {} |",
    "code": "The reply shall be:\n\n  ```yaml\n  fees:\n    - {}\n  ```",
}


@pytest.mark.parametrize("shape", RULES)
def test_a_quoted_requirement_reads_back_as_that_version_and_no_other(team, shape):
    written, later = (spec_text(2, changes={2: RULES[shape].format(n)}) for n in (30, 14))
    versions = [team.run(written).backlog.versions(), team.plan(later).plan.backlog.versions()]
    on_the_board = quoted(team.story("RF02").description)["RF02"]
    assert [same_version(on_the_board, each["RF02"]) for each in versions] == [True, False]
