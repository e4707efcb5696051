"""Replies that a capable model wrote, seeing only each request, are taken as they came.

They are model-written. A reply is found by its stage and its parents, so a prompt may be reworded freely.
"""

import json
import re

import pytest

from backlog_squad.core.text import words
from backlog_squad.drafting.brief import Brief
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import plain
from tests.support.program import EXAMPLE, ROOT

RECORDED = ROOT / "tests" / "fixtures" / "recorded"
LENDING = ROOT / "tests" / "fixtures" / "lending"


def replaying(name):
    """However the work is cut into requests, each parent gets the items that the model wrote for it."""
    recorded = json.loads((RECORDED / f"{name}.json").read_text(encoding="utf-8"))

    def answer(system, user, tool_names):
        brief = Brief.from_text(user)
        if brief.stage == "architecture":
            return recorded["note"]
        items = []
        for group in brief.groups:
            parent = group.parent["key"] if group.parent else None
            own = [item for item in recorded[brief.stage] if item.get("parent_id") == parent]
            items += [item for item in own if ("key" in item) == bool(group.revise)]
        return {"items": items}

    return answer


@pytest.fixture
def published(program):
    def run(name, *arguments):
        with GeminiStandIn(replaying(name)) as gemini:
            outcome = program("--json", "--strict", *arguments, **gemini.env())
        assert (outcome.status, outcome.json["problems"]) == (0, [])
        assert "Sent back" not in outcome.err or name == "estorno"
        return json.loads(program("export", "--format", "json").out)

    return run


def of_type(backlog, kind):
    return [item for item in backlog["items"] if item["type"] == kind]


def test_an_english_spec_with_a_repository(published):
    backlog = published("reservations", RECORDED / "reservations.md", "--repo", LENDING)
    stories, tasks = of_type(backlog, "story"), of_type(backlog, "task")
    criteria = " ".join(story["criteria"] for story in stories)
    assert all(fact in criteria for fact in ("48 hours", "7 days", "08:00", "3 days", "15 minutes", "CSV"))
    changed = {path for task in tasks for path in task["files"]}
    assert {"internal/api/router.go", "web/src/pages/MyLoansPage.tsx"} <= changed
    assert all((LENDING / path).is_file() for path in changed)
    priorities = {story["requirement_ids"][0]: story["priority"] for story in stories}
    assert priorities["FR-1"] < priorities["FR-5"] < priorities["FR-10"]


def test_the_readme_quotes_a_story_as_it_is_published(program):
    with GeminiStandIn(replaying("reservations")) as gemini, AzureStandIn() as azure:
        program(RECORDED / "reservations.md", "--repo", LENDING, **gemini.env(), **azure.env())
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    heading, *lines = re.findall(r"^> (?!```)(.*)", readme, re.MULTILINE)
    title, kind, points, priority = heading.replace("**", "").split(" · ")
    [story] = [item for item in azure.items.values() if (item.title, item.type) == (title, kind)]
    fields = story.fields
    assert points == f"{fields['Microsoft.VSTS.Scheduling.StoryPoints']:g} points"
    assert priority == f"Priority {fields['Microsoft.VSTS.Common.Priority']}"
    description, _, criteria = " ".join(lines).partition("**Acceptance Criteria** (one of three)")
    assert words(description) == words(plain(fields["System.Description"]))
    scenarios = plain(fields["Microsoft.VSTS.Common.AcceptanceCriteria"]).split("Scenario:")[1:]
    assert (words(criteria)[1:], len(scenarios)) == (words(scenarios[0].replace("@failure", "")), 3)


def test_a_portuguese_spec(published):
    backlog = published("estorno", EXAMPLE)
    stories = of_type(backlog, "story")
    criteria = " ".join(story["criteria"] for story in stories)
    facts = ("R$ 300,00", "R$ 2.000,0", "180 dias", "48 horas", "10 MB", "800 ms", "99,9%", "5 anos", "XLSX")
    assert [fact for fact in facts if fact not in criteria] == []
    assert all("Cenário: [" in story["criteria"] for story in stories)
    assert len(of_type(backlog, "task")) == 4 * len(stories)
