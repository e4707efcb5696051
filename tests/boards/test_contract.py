"""What the rest of the program may rely on, whichever board it has."""

import getpass
import html
import re
from dataclasses import replace
from datetime import datetime

import pytest

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import BoardError, UsageError
from backlog_squad.formats.board import Placement, Update
from backlog_squad.formats.marker import Field, Marker
from tests.support.azure.writes import BACKLOG, change, creation, reread, results, save
from tests.support.people import BOARDS, board_and_people

OUR_COMMENT = "<p>backlog-squad: the spec changed.</p>"
RECORD = "backlog-squad-record.json.gz"


@pytest.fixture(params=BOARDS)
def place(request, tmp_path):
    with board_and_people(request.param, tmp_path) as pair:
        yield pair


@pytest.fixture
def board(place):
    return place[0]


@pytest.fixture
def people(place):
    return place[1]


@pytest.fixture
def feature(board):
    return save(board, creation("f", "feature"))


@pytest.fixture
def story(board, feature):
    return save(board, creation("s", parent=feature.id, description="<p>Ours</p>", criteria="<p>Given</p>"))


def test_a_story_can_hold_every_field(board):
    assert board.layout().keys() == set(ItemType)
    assert board.layout()[ItemType.STORY].fields == set(Field)


def test_a_created_item_reads_back_with_its_marker_and_links(board, people, feature):
    write = creation("s", title="Estorno à vista", parent=feature.id, estimate=2.5, priority=1)
    story = save(board, write)

    assert (story.values, story.marker, story.rev) == (write.values, write.marker, 1)
    assert (story.state, story.closed, story.in_project) == ("New", False, True)
    assert reread(board, story) == story
    assert reread(board, feature).children == (story.id,)
    assert people.item(story.id).tags == ("backlog-squad",)


def test_text_reads_as_it_was_written(board):
    text = 'Given <amount> < $5 & List<T> {"a": 1} <script>alert(1)</script> <!-- 😀 -->'
    story = save(board, creation("s", title=text, description=f"<p>{html.escape(text)}</p>"))

    assert story.values[Field.TITLE] == text
    assert html.unescape(re.sub("<.*?>", "", story.values[Field.DESCRIPTION])).strip() == text


def test_one_refused_write_does_not_stop_the_others(board, people):
    writes = [creation("a"), creation("b", title="😀" * 128), creation("c", parent=999), creation("d")]
    outcomes = board.write(writes)
    for _ in range(2):
        unknown = [n for n, outcome in enumerate(outcomes) if outcome.result == "unknown"]
        for n, outcome in zip(unknown, board.write([writes[n] for n in unknown]), strict=True):
            outcomes[n] = outcome

    assert results(outcomes) == ["saved", "refused", "refused", "saved"]
    assert "255" in outcomes[1].message and "999" in outcomes[2].message
    assert [card.key for card in people.items()] == ["a", "d"]


def test_no_writes_give_no_outcomes(board):
    assert board.write([]) == []
    assert board.read([]) == {}


def test_an_update_changes_and_clears_only_the_fields_it_names(board, story):
    write = change(story, title="New title", criteria="", estimate=8)
    updated = save(board, write)

    assert (updated.values[Field.TITLE], updated.values[Field.ESTIMATE]) == ("New title", "8")
    assert Field.CRITERIA not in updated.values
    assert updated.values[Field.DESCRIPTION] == story.values[Field.DESCRIPTION]
    assert (updated.marker, updated.rev) == (write.marker, story.rev + 1)
    assert reread(board, story) == updated


def test_an_update_relinks_parent_and_predecessors(board, story):
    other = save(board, creation("g", "feature"))
    a, b, c = (save(board, creation(key)).id for key in "abc")

    story = save(board, change(story, parent=other.id, predecessors=f"{a},{b}"))
    story = save(board, change(story, predecessors=f"{b},{c}"))
    assert (story.values[Field.PARENT], story.values[Field.PREDECESSORS]) == (str(other.id), f"{b},{c}")

    story = save(board, change(story, parent="", predecessors=""))
    assert not story.values.keys() & {Field.PARENT, Field.PREDECESSORS}
    assert reread(board, other).children == ()


def test_an_update_that_loses_a_race_saves_nothing(board, people, story):
    people.edit(story.id, Field.TITLE, "Theirs")

    assert results(board.write([change(story, title="Ours", comment=OUR_COMMENT)])) == ["stale"]
    card = people.item(story.id)
    assert (card.title, card.comments, card.marker) == ("Theirs", (), story.marker)


