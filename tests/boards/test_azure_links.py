"""Our changes to an item's links never cost a person theirs, however the server lets links be named."""

import re
from dataclasses import replace

import pytest

from backlog_squad.core.errors import BoardError
from backlog_squad.formats.board import Placement
from backlog_squad.formats.marker import Field
from tests.support.azure.links import ARTIFACT, RELATED, identity
from tests.support.azure.readings import READINGS, Readings
from tests.support.azure.rejection import Rejected
from tests.support.azure.server import AzureStandIn
from tests.support.azure.writes import BACKLOG, change, creation, reread, results, save
from tests.support.people import people_at

RECORD = "backlog-squad-record.json.gz"
BY_POSITION = Readings(removal_by_identity=(), comment_by_id="refused")


def theirs(azure, item_id):
    links = azure.items[item_id].relations
    return {
        (*identity(link), link["attributes"].get("comment", ""))
        for link in links
        if link["rel"] == RELATED or "/wiki" in link["url"]
    }


def marker_link(azure, item_id):
    [link] = [link for link in azure.items[item_id].relations if "backlog-squad=" in link["url"]]
    return link["attributes"]


@pytest.mark.parametrize("readings", READINGS.values(), ids=READINGS)
def test_an_update_relinks_among_a_persons_links(readings):
    with AzureStandIn(readings=readings) as azure:
        board, people = azure.board(), people_at(azure)
        old, new, before = (save(board, creation(key, "feature")).id for key in "onb")
        story = save(
            board, creation("s", parent=old, predecessors=before, files={RECORD: board.upload(RECORD, b"1")})
        )
        for number in range(4):
            people.link(story.id, "Hyperlink", f"{azure.url}/_wiki/{number}/wiki")
        files, kept = {RECORD: board.upload(RECORD, b"2")}, theirs(azure, story.id)
        write = change(reread(board, story), parent=new, predecessors="", files=files, comment="<p>Once</p>")
        story = save(board, write)

        assert (story.values[Field.PARENT], story.files, story.marker) == (str(new), files, write.marker)
        assert Field.PREDECESSORS not in story.values
        assert (theirs(azure, story.id), len(people.comments(story.id))) == (kept, 1)


@pytest.mark.parametrize("readings", [Readings(), BY_POSITION], ids=["by identity", "by position"])
@pytest.mark.parametrize("count", range(1, 6))
def test_links_that_a_person_adds_at_the_last_moment_stay(readings, count):
    with AzureStandIn(readings=replace(readings, bad_entry="fails alone")) as azure:
        board, people = azure.board(), people_at(azure)
        feature = save(board, change(save(board, creation("f", "feature")), "feature", title="Learnt"))
        feature = save(board, change(feature, "feature", files={RECORD: board.upload(RECORD, b"1")}))
        others = [people.add("task", "Theirs") for _ in range(count)]
        write = change(feature, "feature", files={RECORD: board.upload(RECORD, b"2")})
        waiting = list(others)

        def link_them(position):
            while waiting:
                people.link(waiting.pop(), RELATED, azure.project.item_url(feature.id))

        azure.before_write = link_them
        saved = save(board, write)
        assert theirs(azure, feature.id) == {(RELATED, azure.project.item_url(id_), "") for id_ in others}
        assert (saved.files, saved.marker) == (write.files, write.marker)


@pytest.fixture
def shifted():
    """A write whose removal by position hits a pull request's link, and the check that it is there."""
    with AzureStandIn(readings=BY_POSITION) as azure:
        board = azure.board()
        feature = save(board, creation("f", "feature", files={RECORD: board.upload(RECORD, b"1")}))
        link = {
            "rel": ARTIFACT,
            "url": "vstfs:///Git/PullRequestId/7",
            "attributes": {"name": "Pull Request"},
        }
        azure.project.update(feature.id, [{"op": "add", "path": "/relations/-", "value": link}])
        write = change(reread(board, feature), "feature", files={RECORD: board.upload(RECORD, b"2")})
        item, update = azure.items[feature.id], azure.project.update

        def shift_once(item_id, patch, **options):
            if removals := [op for op in patch if re.fullmatch(r"/relations/\d+", op["path"])]:
                order = [each["rel"] for each in item.ordered_relations()]
                removals[0]["path"] = f"/relations/{order.index(ARTIFACT)}"
            saved = update(item_id, patch, **options)
            if removals:
                azure.project.update = update
            return saved

        azure.project.update = shift_once
        yield azure, board, write, lambda: link["url"] in [each["url"] for each in item.relations]


