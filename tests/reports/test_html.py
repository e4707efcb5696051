import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.backlog.backlog import Backlog
from backlog_squad.backlog.item import Objection
from backlog_squad.formats.marker import Field
from backlog_squad.formats.result import Change, Placed
from backlog_squad.reports.html import render_report
from backlog_squad.reports.lanes import MAX_LANES, draw
from tests.reports.sample import edited, library, run_of


def text_of(result, start="<body", end="<script"):
    page = render_report(result)
    part = page[page.index(start) :].partition(end)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split())


def summary_of(result, key):
    return text_of(result, f'id="{key}"', "</summary>")


def test_what_needs_a_person_comes_before_the_backlog():
    text = text_of(run_of(library()))
    order = [
        "No Story covers FINE-1",
        "exports overdue loans",
        "holiday",
        "renewal lasts",
        "Lending",
        "Overview",
    ]
    assert sorted(order, key=text.index) == order


def test_the_matrix_joins_source_story_and_scenario():
    row = text_of(run_of(library()), 'id="requirement.1"', "</tr>")
    assert re.search("up to 5 books.*Borrow a book.*three weeks.*One book too many failure", row)


def test_a_cited_requirement_with_no_scenario_is_not_shown_as_proved():
    result = run_of(edited(library(), "S-borrow", criteria=""))
    assert "No scenario names it" in text_of(result, 'id="requirement.1"', "</tr>")
    assert "Tested, with no error 3 / 5" in text_of(result)


def test_passages_set_aside_show_their_reasons():
    text = text_of(run_of(library()))
    assert "History, with nothing to build We opened in 1921." in text
    assert "glossary Member: a person with a card." in text


def test_a_preview_never_says_that_something_was_done():
    text = text_of(run_of(library(), preview=True, placed={}))
    assert "Nothing was written" in text
    assert "to create: 22" in text
    assert "created" not in text


def test_what_people_did_on_the_board_shows():
    backlog = edited(edited(library(), "S-notify", standing="deleted"), "S-renew", status="obsolete")
    result = run_of(
        backlog,
        changes=(
            Change(key="S-borrow", action="conflict", title="Borrow a book", conflicts=(Field.TITLE,)),
            Change(key="S-old", action="remove", title="An undone Story"),
        ),
        placed={"S-borrow": Placed(id=5, url="", title="Take a book home", parent_key="F-loans")},
    )
    assert "Take a book home conflict" in summary_of(result, "S-borrow")
    assert "obsolete" in summary_of(result, "S-renew")
    assert "deleted by a person" in summary_of(result, "S-notify")
    for words in (
        "Left as a person wrote it: title",
        "A person deleted its Story",
        "An undone Story removed",
    ):
        assert words in text_of(result)


def test_an_outline_says_that_no_model_was_used():
    outline = library().but(items=tuple(item.but(outline=True) for item in library().items))
    assert "No language model was used." in text_of(run_of(outline))
    assert "Tested, with no error Not assessed" in text_of(run_of(outline))
    assert "Part of this backlog" in text_of(run_of(edited(library(), "S-renew", outline=True)))
    assert "language model" not in text_of(run_of(library()))


def test_a_run_that_drafted_nothing_still_has_a_report():
    assert "no items" in text_of(run_of(Backlog(name="Empty", language="en"), status="failed"))


def test_every_link_within_the_page_has_one_target():
    page = render_report(run_of(library()))
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', page)) | set(library().by_key()) <= set(ids)


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///home/ana/report.html#S-borrow"])
def test_only_web_addresses_become_board_links(url):
    placed = {"S-borrow": Placed(id=5, url=url, title="Borrow a book", parent_key="F-loans")}
    assert url not in render_report(run_of(library(), placed=placed))


@pytest.mark.parametrize(
    ("language", "words"), [("pt-BR", "Rastreabilidade"), ("es", "Trazabilidad"), ("de", "Traceability")]
)
def test_the_report_speaks_the_language_of_the_backlog(language, words):
    assert words in text_of(run_of(library().but(language=language)))


@pytest.mark.parametrize(
    ("language", "heading"),
    [
        ("en", "Story and requirement disagree"),
        ("pt", "A História diverge do requisito"),
        ("es", "La Historia difiere del requisito"),
    ],
)
def test_a_mismatch_shows_both_sides_under_a_heading_in_that_language(language, heading):
    objection = Objection(requirement_id="LOAN-1", requirement_says="21 days", story_says="she borrows")
    text = text_of(run_of(edited(library().but(language=language), "S-borrow", objections=(objection,))))
    assert heading in text
    assert 'LOAN-1 says "21 days", but the Story says "she borrows".' in text


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.sets(st.tuples(st.integers(0, 39), st.integers(0, 39)), max_size=120))
def test_the_picture_draws_each_linked_story_once_and_below_what_it_waits_for(pairs):
    links = {(str(min(pair)), str(max(pair))) for pair in pairs if pair[0] != pair[1]}
    order = [str(n) for n in range(40)]
    rows = [
        row for p in draw({key: [b for a, b in links if a == key] for key in order}, order) for row in p.rows
    ]
    keys = [row.key for row in rows]
    assert sorted(keys) == sorted({key for link in links for key in link})
    assert all(keys.index(awaited) < keys.index(key) for key, awaited in links)
    assert all(row.lane <= MAX_LANES for row in rows)
