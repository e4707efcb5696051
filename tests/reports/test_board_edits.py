"""The report and the exports show what people wrote on the board, as text."""

import json
from pathlib import Path

import pytest
from gherkin.parser import Parser

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.board_text import board_text
from backlog_squad.formats.board import TypeLayout
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import Change
from backlog_squad.reports.export import export
from backlog_squad.reports.html import render_report
from backlog_squad.service.export import export_run
from backlog_squad.sync.render import Renderer
from tests.reports.sample import library, run_of
from tests.support.people import BOARDS
from tests.support.squad import spec_text
from tests.support.team import team_on

SCENARIO = (
    "<div>Scenario: [LOAN-1] A short loan</div><div>&nbsp; <b>Given</b> a new member</div>"
    "<div>&nbsp; When she borrows<br></div><div>&nbsp; Then it is due in 7 days</div>"
)


def after_edit(**fields):
    result = run_of(library())
    edited = result.placed["S-borrow"].but(edited={Field(name): value for name, value in fields.items()})
    return result.but(placed=result.placed | {"S-borrow": edited})


def exported(result, format):
    files = export(result, format, layout={}, fields_html={})
    return next(content for name, content in files.items() if len(files) == 1 or "S-borrow" in name)


def story_of(result):
    return next(item for item in json.loads(exported(result, "json"))["items"] if item["key"] == "S-borrow")


def drafted_description():
    layout = {ItemType.STORY: TypeLayout("User Story", frozenset(Field))}
    backlog = library()
    return Renderer(backlog, layout).values(backlog.by_key()["S-borrow"])[Field.DESCRIPTION]


@pytest.mark.parametrize("board", BOARDS)
def test_an_edit_on_the_board_reaches_the_report_and_every_export(board, tmp_path):
    with team_on(board, tmp_path) as team:
        team.run(spec_text(2))
        story = team.people.items("story")[0]
        team.people.edit(story.id, Field.DESCRIPTION, f"{story.description}<div>Ask Legal first.</div>")
        team.people.edit(story.id, Field.CRITERIA, SCENARIO)
        team.people.edit(story.id, Field.ESTIMATE, 13)
        team.people.edit(story.id, Field.PRIORITY, 4)
        page = Path(team.run(spec_text(2)).report).read_text(encoding="utf-8")
        texts = {
            format: b"".join(export_run(team.context(), format).values()).decode()
            for format in ("markdown", "json", "csv", "gherkin")
        }
    for text in (page, *texts.values()):
        assert text.count("Ask Legal first.") == 1 and "it is due in 7 days" in text
    assert page.count("Edited on the board: description, criteria, estimate, priority") == 1
    assert "13 pt" in page and "13 points · Priority: 4" in texts["markdown"] and ",13,4" in texts["csv"]


def test_our_sections_of_an_edited_description_go_back_to_their_fields():
    html = drafted_description().replace("POST /loans", "POST /checkouts") + "<div>Ask Legal.</div>"
    result, drafted = after_edit(description=html), library().by_key()["S-borrow"]
    story = story_of(result)
    assert story["description"] == f"{drafted.description}\n\nAsk Legal."
    assert story["contract"] == drafted.contract.replace("/loans", "/checkouts")
    assert (story["questions"], story["criteria"]) == (list(drafted.questions), drafted.criteria)
    assert "/checkouts" in json.loads(exported(result, "openapi"))["paths"]


def test_a_quotation_that_a_person_changed_is_shown():
    html = drafted_description().replace("[LOAN-1]", "[LOAN-1] Not on Sundays.")
    assert (
        "Source requirements\n[LOAN-1] Not on Sundays."
        in story_of(after_edit(description=html))["description"]
    )


def test_a_description_rewritten_whole_keeps_the_drafted_contract():
    result = after_edit(description="<div>Lend books.</div>", estimate="", priority="")
    story = story_of(result)
    assert (story["description"], story["estimate"], story["priority"]) == ("Lend books.", None, None)
    assert "/loans" in json.loads(exported(result, "openapi"))["paths"]


@pytest.mark.parametrize(
    ("criteria", "scenarios", "words"),
    [
        (SCENARIO, ["[LOAN-1] A short loan"], "Then it is due"),
        ("<ul><li>Is quick</li></ul>", [], "# - Is quick"),
    ],
)
def test_edited_criteria_make_a_feature_file_that_parses(criteria, scenarios, words):
    text = exported(after_edit(criteria=criteria), "gherkin").decode()
    assert [child["scenario"]["name"] for child in Parser().parse(text)["feature"]["children"]] == scenarios
    assert words in text


def test_hostile_html_stays_text():
    html = (
        '<script>ran()</script><img src=x onerror=ran()><a href="javascript:ran()">go</a>&lt;iframe&gt;<![x[y'
    )
    result = after_edit(description=html, criteria=html, estimate="<b>", priority="nan")
    page, markdown = render_report(result), exported(result, "markdown").decode()
    assert "ran()" not in page + markdown and "<iframe" not in page
    assert "go&lt;iframe&gt;" in page and r"go\<iframe>" in markdown


def test_a_preview_shows_the_field_that_it_would_write():
    change = Change(key="S-borrow", action="update", title="", fields=(Field.ESTIMATE,))
    story = story_of(after_edit(estimate="13", priority="4").but(preview=True, changes=(change,)))
    assert (story["estimate"], story["priority"]) == (3, 4)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>a\n b</div><div><br></div><div>c</div>", "a b\n\nc"),
        ("<ul>\n<li><div>a</div></li><li>b &amp; c</ul>", "- a\n- b & c"),
        ("<table><tr><th>n</th><td>1</td></tr></table>", "| n | 1 |"),
        ('<a href="https://wiki.example/a">the rule</a>', "the rule (https://wiki.example/a)"),
        ("<p>a</p><pre>if x:\n  y</pre>", "a\n\n```\nif x:\n  y\n```"),
    ],
)
def test_an_editors_html_reads_as_it_looks(html, text):
    assert board_text(html) == text


def test_warnings_are_in_the_report_and_the_markdown():
    result = run_of(library(), warnings=("Story <b> was rewritten while Active.",))
    assert "Story &lt;b&gt; was rewritten while Active." in render_report(result)
    assert "## Warnings\n\n- Story \\<b> was rewritten while Active." in exported(result, "markdown").decode()