@pytest.mark.parametrize("still_linking", [False, True])
def test_a_link_that_went_in_place_of_ours_is_put_back(shifted, still_linking):
    azure, board, write, is_there = shifted
    people = people_at(azure)

    def keep_linking(position):
        if still_linking and not is_there():
            people.link(write.item.id, RELATED, azure.project.item_url(people.add("task", "Theirs")))

    azure.after_write = keep_linking
    assert (save(board, write).files, is_there()) == (write.files, True)


def test_a_link_that_cannot_be_put_back_is_named(shifted):
    azure, board, write, is_there = shifted

    def refuse(*arguments, **options):
        raise Rejected(403, "TF237111: The current user cannot save work items under this area path.")

    def lock_it(position):
        if not is_there():
            azure.project.update = refuse

    azure.after_write = lock_it
    with pytest.raises(BoardError, match=r"#101.*PullRequestId/7"):
        board.write([write])


def test_one_write_that_had_to_go_alone_leaves_the_rest_removing_by_identity(azure):
    board = azure.board()
    parent = save(board, creation("f", "feature")).id
    first, second = (save(board, creation(key, parent=parent)) for key in "ab")
    azure.faults.schedule("503", times=2)
    assert [results(board.write([change(first, parent="")]))[0] for _ in range(3)] == [
        "unknown",
        "unknown",
        "saved",
    ]
    azure.reset_counts()
    save(board, change(second, parent=""))
    assert azure.log == ["POST /_apis/wit/$batch"]


def test_a_server_with_shorter_comments_fails_the_first_check(azure):
    azure.readings.longest_comment = 254
    with pytest.raises(BoardError, match="254 characters"):
        azure.board().probe(Placement())


def test_a_parent_that_a_person_changed_since_our_read_makes_the_update_stale(azure):
    board, people = azure.board(), people_at(azure)
    old, new, chosen = (save(board, creation(key, "feature")).id for key in "onc")
    story = save(board, creation("s", parent=old))
    people.move(story.id, chosen)
    assert results(board.write([change(story, parent=new)])) == ["stale"]
    assert people.item(story.id).parent == chosen


def test_a_server_that_wants_positions_is_found_out_once():
    with AzureStandIn(readings=BY_POSITION) as azure:
        board = azure.board()
        story = save(board, change(save(board, creation("s")), title="Second"))
        azure.reset_counts()
        assert save(board, change(story, title="Third")).values[Field.TITLE] == "Third"
        assert (azure.counts.reads, azure.counts.writes) == (1, 1)


def test_the_markers_comment_is_changed_in_place_and_says_what_it_is():
    with AzureStandIn(readings=Readings(comment_keeps_id=True)) as azure:
        board = azure.board()
        story = save(board, creation("s"))
        first = dict(marker_link(azure, story.id))
        save(board, change(story, title="New"))
        second = marker_link(azure, story.id)
    assert first["id"] == second["id"] and first["comment"] != second["comment"]
    assert second["comment"].startswith(
        "backlog-squad/1 (keeps this item in step with its spec; do not edit) b="
    )


def test_words_that_a_person_puts_around_the_marker_change_nothing(azure):
    board = azure.board()
    story = save(board, creation("s"))
    link = marker_link(azure, story.id)
    link["comment"] = f"Não apagar: {link['comment']} é o robô"
    assert board.find(BACKLOG)[story.id].marker == story.marker
