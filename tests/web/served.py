"""The table's server on a free loopback port, in a thread of this process."""

import threading

from backlog_squad.table.jobs import Workshop
from backlog_squad.web.server import create_server, listen
from backlog_squad.wiring import Context

TOKEN = "t" * 43


class Served:
    def __init__(self, setup):
        self._setup = setup
        self.port = 0

    def start(self):
        self.workshop = Workshop(Context(self._setup))
        self.table = self.workshop.table
        listener = listen(self.port)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._server = create_server(self.workshop, TOKEN)
        self._thread = threading.Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        return self

    def stop(self):
        self._server.should_exit = True
        self._thread.join()
        self.workshop.close()


def drop_file(page, name, text):
    """As dragging a file from the desktop onto the page does."""
    transfer = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); "
        "return data }",
        [name, text],
    )
    page.dispatch_event("body", "dragover", {"dataTransfer": transfer})
    page.dispatch_event("#drop [data-as=spec]", "drop", {"dataTransfer": transfer})
