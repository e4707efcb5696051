"""Which of the two APIs of OpenAI's protocol a request goes to."""

import pytest

from backlog_squad.core.errors import ModelUnavailable
from backlog_squad.core.events import Notice
from backlog_squad.llm.access import Access
from backlog_squad.llm.names import parse_model
from tests.support.providers_openai import GatewayStandIn
from tests.support.providers_rig import ITEMS, Rig, access_to


def paths(stand_in):
    return [request.path for request in stand_in.requests]


@pytest.mark.parametrize(
    ("address", "responses"),
    [
        (None, True),
        ("https://API.openai.com/v1/", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://shop.openai.azure.com/openai/v1", True),
        ("https://gateway.example/v1/responses", True),
        ("https://gateway.example/api.openai.com/v1", False),
        ("http://127.0.0.1:8080/v1", False),
    ],
)
def test_the_address_decides_whichever_setting_holds_it(address, responses):
    for access in (Access({}, address), Access({"OPENAI_BASE_URL": address})):
        assert access.uses_responses(parse_model("openai:gpt-5.6")) is responses


def test_a_compatible_server_stays_on_chat_completions_whatever_its_model_is_called(start):
    stand_in = start("compatible")
    assert Rig(stand_in).call().tool_calls
    assert paths(stand_in) == ["/v1/chat/completions"]
    assert "store" not in stand_in.requests[0].body


def test_a_gateway_to_openai_costs_one_refused_request_a_run(start):
    stand_in = start(GatewayStandIn)
    rig = Rig(stand_in, attempts=1)
    assert [rig.call().tool_calls[0]["args"] for _ in range(2)] == [ITEMS] * 2
    assert paths(stand_in) == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    assert (len(rig.seen(Notice)), rig.clock.slept) == (1, [])


@pytest.mark.parametrize(
    ("setting", "sent"),
    [
        ("", "2025-04-01-preview"),
        ("2024-10-21", "2025-04-01-preview"),
        ("v1", "2025-04-01-preview"),
        ("2025-03-01-preview", "2025-03-01-preview"),
    ],
)
def test_azure_gets_the_deployment_as_the_model_and_a_version_that_has_responses(start, setting, sent):
    stand_in = start("azure_openai")
    assert Rig(stand_in, access=access_to(stand_in, AZURE_OPENAI_API_VERSION=setting)).call().tool_calls
    assert paths(stand_in) == [f"/openai/responses?api-version={sent}"]
    assert stand_in.requests[0].body["model"] == "backlog-prod"


def test_an_azure_resource_without_responses_is_served_by_chat_completions(start):
    stand_in = start("azure_openai")
    stand_in.has_responses, stand_in.tools_on_chat = False, True
    rig = Rig(stand_in)
    assert rig.call().tool_calls and rig.call().tool_calls
    assert (
        paths(stand_in)[1:]
        == ["/openai/deployments/backlog-prod/chat/completions?api-version=2024-10-21"] * 2
    )


def test_a_server_that_refuses_both_is_asked_once_on_each(start):
    stand_in = start("azure_openai")
    stand_in.has_responses = False
    with pytest.raises(ModelUnavailable, match="Function tools"):
        Rig(stand_in).call()
    assert len(stand_in.requests) == 2
