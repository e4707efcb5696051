import html
import re
from pathlib import Path

import pytest

from backlog_squad.backlog.item import Stage
from backlog_squad.formats.record import NOTE_FILE
from tests.support.azure.server import PAT, TOKEN, AzureStandIn
from tests.support.gemini import GeminiStandIn
from tests.support.people import people_at
from tests.support.program import EXAMPLE
from tests.support.squad import Squad, spec_text


def visible(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def assert_board_matches(azure, result):
    cards = {card.id: card for card in people_at(azure).items()}
    ids = {item["key"]: item["id"] for item in result["items"]}
    assert {(c.id, c.type, c.title, c.parent) for c in cards.values()} == {
        (i["id"], i["type"], i["title"], ids.get(i["parent_key"])) for i in result["items"]
    }
    assert all(len(card.children) == 4 for card in cards.values() if card.type == "story")


def test_the_real_clients_run_the_whole_job_in_a_process_through_faults(program):
    with GeminiStandIn(Squad()) as gemini, AzureStandIn() as azure:
        gemini.fail_next("503", None, "empty", "drop", "malformed", None, "max_tokens")
        azure.faults.schedule("lost reply", after=2)
        program.settings |= gemini.env() | azure.env()
        first = program.spawn(EXAMPLE, "--json", LOG_LEVEL="DEBUG")
        assert first.status == 0, first.err
        result = first.json
        assert_board_matches(azure, result)
        assert result["coverage"] == {"total": 23, "covered": 23, "missing": []}
        assert result["usage"]["requests"] == len(gemini.requests)
        assert result["changes"]["created"] == len(azure.items)
        assert all(item["url"].startswith(azure.url) for item in result["items"])
        assert all(NOTE_FILE in card.attachments for card in people_at(azure).items("feature"))
        assert "One service and one database." in Path(result["report"]).read_text(encoding="utf-8")
        assert "<job>" in first.err
        assert PAT not in first.err
        assert gemini.KEY not in first.err

        azure.reset_counts()
        piped = program.spawn("--json", stdin=EXAMPLE.read_bytes())
        assert (piped.status, piped.json["usage"]["requests"], azure.counts.positions) == (0, 0, 0)
        assert piped.json["items"] == result["items"]


@pytest.mark.parametrize("process", ["Agile", "Scrum", "CMMI", "Basic", "Inherited"])
def test_the_outline_lands_whole_on_every_process(program, process):
    with AzureStandIn(process) as azure:
        outcome = program(EXAMPLE, "--json", LLM_MODEL="outline", **azure.env())
        assert outcome.status == 0, outcome.err
        assert_board_matches(azure, outcome.json)
        text = " ".join(card.description for card in people_at(azure).items("story"))
        assert len(set(re.findall(r"\[(R[NF]+\d\d)\]", text))) == 23


def test_a_server_is_reached_with_a_bearer_token(program):
    with AzureStandIn(server="6.0") as azure:
        settings = azure.env() | {"AZURE_PAT": "", "AZURE_TOKEN": TOKEN, "LLM_MODEL": "outline"}
        outcome = program("--json", stdin=spec_text(3), **settings)
        assert_board_matches(azure, outcome.json)


@pytest.mark.parametrize(("process", "own_field"), [("Agile", True), ("CMMI", False)])
def test_text_reads_on_the_board_exactly_as_written(program, process, own_field):
    step, script = "Given <amount> < $5 & List<T>", "<script>alert(1)</script>"
    body = '{"note": "<b>a & b</b>"}'

    def hostile(brief, reply, attempt):
        if brief.stage is Stage.STORIES:
            for story in reply["items"]:
                story["criteria"] = story["criteria"].replace("Given a parcel", step)
                story |= {"title": script, "contract": f"POST /x\nRequest: {body}\n201: {{}}"}
                story["description"] += f"\n{script}"
        return reply

    with GeminiStandIn(Squad(hostile)) as gemini, AzureStandIn(process) as azure:
        outcome = program(stdin=spec_text(1), **gemini.env(), **azure.env())
        (story,) = people_at(azure).items("story")
    assert story.title == script
    assert script in outcome.out
    assert script in visible(story.description)
    assert body in visible(story.description)
    assert step in visible(story.criteria if own_field else story.description)
    assert "<script" not in story.description


def test_estimates_priorities_and_dependencies_reach_the_processs_own_fields(program):
    def depending(brief, reply, attempt):
        for story in reply["items"] if brief.stage is Stage.STORIES else ():
            story["depends_on"] = ["RF01"] if "RF03" in story["requirement_ids"] else []
        return reply

    with GeminiStandIn(Squad(depending)) as gemini, AzureStandIn("Scrum") as azure:
        assert program(stdin=spec_text(3), **gemini.env(), **azure.env()).status == 0
        first, _, third = people_at(azure).items("story")
    assert (third.estimate, third.priority, third.predecessors) == (3, 2, (first.id,))


def test_placement_options_reach_the_items(program):
    with AzureStandIn() as azure:
        people = people_at(azure)
        epic = people.add("epic", "Logistics", None)
        flags = ["--parent", epic, "--tag", "q1", "--tag", "lockers"]
        assert program(*flags, stdin=spec_text(2), LLM_MODEL="outline", **azure.env()).status == 0
        assert {card.parent for card in people.items("feature")} == {epic}
        assert all({"q1", "lockers"} <= set(card.tags) for card in people.items("task"))


def test_a_pipe_gets_plain_lines_with_results_on_standard_output_alone(program):
    outcome = program(stdin=spec_text(2, changes={1: "The clerk shall see \x1b[2J[bold]all[/bold] parcels."}))
    assert outcome.out.startswith("Feature #1 Area 1\n├─ Story #2 ")
    assert "[bold]all[/bold]" in outcome.out
    assert "Mimi: writing Features" in outcome.err
    assert "Mimi" not in outcome.out
    assert "\x1b" not in outcome.out + outcome.err
    assert Path(re.search(r"Report +(.+)", outcome.out)[1]).is_file()


def test_a_wait_is_shown_with_its_reason(program):
    with GeminiStandIn(Squad()) as gemini:
        gemini.fail_next("503")
        outcome = program(stdin=spec_text(2), **gemini.env())
    assert re.search(r"Waiting \d+ s: .*503.*attempt 2 of 8", outcome.err)


def test_the_fallback_finishes_a_run_whose_model_is_retired(program):
    with GeminiStandIn(Squad()) as gemini:
        gemini.fail_always("not_found", gemini.MODEL)
        outcome = program(stdin=spec_text(2), LLM_FALLBACK_MODEL="gemini-3.8-flash", **gemini.env())
    assert outcome.status == 0
    assert [request.model for request in gemini.requests] == [gemini.MODEL, *["gemini-3.8-flash"] * 4]
