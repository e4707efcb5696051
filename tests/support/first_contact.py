"""The main job from end to end, through the real Gemini and Azure clients."""

from tests.support.azure.released import fill_as_version_1
from tests.support.azure.server import AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import EXAMPLE
from tests.support.squad import Squad

_ADDED = " Vale também aos sábados."


def publish_change_rerun_undo(program, process, readings, *, released=False):
    """With `released`, the board starts as the first release filled it."""
    with GeminiStandIn(Squad()) as gemini, AzureStandIn(process, readings=readings) as azure:
        people = people_at(azure)
        spec = fill_as_version_1(azure) if released else EXAMPLE.read_text(encoding="utf-8")
        rule = next(line for line in spec.splitlines() if "RN01" in line)

        def run(*arguments, text=""):
            azure.reset_counts()
            outcome = program(*arguments, "--json", stdin=text, **gemini.env(), **azure.env())
            assert outcome.status == 0, outcome.err
            return outcome.json

        def says():
            return {
                c.id: (c.title, f"{c.description} {c.criteria}".split(), c.parent) for c in people.items()
            }

        first = run(text=spec)
        assert first["coverage"] == {"total": 23, "covered": 23, "missing": []}
        assert {item["id"] for item in first["items"]} == azure.items.keys()
        assert all(len(card.children) == 4 for card in people.items("story"))
        assert not released or (first["usage"]["requests"], azure.counts.positions) == (0, 0)
        published = says()

        changed = spec.replace(rule, rule.rstrip(" |") + _ADDED + (" |" if rule.endswith("|") else ""))
        assert run(text=changed)["changes"]["created"] == 0
        assert sum(_ADDED.strip() in card.description for card in people.items("story")) == 1
        assert (run(text=changed)["usage"]["requests"], azure.counts.positions) == (0, 0)

        run("undo", "--yes")
        assert says() == published
        if not released:
            run("undo", "--yes")
            assert not azure.items