def test_an_update_of_a_deleted_item_is_stale(board, people, story):
    people.delete(story.id)
    assert results(board.write([change(story, title="Ours")])) == ["stale"]


def test_obsolete_adds_and_removes_its_tag_and_keeps_peoples_tags(board, people, story):
    people.tag(story.id, "urgent")
    story = save(board, change(reread(board, story), obsolete=True, comment=OUR_COMMENT))
    assert people.item(story.id).tags == ("backlog-squad", "obsolete", "urgent")
    assert len(people.comments(story.id)) == 1

    save(board, change(story, obsolete=False))
    assert people.item(story.id).tags == ("backlog-squad", "urgent")


def test_a_file_replaces_the_attachment_of_its_name(board, people):
    first, second = board.upload(RECORD, b"\x00first"), board.upload(RECORD, b"\xffsecond")
    note = board.upload("backlog-squad-note.md", b"<html>")
    feature = save(board, creation("f", "feature", files={RECORD: first, "backlog-squad-note.md": note}))
    save(board, change(feature, "feature", files={RECORD: second, "backlog-squad-note.md": note}))

    assert people.item(feature.id).attachments == ("backlog-squad-note.md", RECORD)
    assert (board.download(second), board.download(note)) == (b"\xffsecond", b"<html>")
    assert re.fullmatch("[A-Za-z0-9-]{1,36}", second)


@pytest.mark.parametrize("file_id", ["00000000-0000-0000-0000-000000000000", "", "../workitemtypes"])
def test_a_file_that_is_not_there_is_none(board, file_id):
    assert board.download(file_id) is None


def test_find_gives_this_backlogs_items_and_the_known_ones(board, people, feature, story):
    save(board, creation("x", "feature", backlog="another"))
    orphan, deleted, unmarked = (save(board, creation(key, "task")) for key in "odu")
    people.add_child(story.id)
    people.delete(deleted.id)
    people.unmark(unmarked.id)

    assert board.find(BACKLOG).keys() == {feature.id, story.id, orphan.id}
    found = board.find(BACKLOG, [deleted.id, unmarked.id])
    assert found.keys() == {feature.id, story.id, orphan.id, unmarked.id}
    assert found[unmarked.id].marker is None


def test_marked_features_are_those_of_every_backlog(board, people, feature, story):
    other = save(board, creation("x", "feature", backlog="another"))
    people.add("feature", "A person's")
    assert [item.id for item in board.marked_features()] == [feature.id, other.id]


def test_a_closed_item_says_so(board, people, story):
    people.start(story.id)
    assert not reread(board, story).closed
    people.close(story.id)
    assert reread(board, story).closed


def test_moving_an_item_shows_in_its_links_but_not_in_its_revision(board, people, story):
    other = people.add("feature", "A person's")
    people.move(story.id, other)

    moved = reread(board, story)
    assert (moved.rev, moved.values[Field.PARENT]) == (story.rev, str(other))


def test_none_of_our_updates_moves_rest(board, story):
    before = save(board, creation("p"))
    files = {RECORD: board.upload(RECORD, b"1")}
    save(board, creation("t", "task", parent=story.id))
    item = save(board, change(reread(board, story), title="T", estimate=3, priority=1, files=files))
    item = save(board, change(item, predecessors=before.id, obsolete=True, comment=OUR_COMMENT))
    item = save(board, change(item, description="<p>New</p>", comment=OUR_COMMENT))
    item = save(board, change(item, title="Again"))

    assert (item.rest, reread(board, before).rest) == (story.rest, before.rest)


@pytest.mark.parametrize(
    ("action", "arguments"),
    [("start", ()), ("close", ()), ("assign", ()), ("tag", ("urgent",)), ("comment", ("Why?",))],
)
def test_what_a_person_does_moves_rest_for_good(board, people, story, action, arguments):
    getattr(people, action)(story.id, *arguments)
    touched = reread(board, story)

    assert touched.rest != story.rest
    assert save(board, change(touched, comment=OUR_COMMENT)).rest == touched.rest


