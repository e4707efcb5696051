"""Single HTTP exchanges, with replies that the stand-in would never give."""

import json
import logging
import socket
import ssl
from contextlib import closing

import pytest
import requests
import responses

from backlog_squad.boards.azure import wire
from backlog_squad.boards.azure.address import parse_address
from backlog_squad.boards.azure.credentials import Credentials
from backlog_squad.boards.azure.transport import ATTEMPTS, Refusal, RestCall, Transport, Unconfirmed
from backlog_squad.core.errors import BoardError, Interrupted
from backlog_squad.core.events import Waiting
from tests.support.clock import FakeClock

ORG = "http://127.0.0.1:9/contoso"
URL = f"{ORG}/thing"
READ = RestCall("POST", "/thing", {"ids": [1]})
WRITE = RestCall("POST", "/thing", {"title": "Ação"}, repeatable=False)
PAT, ENCODED_PAT = "s3cret-pat", "OnMzY3JldC1wYXQ="


@pytest.fixture
def http():
    with responses.RequestsMock() as mock:
        yield mock


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def events():
    return []


@pytest.fixture
def connect(clock, events):
    def connect(org=ORG, token=None):
        return Transport(
            parse_address(org, "Shop"), Credentials(f"{PAT}\r\n", token), clock, events.append, 90
        )

    return connect


@pytest.mark.parametrize(("token", "header"), [(None, f"Basic {ENCODED_PAT}"), ("a.b.c", "Bearer a.b.c")])
def test_a_request_carries_the_credentials_and_a_version(http, connect, token, header):
    http.post(URL, json={})
    connect(token=token).send(READ)

    request = http.calls[0].request
    assert request.headers["Authorization"] == header
    assert request.headers["X-TFS-FedAuthRedirect"] == "Suppress"
    assert request.params == {"api-version": "7.1"}


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 203, "body": "<html>Sign In</html>", "content_type": "text/html"},
        {"status": 200, "body": "<html>Sign In</html>", "content_type": "text/html; charset=utf-8"},
        {"status": 302, "headers": {"Location": f"{ORG}/signin"}},
        {"status": 401, "json": {"message": "TF400813: not authorized"}},
    ],
)
@pytest.mark.parametrize("call", [READ, WRITE])
def test_refused_credentials_cost_one_request_and_name_the_remedy(http, connect, reply, call):
    http.post(URL, **reply)
    with pytest.raises(BoardError, match=r"did not accept AZURE_PAT.*Work Items \(Read & write\)"):
        connect().send(call)
    assert len(http.calls) == 1


def test_a_refused_bearer_token_has_its_own_remedy(http, connect):
    http.post(URL, status=401)
    with pytest.raises(BoardError, match=r"AZURE_TOKEN.*an hour"):
        connect(token="a.b.c").send(READ)


def test_retry_after_on_a_success_delays_only_the_next_request(http, connect, clock, events):
    http.post(URL, json={}, headers={"Retry-After": "12"})
    http.post(URL, json={})
    transport = connect()

    transport.send(WRITE)
    assert (len(http.calls), clock.slept) == (1, [])
    clock.time += 2
    transport.send(WRITE)
    transport.send(WRITE)
    assert clock.slept == [10]
    assert events == [Waiting("Azure DevOps asked us to slow down", 10)]


@pytest.mark.parametrize(
    ("retry_after", "wait"), [("7", 7), ("0.25", 0.25), ("-1", 0.5), ("nan", 0.5), ("Fri, 1 Jan 2100", 0.5)]
)
def test_a_blocked_write_is_sent_again_after_the_wait(http, connect, clock, retry_after, wait):
    http.post(URL, status=429, headers={"Retry-After": retry_after})
    http.post(URL, body=b"done")
    assert connect().send(WRITE) == b"done"
    assert clock.slept == [wait]


def test_a_very_long_retry_after_ends_the_run(http, connect, clock):
    http.post(URL, status=429, headers={"Retry-After": "3600"})
    with pytest.raises(BoardError, match="60 minutes"):
        connect().send(READ)
    assert clock.slept == []


FAILURES = [
    {"status": 500},
    {"status": 503, "body": "<html>Unavailable</html>"},
    {"status": 408},
    {"body": requests.ReadTimeout()},
    {"body": requests.ConnectionError("reset")},
    {"body": requests.exceptions.ChunkedEncodingError()},
]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_write_that_may_have_been_saved_is_sent_once(http, connect, failure):
    http.post(URL, **failure)
    with pytest.raises(Unconfirmed):
        connect().send(WRITE)
    assert len(http.calls) == 1


@pytest.mark.parametrize("failure", FAILURES)
def test_a_read_backs_off_and_then_gives_up(http, connect, clock, events, failure):
    http.post(URL, **failure)
    with pytest.raises(BoardError, match="Cannot reach Azure DevOps"):
        connect().send(READ)
    assert len(http.calls) == ATTEMPTS
    assert clock.slept == [event.seconds for event in events] == [0.5, 1, 2, 4, 8, 16, 30]


def test_a_host_that_never_answered_is_given_up_quickly(connect, clock):
    with closing(socket.socket()) as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(BoardError, match=r"no connection.*Check AZURE_ORG"):
            connect(f"http://127.0.0.1:{unlistening.getsockname()[1]}").send(WRITE)
    assert clock.slept == [0.5, 1]


def test_an_untrusted_certificate_is_not_retried(http, connect):
    # The stores of Windows and macOS word the refusal in their own way.
    error = requests.exceptions.SSLError()
    error.__context__ = ssl.SSLCertVerificationError(1, "The root is not trusted")
    http.post(URL, body=error)
    with pytest.raises(BoardError, match=r"root is not trusted.*SSL_CERT_FILE"):
        connect().send(READ)
    assert len(http.calls) == 1


def test_a_stopped_run_sends_nothing_more(http, connect, clock):
    clock.stop()
    with pytest.raises(Interrupted):
        connect().send(WRITE)
    assert not http.calls


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (json.dumps({"message": "TF1: Campo\r\ninválido\x1b"}), "TF1: Campo inválido"),
        ("\ufeff" + json.dumps({"count": 1, "value": {"Message": "VS2: no"}}), "VS2: no"),
        ("plain words", "plain words"),
        ("<html><body>Bad Request</body></html>", "HTTP 400"),
        ("", "HTTP 400"),
    ],
)
def test_every_shape_of_error_becomes_one_clean_line(http, connect, body, message):
    http.post(URL, status=400, body=body)
    with pytest.raises(Refusal) as error:
        connect().send(READ)
    assert error.value.complaint.message == message


@pytest.mark.parametrize("body", ["", "not json", "[]", '{"value": [{"id": "x"}]}'])
def test_a_reply_from_something_else_is_an_error_and_not_a_crash(http, connect, body):
    http.post(URL, body=body)
    with pytest.raises(BoardError, match="did not answer as Azure DevOps does"):
        connect().fetch(wire.Listing[wire.Reference], READ)


def test_payloads_are_logged_and_secrets_are_not(http, connect, caplog):
    http.post(URL, body=requests.ConnectionError(f"lost while sending {PAT}"))
    http.post(URL, status=400, json={"message": f"Header Basic {ENCODED_PAT} holds {PAT}"})
    with caplog.at_level(logging.DEBUG, "backlog_squad"), pytest.raises(Refusal) as error:
        connect().send(READ)

    assert '{"ids": [1]}' in caplog.text
    for shown in (caplog.text, str(error.value)):
        assert "Header Basic *** holds ***" in shown
        assert PAT not in shown
