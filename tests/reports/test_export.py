import csv
import html
import io
import json
import re

import pytest
from gherkin.parser import Parser
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate as validate_json
from markdown_it import MarkdownIt
from openapi_spec_validator import validate

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.formats.board import TypeLayout
from backlog_squad.formats.marker import Field
from backlog_squad.reports.export import FORMATS, export
from backlog_squad.sync.render import Renderer
from tests.reports.sample import HOSTILE, edited, hostile, large, library, run_of

FORMULAS = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    " =1",
    "\t=1",
    "＝1",
    "a;=1",
    'a;"=1',
    "a\n=1",
    "a; -; +1",
    "a<=1",
]


def exported(backlog, format, story_type="User Story", without=()):
    names = dict(zip(ItemType, ("Feature", story_type, "Task"), strict=True))
    layout = {kind: TypeLayout(name, frozenset(Field) - set(without)) for kind, name in names.items()}
    renderer = Renderer(backlog.but(requirements=()), layout)
    fields = {item.key: renderer.values(item) for item in backlog.items}
    return export(run_of(backlog), format, layout=layout, fields_html=fields)


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def openapi(backlog):
    document = json.loads(exported(backlog, "openapi")["openapi.json"])
    validate(document)
    return document


def test_an_unknown_format_lists_the_choices():
    with pytest.raises(UsageError, match="markdown, json, csv, gherkin, openapi"):
        exported(library(), "xlsx")


@pytest.mark.parametrize("format", [name for name in FORMATS if name != "decisions"])
def test_items_that_are_gone_stay_out(format):
    assert b"Renew a loan" in b"".join(exported(library(), format).values())
    backlog = edited(library(), "S-renew", status="obsolete")
    assert b"Renew a loan" not in b"".join(exported(backlog, format).values())


def test_json_holds_the_text_and_the_resolved_dependencies():
    document = json.loads(exported(library(), "json")["backlog.json"])
    renew = next(item for item in document["items"] if item["key"] == "S-renew")
    assert renew["predecessors"] == ["S-borrow", "S-reserve"]
    assert renew["criteria"] == library().by_key()["S-renew"].criteria
    assert (document["version"], document["coverage"]["missing"]) == (1, ["FINE-1"])


def test_csv_is_a_tree_of_titles():
    rows = table(exported(library(), "csv")["backlog.csv"])
    assert [list(row.values())[:4] for row in rows[:3]] == [
        ["Feature", "Lending", "", ""],
        ["User Story", "", "Borrow a book", ""],
        ["Task", "", "", "Analysis: borrow a book"],
    ]
    assert (len(rows), rows[1]["Story Points"], rows[1]["Priority"]) == (22, "3", "2")
    assert "[LOAN-1]" in rows[1]["Acceptance Criteria"]


@pytest.mark.parametrize(
    ("story_type", "without", "columns"),
    [
        ("Product Backlog Item", (), ["Description", "Acceptance Criteria", "Effort", "Priority"]),
        ("Requirement", (Field.CRITERIA,), ["Description", "Size", "Priority"]),
        ("Demanda", (Field.CRITERIA,), ["Description", "Priority"]),
    ],
)
def test_csv_has_only_the_columns_of_the_process(story_type, without, columns):
    assert list(table(exported(library(), "csv", story_type, without)["backlog.csv"])[0])[4:] == columns


@pytest.mark.parametrize("text", FORMULAS)
@pytest.mark.parametrize("separator", ",;")
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_uses(text, separator):
    backlog = edited(library(), "S-borrow", title=text, description=f"```\n{text}\n```")
    content = exported(backlog, "csv")["backlog.csv"]
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator)
    assert [cell for row in rows for cell in row if re.match(r"\s*[=+\-@＝]", cell)] == []
    assert text in html.unescape(table(content)[1]["Description"])


def test_csv_does_not_take_a_tasks_hours_for_points():
    backlog = library()
    items = tuple(item.but(estimate=2.5) if item.type is ItemType.TASK else item for item in backlog.items)
    _, story, task, *_ = table(exported(backlog.but(items=items), "csv")["backlog.csv"])
    assert [(row["Story Points"], row["Remaining Work"]) for row in (story, task)] == [("3", ""), ("", "2.5")]


def test_csv_is_split_between_features_at_the_limit_of_an_import():
    files = exported(large(48), "csv")
    assert {name: len(table(content)) for name, content in files.items()} == {
        "backlog-1.csv": 987,
        "backlog-2.csv": 21,
    }
    assert table(files["backlog-2.csv"])[0]["Title 1"] == "Branch 47"


def test_a_feature_too_large_to_import_is_refused():
    backlog = large(51)
    items = [item.but(parent_key="F-0") if item.type is ItemType.STORY else item for item in backlog.items]
    with pytest.raises(UsageError, match='"Branch 0" has 1021 items'):
        exported(backlog.but(items=tuple(items)), "csv")


