"""Writing to a server that fails, restricts us, or has people working on it."""

from dataclasses import replace

import pytest

from backlog_squad.backlog.item import ItemType
from backlog_squad.core.errors import BoardError
from backlog_squad.core.events import Notice
from backlog_squad.formats.board import Placement
from backlog_squad.formats.marker import Field, Marker
from tests.support.azure.links import RELATED
from tests.support.azure.rejection import Rejected
from tests.support.azure.server import AzureStandIn, HangUp
from tests.support.azure.writes import BACKLOG, change, creation, reread, results, save
from tests.support.people import people_at

RECORD = "backlog-squad-record.json.gz"
FOUR = [creation(key) for key in "abcd"]


@pytest.fixture
def board(azure):
    return azure.board()


@pytest.fixture
def people(azure):
    return people_at(azure)


def reject_once(azure, rejection):
    """The next create is turned down inside its batch."""
    create = azure.project.create

    def reject(*arguments, **options):
        azure.project.create = create
        raise rejection

    azure.project.create = reject


@pytest.mark.parametrize(
    ("fault", "outcomes", "landed"),
    [
        ("429", ["saved"] * 4, "abcd"),
        ("retry-after", ["saved"] * 4, "abcd"),
        ("503", ["unknown"] * 4, ""),
        ("reset", ["unknown"] * 4, ""),
        ("lost reply", ["unknown"] * 4, "abcd"),
        ("commit then 500", ["unknown"] * 4, "abcd"),
        ("late commit", ["unknown"] * 4, "abcd"),
        ("partial batch", ["unknown", "saved"] * 2, "bd"),
        ("short reply", ["unknown"] * 4, "ab"),
    ],
)
def test_outcomes_never_claim_more_than_is_known(azure, board, fault, outcomes, landed):
    azure.faults.schedule(fault)
    assert results(board.write(FOUR)) == outcomes
    assert azure.counts.writes == (2 if fault == "429" else 1)

    azure.settle()
    assert "".join(item.marker.key for item in board.find(BACKLOG).values()) == landed


@pytest.mark.parametrize("seed", range(5))
def test_outcomes_stay_true_under_random_faults(azure, board, people, seed):
    azure.faults.randomly(seed, rate=0.4)
    writes = [creation(str(number)) for number in range(100)]
    outcomes = [outcome for start in range(0, 100, 4) for outcome in board.write(writes[start : start + 4])]
    azure.settle()

    landed = [card.key for card in people.items()]
    saved = {outcome.item.marker.key for outcome in outcomes if outcome.item}
    assert set(results(outcomes)) == {"saved", "unknown"}
    assert len(landed) == len(set(landed)) == len(board.find(BACKLOG))
    assert saved <= set(landed)


def test_a_write_hidden_from_queries_turns_up_on_the_next_look(azure, board):
    azure.faults.schedule("lagging queries")
    feature = save(board, creation("f", "feature"))
    assert [list(board.find(BACKLOG)) for _ in range(2)] == [[], [feature.id]]


def test_a_write_that_times_out_is_unknown(azure):
    board = azure.board(timeout=0.5)
    board.layout()
    azure.latency = 0.6
    assert results(board.write(FOUR)) == ["unknown"] * 4


def test_a_batch_refused_as_a_whole_may_still_have_saved_something(azure, board):
    def refuse(request):
        raise Rejected(400, "VS403357: not unique.")

    azure.api.batch_entries = refuse
    outcomes = board.write(FOUR)
    assert results(outcomes) == ["unknown"] * 4
    assert "VS403357" in outcomes[0].message


@pytest.mark.parametrize("status", [401, 403])
def test_where_a_batch_is_forbidden_each_item_is_written_alone(azure, board, people, status):
    azure.readings.batch_status = status
    azure.faults.schedule("lost reply", after=2)
    assert results(board.write(FOUR)) == ["saved", "unknown", "saved", "saved"]
    save(board, creation("e"))
    assert [card.key for card in people.items()] == list("abcde")
    assert sum("$batch" in line for line in azure.log) == 1


def test_only_the_throttled_entry_of_a_batch_is_sent_again(azure, board, people):
    azure.readings.bad_entry = "fails alone"
    reject_once(azure, Rejected(429, "TF400733: blocked."))
    assert results(board.write(FOUR)) == ["saved"] * 4
    assert [card.key for card in people.items()] == list("bcda")


