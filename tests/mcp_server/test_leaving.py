import json
import subprocess

from tests.mcp_server.agent_process import server_command


def test_a_client_that_vanishes_before_its_answer_ends_the_server_quietly(tmp_path):
    command = server_command(tmp_path)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([command.command, *command.args], env=command.env, cwd=tmp_path, **pipes) as server:
        server.stdout.close()
        _, errors = server.communicate(json.dumps(request).encode() + b"\n", timeout=60)
    assert (server.returncode, errors) == (0, b"")