def test_unedited_follows_who_changed_each_field_last(board, people, story):
    assert board.unedited(story, ItemType.STORY) == {Field.TITLE, Field.DESCRIPTION, Field.CRITERIA}

    people.edit(story.id, Field.DESCRIPTION, "<p>Theirs</p>")
    people.start(story.id)
    story = save(board, change(reread(board, story), title="Ours again"))
    assert board.unedited(story, ItemType.STORY) == {Field.TITLE, Field.CRITERIA}

    story = save(board, change(story, description="<p>Ours again</p>"))
    assert Field.DESCRIPTION in board.unedited(story, ItemType.STORY)


def test_a_deleted_item_takes_its_links_along_and_can_be_restored(board, people, feature, story):
    task = save(board, creation("t", "task", parent=story.id))
    waiting = save(board, change(save(board, creation("w")), predecessors=story.id))

    assert results([board.delete(story), board.delete(story)]) == ["saved", "saved"]
    assert board.read([story.id]) == {}
    assert reread(board, feature).children == ()
    assert Field.PARENT not in reread(board, task).values
    assert Field.PREDECESSORS not in reread(board, waiting).values

    people.restore(story.id)
    assert reread(board, story).marker == story.marker


def test_an_id_is_never_given_twice(board, story):
    board.delete(story)
    assert save(board, creation("next")).id > story.id


def test_placement_is_probed_without_saving_and_applied_at_creation(board, people):
    epic = people.add("epic", "Payments")
    placement = Placement(parent=epic, tags=("Q3", "q3", 'd\'água "x" %s'))
    board.probe(placement)
    assert [card.id for card in people.items()] == [epic]

    feature = save(board, creation("f", "feature", placement=placement, parent=epic))
    assert people.item(feature.id).tags == ("Q3", "backlog-squad", 'd\'água "x" %s')


@pytest.mark.parametrize("tag", ["a;b", "a,b", "a\nb", "a" * 401])
def test_a_tag_that_would_not_stay_one_tag_is_refused(board, tag):
    with pytest.raises(UsageError, match="--tag"):
        board.probe(Placement(tags=(tag,)))


@pytest.mark.parametrize("parent", [999, 2**70])
def test_a_parent_that_does_not_exist_is_refused(board, parent):
    with pytest.raises(UsageError, match=f"--parent {parent}"):
        board.probe(Placement(parent=parent))


def theirs(board, id_):
    return board.read([id_])[id_]


def test_kind_is_what_the_type_means_to_us(board, people):
    ids = [people.add(type_, "Theirs") for type_ in ("epic", "feature", "story", "task", "bug")]
    assert [theirs(board, id_).kind for id_ in ids] == [None, "feature", "story", "task", None]


def test_the_discussion_is_what_people_said_oldest_first(board, people, story):
    first = people.comment(story.id, "<div>Answer Q3:<br>30&nbsp;days &amp; <b>no</b> more</div>", "Sales")
    save(board, change(reread(board, story), comment=OUR_COMMENT))
    wrong, edited, last = (people.comment(story.id, text, "Legal") for text in ("Wrong", "10", "Ação"))
    people.delete_comment(story.id, wrong)
    people.edit_comment(story.id, edited, "<p>20</p><p>days</p>")

    said = board.discussion(story)
    assert [(each.id, each.version, each.text, each.author) for each in said] == [
        (first, 1, "Answer Q3:\n30 days & no more", "Sales"),
        (edited, 2, "20\n\ndays", "Legal"),
        (last, 1, "Ação", "Legal"),
    ]
    assert said[0].date < said[2].date < said[1].date
    assert datetime.fromisoformat(said[0].date).tzname() == "UTC"
    assert (story.comments, reread(board, story).comments) == (0, 3)


def test_our_comments_are_not_counted_and_deleting_them_hides_no_answer(board, people, story):
    for _ in range(2):
        story = save(board, change(story, comment=OUR_COMMENT))
    assert (story.comments, board.discussion(story)) == (0, [])

    answer = people.comment(story.id, "Answer Q1: yes")
    people.delete_comment(story.id, answer - 1)
    people.delete_comment(story.id, answer - 2)
    assert reread(board, story).comments == 1


@pytest.mark.parametrize(
    "text",
    [
        "Answer Q3: a < b & List<T>\n\n- não <script>x</script>",
        '@<6ce954b1-ce1f-45d1-b94d-e6bf2464ba2c> <a href="#" data-vss-mention="version:2.0,1">@All</a>',
        "backlog-squad: is the tool's name",
    ],
)
def test_a_posted_comment_is_a_persons_and_reads_as_it_was_typed(board, people, story, text):
    people.start(story.id)
    board.comment(story, text)

    [said] = board.discussion(story)
    assert (said.text, reread(board, story).comments) == (text, 1)
    assert said.author == ("Token Owner" if story.url else getpass.getuser())
    [stored] = people.comments(story.id)
    assert "<a" not in stored and "@<" not in html.unescape(stored)


