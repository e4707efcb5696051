import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backlog_squad.checks.contracts import read_contract

EVENT = {"specversion": "1.0", "id": "1", "source": "/loans", "type": "loan.made", "data": {"id": 1}}
ONE_LINE, INDENTED = json.dumps(EVENT), json.dumps(EVENT, indent=2)


@pytest.mark.parametrize(
    "text",
    [
        'POST /loans/{id}\nRequest: {"a": 1}\n201: {"b": 2}\n409:',
        '```http\nPOST /loans/:id\nRequest:\n{\n "a": 1\n}\n201 Created:\n{"b": 2}\n409 Conflict\n```',
        'Endpoint: `POST /loans/{id}`\n**Request:** {"a": 1}\n- **201**: {"b": 2}\n- 409: [no body]',
        'POST /loans/{id} Request: {"a": 1} 201: {"b": 2} 409: taken',
        'POST /loans/{id} | Request: {"a": 1} | Response 201: {"b": 2} | Error 409',
        'POST /loans/{id}/ HTTP/1.1\nAuthorization: Bearer x\n\n{"a": 1}\n\n'
        'HTTP/1.1 201\nLocation: /x\n{"b": 2}\n409',
        'POST /loans/{id}\nBody: {"a": 1}\nResponses:\nStatus: 201\nBody: {"b": 2}\nStatus: 409',
        'POST /loans/{id} - 500 ms at most\nRequest: {"a": 1}\n201: {"b": 2} - 100 rows a page\n409:\n'
        "Note: GET /loans lists them\nPublishes an event with {id, date}",
        'POST /loans/{id} - empresta\r\nRequisição: {"a": 1}\r\nResposta 201: {"b": 2}\r\nErro 409: em uso',
    ],
)
def test_the_ways_that_models_lay_out_an_operation_read_alike(text):
    contract = read_contract(text)
    assert contract.problems == []
    (operation,) = contract.operations
    assert (operation.name, operation.request) == ("POST /loans/{id}", {"a": 1})
    assert [(response.status, response.body) for response in operation.responses] == [
        (201, {"b": 2}),
        (409, None),
    ]


def test_statuses_may_share_a_line():
    (operation,) = read_contract("GET /loans?page=1&size=2\n200: []\n401/403: {}").operations
    assert [response.status for response in operation.responses] == [200, 401, 403]
    assert operation.query == ("page", "size")


@pytest.mark.parametrize(
    "text",
    [
        ONE_LINE,
        f"[{ONE_LINE}]",
        f"```json\n{INDENTED}\n```",
        f"CloudEvent: {INDENTED}",
        f"Evento publicado:\n{INDENTED}",
        f"POST /loans\n202:\n{ONE_LINE}",
        f"POST /loans\n201: {{}}\nPublishes loan.made: {ONE_LINE}",
    ],
)
def test_an_event_is_found_however_it_is_introduced(text):
    contract = read_contract(text)
    assert (contract.events, contract.problems) == ([EVENT], [])


@pytest.mark.parametrize("text", ["", " \n", "N/A", "None.", "-", "Não se aplica"])
def test_a_story_may_have_no_interface(text):
    assert read_contract(text).problems == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Call the loans API.", "neither an operation"),
        ("FETCH /loans\n200:", "FETCH is not an HTTP method"),
        ("POST loans\n200:", "starts with /"),
        ("GET /a/{id}/b/{id}\n200:", "each parameter once"),
        ("POST /loans\n999: {}", "999 in POST /loans is not an HTTP status"),
        ("POST /loans\nRequest: {id: 1}\n200:", "the request of POST /loans is not valid JSON"),
        ('POST /loans\n200: {"a": NaN}', "a number that JSON cannot"),
        ("POST /loans\n200: " + "[" * 5000, "nested too deeply"),
        ("200: {}", "before any operation"),
        ('{"specversion": "1.0", "type": "t"}', "id, source"),
        (ONE_LINE.replace("1.0", "0.3"), 'must be "1.0"'),
        ('POST /a\n201: {}\n{"type": "t", "source": "/s", "data": {}}', "specversion, id"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_contract_names_its_cause(text, cause):
    assert cause in read_contract(text).problems[0]


PIECES = [
    "POST /a",
    "GET ",
    "Request:",
    "Body:",
    "201",
    ":",
    "{",
    "}",
    "[",
    "]",
    "\n",
    " ",
    "Event",
    ONE_LINE,
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12))
def test_any_text_gives_sound_operations_or_a_problem(pieces):
    contract = read_contract("".join(pieces))
    assert contract.problems or all(operation.path.startswith("/") for operation in contract.operations)