def test_a_hook_can_cut_a_batch_at_any_position(azure, board, people):
    def cut(position):
        if position == 3:
            raise HangUp

    azure.before_write = cut
    assert results(board.write(FOUR)) == ["unknown"] * 4
    assert [card.key for card in people.items()] == ["a", "b"]


@pytest.mark.parametrize("fault", ["429", "503", "reset"])
def test_reads_probes_and_uploads_are_simply_tried_again(azure, board, fault):
    for kind in ("read", "probe", "upload"):
        azure.faults.schedule(fault, on=kind, times=2)
    board.probe(Placement())
    assert board.download(board.upload("a b&c.md", b"note")) == b"note"
    assert len(azure.faults.injected) == 6
    assert list(azure.project.files.values()) == [("a b&c.md", b"note")]


def test_a_file_over_the_servers_limit_is_an_error():
    with AzureStandIn(server="7.0") as azure, pytest.raises(BoardError, match="TF237082"):
        azure.board().upload(RECORD, bytes(5 * 2**20))


def test_a_delete_is_unknown_without_a_reply_and_refused_without_the_right(azure, board):
    first, second = (save(board, write) for write in FOUR[:2])
    azure.faults.schedule("lost reply")
    assert board.delete(first).result == "unknown"
    azure.api.may_delete = False
    assert board.delete(second).result == "refused"
    assert (list(azure.project.recycled), list(azure.items)) == ([first.id], [second.id])


def test_children_are_found_while_queries_lag(azure, board):
    feature = save(board, creation("f", "feature"))
    azure.api.query_lag = 100
    story = save(board, creation("s", parent=feature.id))
    task = save(board, creation("t", "task", parent=story.id))
    orphan = save(board, creation("o"))

    assert board.find(BACKLOG).keys() == {feature.id, story.id, task.id}
    assert orphan.id in board.find(BACKLOG, [orphan.id])


def test_wiql_finds_everything_on_a_server_without_the_link_query(azure, board, people):
    azure.api.has_link_query = False
    ours = {save(board, creation(kind, kind)).id for kind in ItemType}
    people.link(people.add("task", "Theirs"), "Hyperlink", f"{azure.url}/wiki")
    assert board.find(BACKLOG).keys() == ours


def test_a_saved_item_has_its_marker_even_if_the_reply_left_links_out(azure, board):
    azure.readings.relations_in_replies = False
    assert [outcome.item.marker.key for outcome in board.write(FOUR)] == list("abcd")


@pytest.mark.parametrize(
    ("existing", "tags", "missed"),
    [
        ([], (), "backlog-squad, q3"),
        (["q3"], ("q3",), "backlog-squad"),
        (["backlog-squad"], ("backlog-squad",), "q3"),
    ],
)
def test_without_the_right_to_create_tags_the_existing_ones_are_still_used(existing, tags, missed):
    events = []
    with AzureStandIn(may_create_tags=False) as azure:
        azure.project.tags = {tag: tag for tag in existing}
        board = azure.board(listener=events.append)
        writes = [creation(key, placement=Placement(tags=("q3",))) for key in "abcd"]
        assert results(board.write(writes[:1])) == ["saved"]
        azure.reset_counts()
        assert results(board.write(writes[1:])) == ["saved"] * 3

        assert azure.counts.writes == 1
        assert [card.tags for card in people_at(azure).items()] == [tags] * 4
    [notice] = events
    assert isinstance(notice, Notice) and f"without the tags {missed}:" in notice.text


def test_an_item_becomes_obsolete_even_if_the_tag_cannot_be_created(azure, board, people):
    story = save(board, creation("s"))
    azure.project.may_create_tags = False
    assert save(board, change(story, obsolete=True, comment="<p>backlog-squad: gone</p>")).marker.obsolete
    assert (people.item(story.id).tags, len(people.comments(story.id))) == (("backlog-squad",), 1)


def test_an_update_that_breaks_a_rule_is_refused_with_the_servers_reason(board):
    [outcome] = board.write([change(save(board, creation("s")), priority=9)])
    assert (outcome.result, "TF401320" in outcome.message) == ("refused", True)


