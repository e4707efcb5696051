"""People's items and comments, on each process and server."""

import pytest

from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.formats.board import Placement, Update
from tests.support.azure.processes import PROCESSES
from tests.support.azure.readings import READINGS
from tests.support.azure.server import AzureStandIn
from tests.support.azure.writes import creation, reread, save
from tests.support.people import people_at


@pytest.mark.parametrize("readings", ["the strictest", "the mildest"])
@pytest.mark.parametrize("server", [None, "7.0", "6.0", "5.0"])
def test_every_server_gives_the_whole_discussion(server, readings):
    with AzureStandIn(server=server, readings=READINGS[readings]) as azure:
        board, people = azure.board(), people_at(azure)
        story = save(board, creation("s"))
        ids = [people.comment(story.id, f"Number {n}", "Legal") for n in range(4)]
        people.delete_comment(story.id, ids[1])
        board.comment(story, "Mine")

        said = [(each.author, each.text) for each in board.discussion(story)]
        assert said == [*(("Legal", f"Number {n}") for n in (0, 2, 3)), ("Token Owner", "Mine")]


def test_a_markdown_comment_is_read_as_it_is_shown(azure):
    board = azure.board()
    story = save(board, creation("s"))
    text = "**Answer Q3:** List<T> &amp; max\\_days\n\n1. 30 days\n2. `then` none"
    people_at(azure).comment(story.id, text, markdown=True)

    assert board.discussion(story)[0].text == "Answer Q3: List<T> & max_days\n\n1. 30 days\n2. then none"


def test_a_count_that_includes_deleted_comments_is_only_too_high(azure):
    azure.readings.deleted_comments_count = True
    board, people = azure.board(), people_at(azure)
    story = save(board, creation("s"))
    people.delete_comment(story.id, people.comment(story.id, "Wrong item"))

    assert (reread(board, story).comments, board.discussion(story)) == (1, [])


@pytest.mark.parametrize(
    ("fault", "saved"), [("lost reply", 1), ("commit then 500", 1), ("late commit", 1), ("503", 0)]
)
def test_a_comment_that_may_have_been_saved_is_not_sent_again(azure, fault, saved):
    board = azure.board()
    story = save(board, creation("s"))
    azure.faults.schedule(fault)

    with pytest.raises(BoardError, match="may have been saved"):
        board.comment(story, "Answer Q1: yes")
    azure.settle()
    assert len(board.discussion(story)) == saved


def test_a_throttled_comment_is_sent_again(azure):
    board = azure.board()
    story = save(board, creation("s"))
    azure.faults.schedule("429")
    board.comment(story, "Answer Q1: yes")
    assert len(board.discussion(story)) == 1


@pytest.mark.parametrize("process", PROCESSES)
def test_every_process_tells_peoples_features_and_stories(process):
    with AzureStandIn(process) as azure:
        people = people_at(azure)
        feature = people.add("feature", "Theirs")
        done, moved = (people.add("story", "Theirs", feature) for _ in range(2))
        people.add("task", "Theirs", done)
        people.close(done)
        people.close(people.add("story", "Long done"))
        people.move_to_another_project(moved)

        found = azure.board().peoples_items(Placement(), 10)
        assert {id_: item.kind for id_, item in found.items()} == {feature: "feature", done: "story"}
        assert list(azure.board().peoples_items(Placement(parent=feature), 10)) == [done]


def test_an_item_of_a_type_that_was_disabled_is_still_a_story():
    with AzureStandIn("Inherited") as azure:
        old = azure.project.process.types["User Story"]
        old.disabled = False
        story = people_at(azure).add("story", "From before")
        old.disabled = True
        assert list(azure.board().peoples_items(Placement(), 10)) == [story]


def test_an_unknown_area_is_named_with_the_nearest(azure):
    with pytest.raises(UsageError, match=r"Did you mean .*Payments"):
        azure.board().peoples_items(Placement(area="Paymnets"), 10)


@pytest.mark.parametrize(("under_the_epic", "reads"), [(False, 3), (True, 5)])
def test_a_big_project_costs_few_reads(azure, under_the_epic, reads):
    board, people = azure.board(), people_at(azure)
    epic = people.add("epic", "Theirs")
    features = [people.add("feature", "Theirs", epic) for _ in range(20)]
    stories = [people.add("story", "Theirs", feature) for feature in features for _ in range(30)]
    for story in stories[-250:]:
        people.add("task", "Theirs", story)
    board.layout()
    azure.reset_counts()

    found = board.peoples_items(Placement(parent=epic if under_the_epic else None), 150)
    assert (list(found), azure.counts.reads) == (stories[-151:], reads)


@pytest.mark.parametrize("readings", READINGS)
def test_a_release_takes_only_our_links_under_every_reading(readings):
    with AzureStandIn(readings=READINGS[readings]) as azure:
        board, people = azure.board(), people_at(azure)
        files = {"backlog-squad-note.md": board.upload("backlog-squad-note.md", b"1")}
        story = save(board, creation("s", parent=people.add("feature", "Theirs"), files=files))
        people.link(story.id, "Hyperlink", f"{azure.url}/wiki")

        released = save(board, Update(reread(board, story), story.kind, story.marker, release=True))
        assert (released.marker, released.files, released.links) == (None, {}, 2)
        assert released.values == story.values
