import pytest

from tests.support.people import BOARDS
from tests.support.team import team_on


@pytest.fixture(params=BOARDS)
def team(request, tmp_path):
    """On each board in turn."""
    with team_on(request.param, tmp_path) as team:
        yield team


@pytest.fixture
def local(tmp_path):
    with team_on("local", tmp_path) as team:
        yield team


@pytest.fixture
def azure(tmp_path):
    with team_on("azure", tmp_path) as team:
        yield team
