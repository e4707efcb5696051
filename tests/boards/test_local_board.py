import sqlite3
from contextlib import closing

import pytest

from backlog_squad.boards.local import LocalBoard
from backlog_squad.core.errors import StoreError
from tests.support.azure.writes import BACKLOG, change, creation, results, save


def test_two_openings_of_one_file_see_each_others_revisions(tmp_path):
    path = tmp_path / "board.sqlite"
    with closing(LocalBoard(path)) as first, closing(LocalBoard(path)) as second:
        story = save(first, creation("s"))
        updated = save(second, change(story, title="Second"))
        assert results(first.write([change(story, title="First")])) == ["stale"]
    with closing(LocalBoard(path)) as reopened:
        assert reopened.find(BACKLOG) == {story.id: updated}


def test_a_damaged_item_is_reported_as_damage_to_the_file(tmp_path):
    path = tmp_path / "board.sqlite"
    with closing(LocalBoard(path)) as board:
        save(board, creation("s"))
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute("UPDATE items SET content = '{'")
        with pytest.raises(StoreError, match="is damaged"):
            board.find(BACKLOG)


def test_the_comments_of_a_version_1_file_are_kept(tmp_path):
    path = tmp_path / "board.sqlite"
    with closing(LocalBoard(path)) as board:
        story = save(board, creation("s"))
    comments = """json('["<p>backlog-squad: ours</p>", "Não, \\"30\\" dias", "[1]"]')"""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"UPDATE items SET content = json_set(content, '$.comments', {comments})")
        connection.execute("PRAGMA user_version = 1")

    with closing(LocalBoard(path)) as board:
        assert [(each.id, each.text) for each in board.discussion(story)] == [
            (2, 'Não, "30" dias'),
            (3, "[1]"),
        ]
        assert save(board, change(story)).rev == story.rev + 1
