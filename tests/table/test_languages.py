"""What a person's own edit brings up is said in Portuguese too."""

import pytest

from backlog_squad.core.messages import speaking
from backlog_squad.store.topics.drafts import Choices
from backlog_squad.table.errors import TableError
from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad


def test_a_mistake_in_an_edit_is_explained_in_the_persons_language(desk):
    desk = desk()
    desk.draft()
    for edit, said in (
        ({"title": "x" * 400}, "o título tem 400 caracteres, e o limite é 255"),
        ({"title": " "}, "falta o título"),
        ({"requirement_ids": ("RF99",)}, "não cita RF99"),
        ({"requirement_ids": ()}, "falta citar ao menos um requisito"),
    ):
        with speaking("pt"), pytest.raises(TableError, match=said):
            desk.edit(desk.story("RF01"), **edit)


def test_the_findings_after_an_edit_follow_the_backlog(desk):
    desk = desk(GeminiStandIn(Squad()))
    desk.draft(choices=Choices(language="pt"))
    desk.edit(desk.story("RF01"), criteria="Cenário: vazio")
    [finding] = [each for each in desk.view().backlog.findings if each.code == "bad_gherkin"]
    assert 'o cenário "vazio" não tem passos' in finding.message
