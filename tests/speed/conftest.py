from contextlib import ExitStack

import pytest

from benchmarks.speed.workload import SizedSquad
from tests.support.gemini import GeminiStandIn
from tests.support.squad import spec_text


@pytest.fixture
def serve(program):
    """Writes spec.md with that many requirements, and points the program at a scripted Gemini."""
    with ExitStack() as stack:

        def start(requirements, change=None):
            gemini = stack.enter_context(GeminiStandIn(SizedSquad(change)))
            program.settings |= gemini.env()
            program.write("spec.md", spec_text(requirements))
            return gemini

        yield start
