"""`--check` says what a spec would change, and a run then does just that."""

import random

import pytest
from markdown_it import MarkdownIt

from backlog_squad.core.errors import UsageError
from backlog_squad.reports.impact import impact_document
from tests.support.changing_spec import Author
from tests.support.people import plain
from tests.support.squad import Squad, rule_text, spec_text, thing_of
from tests.support.team import asking

SPEC = spec_text(6)
GLOSSARY = f"\n## Glossary\n\n- {thing_of(2)}: a parcel of up to 5 kg\n- Lobby: the ground floor\n"


def in_days(n):
    return rule_text(n).replace(" hours", " days")


def check(team, text, **options):
    """As a pull request's build does: with no store, and a token that can only read."""
    team.change_machine()
    before = team.board()
    if team.azure:
        team.azure.read_only = True
        team.azure.reset_counts()
    result = team.check(text, **options)
    if team.azure:
        team.azure.read_only = False
        assert team.azure.counts.requests == team.azure.counts.reads
    assert (team.writes, team.requests, team.board()) == (0, 0, before)
    return result


def edits(result):
    return [
        (each["change"], (each["old"] or {}).get("id"), (each["new"] or {}).get("id"))
        for each in result.summary()["requirements"]
    ]


def items(result):
    return {each["id"]: (each["effect"], each["marks"]) for each in result.summary()["items"]}


def as_html(result):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(impact_document(result))


def test_a_backlog_that_is_not_published_is_all_new(team):
    result = check(team, spec_text(2))
    assert result.would_change and edits(result) == [("added", None, "RF01"), ("added", None, "RF02")]
    assert "not on the board yet" in impact_document(result) and rule_text(2) in impact_document(result)


def test_layout_peoples_work_and_waiting_answers_are_no_change(team):
    team.squad = Squad(asking({"RF01": "How long is it kept?"}))
    team.run(SPEC)
    team.people.comment(team.story("RF01").id, "Answer Q1: 30 days")
    team.people.close(team.story("RF02").id)
    team.people.edit(team.story("RF03").id, "title", "Our own title")
    team.people.delete(team.story("RF04").id)
    result = check(team, SPEC.replace("- RF", "* RF").replace("courier", "**courier**"))
    assert not result.would_change and not result.affected
    assert "Nothing: the board already follows" in impact_document(result)


def test_it_names_each_edit_and_the_items_that_the_run_then_touches(team):
    epic = team.people.add("epic", "Lockers")
    theirs = team.people.add("story", "RF06 by night", epic)
    team.run(SPEC, parent=epic, adopt=True)
    started, closed, edited, removed, renumbered = (team.story(f"RF0{n}").id for n in range(1, 6))
    team.people.start(started)
    team.people.close(closed)
    team.people.edit(edited, "description", "<p>Our own words</p>")
    changes = {n: in_days(n) for n in (1, 2, 3, 6)} | {4: None}
    text = spec_text(7, changes=changes).replace("RF05", "RF15")

    result = check(team, text)
    assert edits(result) == [
        *(("changed", id_, id_) for id_ in ("RF01", "RF02", "RF03")),
        ("renumbered", "RF05", "RF15"),
        ("changed", "RF06", "RF06"),
        ("added", None, "RF07"),
        ("removed", "RF04", None),
    ]
    before = team.board()
    assert {id_: said for id_, said in items(result).items() if before[id_].type == "story"} == {
        started: ("revised", ["started"]),
        closed: ("succeeded", ["closed"]),
        edited: ("revised", ["edited"]),
        removed: ("obsolete", []),
        renumbered: ("renumbered", []),
        theirs: ("told", ["adopted"]),
    }
    html = as_html(result)
    assert f"Before {rule_text(1)} After {in_days(1)}" in plain(html)
    assert f"Removed: RF04 {rule_text(4)}" in plain(html)
    assert (f'_workitems/edit/{started}">Story #{started}</a>' in html) == bool(team.azure)

    assert team.rerun(text).exit_status == 0
    touched = {
        id_
        for id_, card in before.items()
        if (now := team.people.item(id_))
        and (now.description, now.comments) != (card.description, card.comments)
    }
    assert touched == items(result).keys() - {closed}
    assert not check(team, text).would_change


