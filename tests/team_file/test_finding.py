"""Which backlog a command gets, wherever it is started and however the file was saved."""

import pytest

from backlog_squad.cli.team_file import backlog_entry, backlog_name
from backlog_squad.core.errors import UsageError

ONE = 'version = 1\n\n[[backlog]]\nname = "Devoluções"\nspecs = ["spec.md"]\n'
TWO = ONE + '\n[[backlog]]\nname = "Lockers"\nspecs = ["lockers.md"]\n'


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "backlog-squad.toml"


def test_without_a_file_there_is_only_the_flag(file):
    assert (backlog_entry(None), backlog_name(None), backlog_name("Other")) == (None, None, "Other")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_only_backlog_is_the_default_however_windows_saved_it(file, encoding):
    file.write_bytes(ONE.replace("\n", "\r\n").encode(encoding))
    assert backlog_name(None) == "Devoluções"


def test_one_of_several_is_chosen_by_name(file):
    file.write_text(TWO, encoding="utf-8")
    assert backlog_entry("lockers").keys["specs"] == ["lockers.md"]
    assert backlog_entry("Other") is None
    with pytest.raises(UsageError, match="--name: Devoluções, Lockers"):
        backlog_name(None)


def test_it_is_found_above_the_working_folder_only_inside_the_repository(file, monkeypatch):
    file.write_text(ONE, encoding="utf-8")
    (below := file.parent / "docs" / "specs").mkdir(parents=True)
    monkeypatch.chdir(below)
    assert backlog_name(None) is None
    (file.parent / ".git").mkdir()
    assert backlog_name(None) == "Devoluções"
    (below.parent / ".git").write_text("gitdir: elsewhere")
    assert backlog_name(None) is None


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (ONE.replace("= 1", "= 2") + "new-key = 1", "Upgrade backlog-squad"),
        (ONE.replace("version = 1", ""), "version = 1"),
        (ONE.replace("[[backlog]]", "[backlog]"), "double brackets"),
        (ONE.replace("[[backlog]]", ""), r"under a \[\[backlog\]\]"),
        (ONE + 'area = "Shop\\Payments"\n', "line 6.*backslash"),
        (ONE.replace("spec.md", "specs\\refunds.md"), "key specs.*backslash"),
        (ONE + "area = “Shop”\n", "curly quotes"),
        (ONE + "<<<<<<< HEAD\n", "merge conflict"),
        (TWO.replace("Lockers", "devoluções"), "two backlogs have this name"),
        (TWO.replace('name = "Lockers"', ""), "key name: each of several"),
        (TWO.replace('"Lockers"', "2027"), "key name: it takes text"),
        ("version = 1", "init"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(file, text, said):
    file.write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=said):
        backlog_entry(None)
