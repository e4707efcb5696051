import os

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.web.served import Served
from workflow import wire

expect.set_options(timeout=60_000)


@pytest.fixture
def serve(program):
    running = []

    def serve(**settings):
        os.environ.update(settings)  # `entered` puts the environment back.
        running.append(Served(wire).start())
        return running[-1]

    with program.entered():
        yield serve
        for served in running:
            served.stop()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, serve):
    """A script's error, or a breach of the content security policy, fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 820}, reduced_motion="reduce")
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: errors.append(line.text) if "Policy" in line.text else None)
    yield page
    context.close()
    assert errors == []
