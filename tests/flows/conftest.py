import pytest

from tests.support.gemini import GeminiStandIn
from tests.support.reviewers import Reviewers
from tests.support.squad import spec_text


@pytest.fixture
def team():
    return Reviewers()


@pytest.fixture
def model(program, team):
    with GeminiStandIn(team) as stand_in:
        program.settings |= stand_in.env()
        yield stand_in


@pytest.fixture
def spec(program):
    return program.write("spec.md", spec_text(4))