@pytest.mark.parametrize(
    ("old", "new", "part", "said"),
    [
        ("5 kg", "9 kg", "glossary", "A glossary entry that it uses changed."),
        ("- RF02", "\n## Premium customers\n\n- RF02", "heading", "Its heading changed."),
        ("3 hours", "3 days", "words", "Its words changed."),
    ],
)
def test_it_says_which_part_of_a_requirement_changed(team, old, new, part, said):
    text = spec_text(2) + GLOSSARY
    team.run(text)
    result = check(team, text.replace(old, new))
    [edit] = result.summary()["requirements"]
    [changed] = edit["parts"]
    assert (edit["new"]["id"], changed["part"]) == ("RF02", part)
    assert {"glossary": "9 kg", "heading": "Premium", "words": "3 days"}[part] in changed["new"]
    assert said in impact_document(result) and changed["old"] in plain(as_html(result))
    assert team.story("RF02").id in items(result) and team.story("RF01").id not in items(result)


def test_a_glossary_entry_that_no_requirement_uses_is_no_change(local):
    local.run(SPEC + GLOSSARY)
    text = SPEC + GLOSSARY.replace("ground", "first")
    assert not check(local, text).would_change and local.is_idle(text)


def test_a_requirement_that_cites_a_renumbered_one_is_not_called_changed(local):
    text = spec_text(3, changes={3: f"{rule_text(3)} See RF01."})
    local.run(text)
    result = check(local, text.replace("RF01", "RF11"))
    assert edits(result) == [("renumbered", "RF01", "RF11"), ("renumbered", "RF03", "RF03")]
    assert [each.part for each in result.edits[1].parts] == ["citation"]


def test_a_returning_requirement_brings_its_story_back_and_an_old_copy_is_named(local):
    local.run(SPEC)
    story = local.story("RF03").id
    local.run(spec_text(6, changes={3: None}))
    result = check(local, SPEC)
    assert items(result)[story] == ("revived", []) and "old copy" in result.warnings[0]


def test_a_decision_that_the_edit_puts_in_doubt_is_named(local):
    local.run(SPEC)
    local.answer("RF02", "Not on holidays.")
    local.run(SPEC)
    assert not check(local, SPEC).would_change
    result = check(local, spec_text(6, changes={2: in_days(2)}))
    assert result.summary()["decisions_in_doubt"] == [{"subject": "RF02", "text": "Not on holidays."}]
    assert [each.part for each in result.edits[0].parts] == ["words"]


def test_what_a_stopped_run_left_unwritten_is_a_change(team):
    assert team.crash(lambda: team.run(SPEC), 8)
    result = check(team, SPEC)
    assert result.would_change and not result.edits and "Not yet written" in impact_document(result)
    team.run(SPEC)
    assert not check(team, SPEC).would_change


def test_an_unrelated_spec_with_the_same_title_is_refused_as_a_run_refuses_it(local):
    local.run(SPEC)
    with pytest.raises(UsageError, match="unrelated"):
        local.check("# Parcel lockers\n\n- RF01: Bake bread daily.\n- RF02: Sell cakes online.\n")


def test_text_from_specs_and_boards_stays_text(team):
    hostile = "<img src=x> ![a](http://127.0.0.1:9/a.png) | [b](javascript:c) `d` ~~e~~ &amp; \\"
    team.run(SPEC)
    team.people.edit(team.story("RF01").id, "title", hostile)
    words = f"{rule_text(1)} Show `<script>` and `![a](b)`:\n  - first\n    - second\n  1. # third"
    html = as_html(check(team, spec_text(6, changes={1: words})))
    assert hostile in plain(html) and "<script>" in plain(html) and "second" in html
    assert not any(tag in html for tag in ("<img", "<script", "<code", "<s>", "<ol", "<ul", 'javascript:c"'))
    assert html.count("<h1") == 1


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_a_change_exactly_when_a_run_has_something_to_do(local, seed):
    dice = random.Random(seed)
    author = Author(dice)
    local.squad = author.squad()
    local.run(author.edition.text(), name="Lockers")
    for how in dice.sample(Author.EDITS, 4):
        getattr(author, how)(dice.choice(author.edition.rules))
        text, before = author.edition.text(), local.board()
        result = local.check(text, name="Lockers")
        assert local.run(text, name="Lockers").exit_status == 0
        assert result.would_change == bool(local.writes), how
        rewritten = {
            id_
            for id_, card in local.board().items()
            if card.type == "story" and card.description != before.get(id_, card).description
        }
        assert rewritten <= items(result).keys(), how
