from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

import boxscore
import boxscore_server

from ..support import require_program

expect.set_options(timeout=20_000)

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="package")
def server():
    with boxscore_server.embedded(http_port=0) as address:
        yield address


@pytest.fixture
def client(server):
    with boxscore.connect(server) as client:
        yield client


# Not for the whole run: Playwright holds this thread's event loop, which other tests need.
@pytest.fixture(scope="package")
def browser():
    chromium = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)


@pytest.fixture
def page(browser):
    """Tall enough to have every panel on screen. A script's error or alert fails the test."""
    page, faults = browser.new_page(viewport={"width": 1300, "height": 2000}), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield page
    page.close()
    assert not faults


@pytest.fixture
def visit(page, server):
    def go(session, **place):
        page.goto(f"{server.dashboard}/#{urlencode({'session': session.name, **place})}")

    return go
