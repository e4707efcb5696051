"""The server's guards, and the `table` command."""

import re
import signal
import socket
import stat

import pytest
import requests

from backlog_squad.table.limits import MAX_FILE, MAX_TEXT
from backlog_squad.table.person import Person
from backlog_squad.web.guard import load_token
from backlog_squad.web.server import listen
from tests.web.served import TOKEN


def ask(url, method="GET", token=TOKEN, headers=None, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(
            method, url, headers={"Authorization": f"Bearer {token}", **(headers or {})}, **options
        )


def test_only_the_pages_own_origin_with_the_token_is_answered(serve):
    served = serve()

    def status(**options):
        return ask(f"{served.url}/api/topics", "POST", json={"title": "Refunds"}, **options).status_code

    assert status(token="wrong") == 401
    assert status(headers={"Host": "table.example"}) == 403
    assert status(headers={"Host": "localhost.example"}) == 403
    assert status(headers={"Origin": "http://127.0.0.1:1"}) == 403
    assert status(headers={"Origin": "null"}) == 403
    assert served.table.topics() == []
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert status(headers=forwarded) == 200
    assert "default-src 'none'" in ask(served.url, token="").headers["Content-Security-Policy"]


def test_bad_and_oversized_input_is_refused_with_a_reason(serve):
    served = serve()
    Person(served.table).create_topic("Refunds")
    topic = f"{served.url}/api/topics/refunds"
    for path, options, status, reason in [
        ("messages", {"json": {"text": "x" * (MAX_TEXT + 1)}}, 413, "the limit is 20,000"),
        ("files?name=big", {"data": bytes(MAX_FILE + 1)}, 413, "25 MB"),
        ("messages", {"data": "[1"}, 400, "JSON object"),
        ("messages", {"json": {"text": 3}}, 400, "text"),
        ("preview", {}, 404, "no spec yet"),
    ]:
        reply = ask(f"{topic}/{path}", "POST", **options)
        assert (reply.status_code, reason in reply.json()["error"]) == (status, True), reply.text
    assert served.table.messages("refunds").messages == ()

    file = ask(f"{topic}/files?name=a.html", "POST", data=b"<script>").json()["attachment"]
    headers = ask(f"{served.url}/api/files/{file['id']}").headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"].startswith("attachment")


def test_a_reply_is_sent_without_waiting_for_an_acknowledgement():
    with (
        listen(0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as ours,
    ):
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_token_is_kept_until_others_could_read_it(tmp_path):
    path = tmp_path / "table.token"
    token = load_token(path)
    assert load_token(path) == token
    path.chmod(0o644)
    assert load_token(path) != token
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_the_command_runs_once_per_folder_logs_no_token_and_stops_cleanly(program):
    with program.start("table", BACKLOG_SQUAD_PORT="0", LOG_LEVEL="DEBUG") as process:
        try:
            first = process.stdout.readline().decode()
            url, port = re.search(r"(http://127.0.0.1:(\d+))/", first).groups()
            token = (program.home / "table.token").read_text()
            assert ask(f"{url}/api/state", token=token).json()["topics"] == []
            second = program("table", BACKLOG_SQUAD_PORT="0")
            assert (second.status, "already being served" in second.err) == (2, True)
            elsewhere = program("table", BACKLOG_SQUAD_PORT=port, BACKLOG_SQUAD_HOME=str(program.folder))
            assert (elsewhere.status, "BACKLOG_SQUAD_PORT" in elsewhere.err) == (2, True)
        finally:
            process.send_signal(signal.SIGTERM)
        out, err = process.stdout.read().decode(), process.stderr.read().decode()
    assert (process.returncode, err) == (130, "")
    assert token not in first + out
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(port)))
