import pytest

from backlog_squad.context.repository import Repository


@pytest.fixture
def folder(tmp_path):
    """Writes these files, and gives their folder."""

    def write(files):
        for path, text in files.items():
            file = tmp_path / "code" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "code"

    return write


@pytest.fixture
def mapped(folder):
    return lambda files: Repository(folder(files))
