"""The pages are tested in real Chromium, against a real server."""

from contextlib import ExitStack

import pytest
from support.browser import launch, visit
from support.server import Server


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    with Server(tmp_path_factory.mktemp("pages"), "--no-learn") as server:
        yield server


@pytest.fixture
def open_page(browser, server):
    with ExitStack() as pages:
        yield lambda place, **options: pages.enter_context(visit(browser, f"{server.url}/#/{place}", **options))