def scenario_titles(content):
    return [child["scenario"]["name"] for child in Parser().parse(content.decode())["feature"]["children"]]


def test_each_story_is_a_feature_file_in_its_language():
    criteria = "```gherkin\n@failure\nCenário: [LOAN-1] Ação\n  Dado um livro\n  Então nada\n```"
    backlog = edited(library().but(language="pt-BR"), "S-borrow", title="Empréstimo", criteria=criteria)
    files = exported(backlog, "gherkin")
    assert len(files) == 4
    assert scenario_titles(files["emprestimo_S-borrow.feature"]) == ["[LOAN-1] Ação"]


@pytest.mark.parametrize(("outline", "reason"), [(False, b"Malformed"), (True, b"No language model")])
def test_criteria_that_are_not_scenarios_stay_as_comments(outline, reason):
    backlog = edited(library(), "S-borrow", criteria="Five books.", outline=outline)
    content = exported(backlog, "gherkin")["borrow-a-book_S-borrow.feature"]
    assert scenario_titles(content) == []
    assert reason in content
    assert b"# Five books." in content


@pytest.mark.parametrize("title", ["../../etc/passwd", "CON", "C:\\x", ".", "日本語", "a" * 255, "-rf"])
def test_file_names_are_safe_and_distinct_whatever_the_titles(title):
    backlog = library().but(items=tuple(item.but(title=title) for item in library().items))
    names = list(exported(backlog, "gherkin"))
    assert len(names) == 4
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}_S-[a-z]+\.feature", name) for name in names)


def test_openapi_joins_the_stories_of_one_operation():
    contract = 'POST /loans/{loanId}/renewals?dry=1\nRequest: {"days": [1, null]}\n201: {"dueOn": null}\n404:'
    document = openapi(edited(library(), "S-reserve", contract=contract))
    assert list(document["paths"]) == ["/loans", "/loans/{id}/renewals"]
    operation = document["paths"]["/loans/{id}/renewals"]["post"]
    assert list(operation["responses"]) == ["201", "404", "409"]
    assert [(each["name"], each["in"]) for each in operation["parameters"]] == [
        ("id", "path"),
        ("dry", "query"),
    ]
    assert operation["x-requirements"] == ["LOAN-2", "HOLD-1"]
    assert list(document["webhooks"]) == ["book.returned"]


def test_a_checklist_is_a_list_in_markdown_and_no_fault_in_a_feature_file():
    backlog = edited(library(), "S-borrow", criteria="- [LOAN-1] Five books for 21 days\n- Not six")
    (document,) = exported(backlog, "markdown").values()
    assert b"**Acceptance criteria**\n\n- \\[LOAN-1] Five books for 21 days\n- Not six" in document
    content = exported(backlog, "gherkin")["borrow-a-book_S-borrow.feature"]
    assert scenario_titles(content) == []
    assert b"# - Not six" in content and b"Malformed" not in content


def test_openapi_names_the_contracts_that_it_left_out():
    document = openapi(edited(library(), "S-borrow", contract="POST /loans"))
    assert "/loans" not in document["paths"]
    assert document["info"]["description"].endswith("S-borrow")


def test_openapi_of_a_backlog_with_no_interface_is_valid():
    assert openapi(library().but(items=()))["paths"] == {}


NAMES = st.sampled_from(["id", "$ref", "type", "properties", "default", "$id", ""])
BODIES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.dictionaries(NAMES, BODIES))
def test_any_example_gives_a_valid_document_whose_schema_it_fits(body):
    document = openapi(edited(library(), "S-borrow", contract=f"POST /loans\n201: {json.dumps(body)}"))
    content = document["paths"]["/loans"]["post"]["responses"]["201"]["content"]["application/json"]
    validate_json(content["example"], content["schema"])
    assert '"$ref"' not in json.dumps(document)


def rendered(backlog):
    return MarkdownIt().enable("table").render(exported(backlog, "markdown")["backlog.md"].decode())


def test_markdown_puts_gaps_first_and_keeps_the_tree():
    headings = re.findall(r"<h(\d)>(.*?)</h", rendered(library()))
    titles = [title for _, title in headings]
    assert titles.index("Gaps") < titles.index("Feature: Lending") < titles.index("Architecture")
    assert {("3", "Story: Borrow a book"), ("4", "Task: Analysis: borrow a book"), ("3", "Overview")} <= {
        *headings
    }


def test_hostile_text_stays_text_in_every_format():
    page = rendered(hostile())
    assert not re.search(r"<(?:script|img)|<a href=\"(?!https://boards\.example)", page)
    assert "&lt;script&gt;" in page
    assert all(scenario_titles(content) for content in exported(hostile(), "gherkin").values())
    assert HOSTILE[:20] in openapi(hostile())["info"]["title"]
    assert not any(b"\x1b" in content for name in FORMATS for content in exported(hostile(), name).values())
