from contextlib import ExitStack

import pytest

from tests.support.providers import STAND_INS
from tests.support.providers_rig import answer


@pytest.fixture(autouse=True)
def no_real_programs(monkeypatch):
    monkeypatch.setenv("PATH", "")


@pytest.fixture
def start(monkeypatch):
    """Starts a stand-in, given its name or its class. A program's becomes all that PATH has."""
    with ExitStack() as stack:

        def start(provider):
            stand_in = stack.enter_context(STAND_INS.get(provider, provider)(answer))
            monkeypatch.setenv("PATH", stand_in.env().get("PATH", ""))
            return stand_in

        yield start