def test_a_deleted_item_has_no_discussion_and_takes_no_comment(board, people, story):
    people.delete(story.id)
    with pytest.raises(BoardError, match=f"#{story.id}"):
        board.discussion(story)
    with pytest.raises(BoardError, match=f"#{story.id}"):
        board.comment(story, "Hello")


def test_peoples_items_under_a_parent_are_all_its_features_and_stories(board, people):
    epic = people.add("epic", "Payments")
    feature = people.add("feature", "Theirs", people.add("epic", "In between", epic))
    ours = save(board, creation("f", "feature", parent=epic))
    save(board, creation("s", parent=feature))
    done, removed, deleted = (people.add("story", "Theirs", feature) for _ in range(3))
    under_ours = people.add("story", "Theirs", ours.id, description="<p>Why</p>")
    people.add("task", "Theirs", done)
    people.add("bug", "Theirs", feature)
    people.add("story", "Elsewhere")
    people.close(done)
    people.remove(removed)
    people.delete(deleted)

    found = board.peoples_items(Placement(parent=epic, area="Operações"), 10)
    assert list(found) == [feature, done, under_ours]
    assert found[under_ours] == theirs(board, under_ours) and "Why" in found[under_ours].values["description"]
    assert list(board.peoples_items(Placement(parent=epic), 1)) == [done, under_ours]
    with pytest.raises(UsageError, match="--parent 999"):
        board.peoples_items(Placement(parent=999), 10)


def test_peoples_items_in_an_area_are_the_open_ones_and_their_done_stories(board, people, story):
    feature, shipped = (people.add("feature", "Theirs", area="Payments") for _ in range(2))
    below = people.add("story", "Open", area="Payments/Refunds")
    done, removed = (people.add("story", "Theirs", feature, area="Payments") for _ in range(2))
    old = people.add("story", "Of a done Feature", shipped, area="Payments")
    elsewhere = people.add("story", "Open", feature, area="Operações")
    for id_ in (shipped, done, old):
        people.close(id_)
    people.remove(removed)

    assert list(board.peoples_items(Placement(area="payments"), 10)) == [feature, below, done]
    assert list(board.peoples_items(Placement(area="Payments\\Refunds"), 10)) == [below]
    assert list(board.peoples_items(Placement(), 10)) == [feature, below, done, elsewhere]
    assert list(board.peoples_items(Placement(), 3)) == [feature, below, done, elsewhere]
    assert list(board.peoples_items(Placement(), 1)) == [below, elsewhere]


@pytest.mark.parametrize("closed", [False, True])
def test_a_persons_item_takes_a_marker_and_is_released_with_nothing_else_changed(board, people, closed):
    id_ = people.add("story", "Theirs", people.add("feature", "Theirs"), "<p>Their <b>words</b></p>")
    people.tag(id_, "obsolete")
    people.comment(id_, "Mine")
    if closed:
        people.close(id_)
    before, item, marker = people.item(id_), theirs(board, id_), Marker(BACKLOG, "s", generation=1)

    marked = save(board, Update(item, ItemType.STORY, marker))
    assert replace(people.item(id_), rev=before.rev) == replace(before, marker=marker)
    assert (marked.rest, list(board.find(BACKLOG))) == (item.rest, [id_])

    released = save(board, Update(marked, ItemType.STORY, marker, release=True))
    assert replace(people.item(id_), rev=before.rev) == before
    assert (released.marker, released.rest, board.find(BACKLOG)) == (None, item.rest, {})


def test_a_release_takes_our_files_and_leaves_theirs(board, people):
    files = {name: board.upload(name, b"1") for name in (RECORD, "backlog-squad-note.md", "mockup.png")}
    feature = save(board, creation("f", "feature", files=files))
    feature = save(board, change(feature, "feature", obsolete=True))
    release = replace(change(feature, "feature"), release=True)
    save(board, release)

    card = people.item(feature.id)
    assert (card.marker, card.attachments, card.tags) == (
        None,
        ("mockup.png",),
        ("backlog-squad", "obsolete"),
    )
    assert results(board.write([release])) == ["stale"]
