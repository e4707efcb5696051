"""A real Chromium for tests of pages. It is the machine's own: nothing is downloaded."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
)


def find_chromium():
    """Its path. Without one the test is skipped, except in CI, where a skip would hide the loss."""
    named = os.environ.get("CHROMIUM")
    if path := next(filter(None, map(shutil.which, [named] if named else _PROGRAMS)), None):
        return path
    if named:
        pytest.fail(f"CHROMIUM is set to {named}, which is not a program.", pytrace=False)
    reason = "Browser tests need Chromium: put chromium on PATH, or set CHROMIUM to the program."
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@contextmanager
def chromium():
    """A Playwright browser that reaches only files and loopback.

    Hold it for a module at most: while it is open, its thread cannot run another event loop.
    """
    path = find_chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()
