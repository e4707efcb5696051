"""Each provider's real client, or a stand-in for its program, takes a spec all the way to the board."""

from collections import Counter

import pytest

from tests.support.azure.server import AzureStandIn
from tests.support.providers import APIS, STAND_INS
from tests.support.squad import Squad, spec_text


@pytest.mark.parametrize("provider", STAND_INS)
def test_the_whole_job_costs_the_requests_that_it_reports(program, provider):
    spec, squad = program.write("spec.md", spec_text(3)), Squad()
    with STAND_INS[provider](squad) as model, AzureStandIn() as azure:
        done = program(spec, "--json", **model.env(), **azure.env())
    assert done.status == 0, done.err
    assert done.json["coverage"] == {"total": 3, "covered": 3, "missing": []}
    assert Counter(item.type for item in azure.items.values()) == {"Feature": 3, "User Story": 3, "Task": 12}
    assert done.json["usage"]["requests"] == len(model.requests) == len(squad.briefs)
    assert len({brief.as_text() for brief in squad.briefs}) == len(squad.briefs), "a job was sent twice"
    if provider != "cli-ollama":  # That program reports no token counts.
        assert done.json["usage"]["input_tokens"] == sum(r.input_tokens for r in model.requests)
        assert done.json["usage"]["output_tokens"] == sum(r.output_tokens for r in model.requests)


@pytest.mark.parametrize("provider", APIS)
def test_no_client_retries_behind_the_count(program, provider):
    spec, squad = program.write("spec.md", spec_text(1)), Squad()
    with STAND_INS[provider](squad) as model:
        model.fail_next("503", None, "500", "drop")
        done = program(spec, "--json", **model.env())
    assert done.status == 0, done.err
    assert done.json["usage"]["requests"] == len(model.requests) == len(squad.briefs) + 3