def test_the_comment_tally_never_makes_a_marker_too_long(board):
    marks = dict.fromkeys(Field, "0" * 8)
    longest = Marker(BACKLOG, "k" * 24, 99_999, "r" * 36, marks, marks, obsolete=True)
    write = change(save(board, creation("s")), comment="<p>backlog-squad: hello</p>")
    assert save(board, replace(write, marker=longest)).marker == longest


def test_switching_to_markdown_is_a_persons_edit(board, people):
    story = save(board, creation("s", description="<p>Ours</p>"))
    people.switch_to_markdown(story.id)
    switched = reread(board, story)

    assert switched.values[Field.DESCRIPTION] != story.values[Field.DESCRIPTION]
    assert board.unedited(switched, ItemType.STORY) == {Field.TITLE}


def test_history_is_read_past_its_first_page(board, people):
    story = save(board, creation("s", description="<p>Ours</p>"))
    for number in range(250):
        people.assign(story.id, f"dev{number}@example.com")
    people.edit(story.id, Field.DESCRIPTION, "<p>Theirs</p>")
    assert board.unedited(reread(board, story), ItemType.STORY) == {Field.TITLE}


def test_rest_counts_peoples_links_and_fields_but_not_bookkeeping(azure, board, people):
    story, other = save(board, creation("s")), save(board, creation("o"))
    azure.items[story.id].fields |= {
        "Microsoft.VSTS.Common.StackRank": 1999.0,
        "System.BoardColumn": "New",
        "WEF_6CB513B6_Kanban.Column": "New",
    }
    seen = [reread(board, story).rest]
    assert seen == [story.rest]

    for act in (
        lambda: people.link(story.id, "Hyperlink", f"{azure.url}/wiki"),
        lambda: people.link(story.id, RELATED, azure.project.item_url(other.id)),
        lambda: people.link(story.id, "AttachedFile", f"{azure.url}/{board.upload('mock-up.png', b'1')}"),
        lambda: people.set(story.id, "System.IterationPath", r"Shop\Sprint 1"),
        lambda: people.set(story.id, "Microsoft.VSTS.Common.ValueArea", "Architectural"),
    ):
        act()
        seen.append(reread(board, story).rest)
    assert len(set(seen)) == 6
    assert save(board, change(reread(board, story), title="New")).rest == seen[-1]


def test_an_item_in_another_project_or_of_another_type_is_still_read(azure, board, people):
    moved, retyped = save(board, creation("m")), save(board, creation("r"))
    people.move_to_another_project(moved.id)
    azure.items[moved.id].fields["System.WorkItemType"] = "Their Own Type"
    azure.items[retyped.id].fields["System.WorkItemType"] = "Bug"
    people.close(retyped.id)

    assert not reread(board, moved).in_project
    assert reread(board, retyped).closed


def test_a_newer_marker_stops_only_its_own_backlog(azure, board):
    ours, newer = save(board, creation("f", "feature")), save(board, creation("n", "feature", backlog="new"))
    azure.items[newer.id].relations[0]["attributes"]["comment"] = "backlog-squad/2 whatever"

    assert board.find(BACKLOG).keys() == {ours.id}
    with pytest.raises(BoardError, match="Upgrade backlog-squad"):
        board.find("new")


@pytest.mark.parametrize(("server", "requests"), [(None, 15), ("5.0", 18)])
def test_630_items_are_confirmed_in_few_requests_on_one_connection(server, requests):
    with AzureStandIn(server=server) as azure:
        board, parents = azure.board(), [""]
        file_id = board.upload(RECORD, b"record")
        for kind, each in zip(ItemType, (30, 4, 4), strict=True):
            writes = [creation(f"{up}-{n}", kind, parent=up) for up in parents for n in range(each)]
            batches = [board.write(writes[start : start + 50]) for start in range(0, len(writes), 50)]
            parents = [outcome.item.id for batch in batches for outcome in batch]
        assert (azure.counts.writes, azure.counts.connections) == (14, 1)

        azure.reset_counts()
        board = azure.board()
        board.layout()
        assert len(board.find(BACKLOG)) == 630
        assert board.download(file_id) == b"record"
        assert (azure.counts.requests, azure.counts.connections) == (requests, 1)
