from contextlib import ExitStack

import pytest

from tests.support.gemini import GeminiStandIn
from tests.support.squad import Squad, spec_text


@pytest.fixture
def scripted(program):
    """Runs a spec of ten rules through the real client. `change` makes the model misbehave."""
    with ExitStack() as stack:

        def run(change=None, *flags, spec=None, faults=(), **server):
            squad = Squad(change)
            gemini = stack.enter_context(GeminiStandIn(squad, **server))
            gemini.fail_next(*faults)
            outcome = program("--json", *flags, stdin=spec or spec_text(10), LLM_PARALLEL="1", **gemini.env())
            return outcome, squad, gemini

        yield run
