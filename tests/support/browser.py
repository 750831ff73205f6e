"""Real Chromium for tests marked `browser`."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

_PATIENCE_MS = 60_000


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def launch():
    if not (path := find_chromium()):
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def visit(browser, url, width=1440, height=900, **options):
    """A page in a new profile. It fails the test if a script throws, breaks the security policy or opens an alert."""
    problems = []
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        page.on("dialog", lambda dialog: (dialog.type == "alert" and problems.append(dialog.message), dialog.accept()))
        page.goto(url)
        yield page
    assert not problems
