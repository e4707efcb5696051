"""The body of every stand-in program. It tells the stand-in how it was started, and acts out the reply."""

import json
import os
import socket
import sys
import time


def main(port):
    started = {
        "argv": sys.argv[1:],
        "stdin": sys.stdin.buffer.read().decode(),
        "env": dict(os.environ),
        "folder": os.path.realpath("."),
        "files": os.listdir(),  # noqa: PTH208 (pathlib is slow to import, and this starts hundreds of times)
        "pid": os.getpid(),
    }
    for action, value in _ask(port, started):
        if action == "exit":
            sys.exit(value)
        elif action == "kill":
            os.kill(os.getpid(), value)
        elif action == "leave_child":
            if not (child := os.fork()):
                time.sleep(60)
                os._exit(0)
            _ask(port, {"child": child})
        elif action == "wait":
            _ask(port, {"wait": True})
        elif action == "flood":
            while True:
                os.write(1, b"x" * 2**20)
        else:
            os.write(1 if action == "out" else 2, value.encode(errors="surrogateescape"))


def _ask(port, message):
    body = json.dumps(message).encode()
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"POST / HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        return json.loads(connection.makefile("rb").read().partition(b"\r\n\r\n")[2] or "[]")
