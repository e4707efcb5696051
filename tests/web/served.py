"""The table's server on a free loopback port, in a thread of this process."""

import os
import threading

from backlog_squad.table.jobs import Workshop
from backlog_squad.web.server import create_server, listen
from backlog_squad.wiring import Context

TOKEN = "t" * 43


class Served:
    def __init__(self, read_settings):
        self._read_settings = read_settings
        self.port = 0

    def start(self):
        self.workshop = Workshop(Context(self._read_settings()), self._read_settings)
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


def drop_file(page, name, text, over="#drop"):
    """As dragging a file from the desktop does. By default, to a corner of the page."""
    transfer = page.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); "
        "return data }",
        [name, text],
    )
    place = page.locator(over).bounding_box() or {"x": 0, "y": 0}
    event = {"dataTransfer": transfer, "clientX": place["x"] + 5, "clientY": place["y"] + 5}
    page.dispatch_event("body", "dragover", event)
    page.dispatch_event(over, "drop", event)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shoot(page, name):
    """With TABLE_SCREENSHOTS set to a folder, keeps a wide and a narrow picture of this state."""
    if folder := os.environ.get("TABLE_SCREENSHOTS"):
        size, app = page.viewport_size, page.locator("#app")
        shown = app.get_attribute("data-pane")
        for width, pane in ((390, "draft"), (390, "talk"), (1280, shown)):
            page.set_viewport_size({"width": width, "height": 820})
            app.evaluate("(app, pane) => (app.dataset.pane = pane)", pane)
            page.screenshot(path=f"{folder}/{name}-{width}-{pane}.png")
        page.set_viewport_size(size)
