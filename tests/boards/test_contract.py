"""What the rest of the program may rely on, whichever board it has."""

import html
import re

import pytest

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import UsageError
from backlog_squad.formats.board import Placement
from backlog_squad.formats.marker import Field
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
