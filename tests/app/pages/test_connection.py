"""Signing in and out, and what the pages say when their data is not current."""

import re
import subprocess
import uuid

import pytest
from playwright.sync_api import expect
from support.browser import visit
from support.pages import numbered, say
from support.server import MODERATE_TOKEN, PUBLISH_TOKEN, TELLSTREAM, TOKENS, Server, eventually

pytestmark = pytest.mark.browser
SECRET = "for moderators only"


def sign_in(page, token):
    page.get_by_label("Moderator token").fill(token)
    page.keyboard.press("Enter")


def test_signing_out_leaves_no_tab_with_the_token_or_the_game(browser, tmp_path):
    with Server(tmp_path, "--no-learn", env=TOKENS) as server, visit(browser, f"{server.url}/#/games/g") as page:
        server.post(say("g", SECRET), token=PUBLISH_TOKEN)
        sign_in(page, PUBLISH_TOKEN)
        expect(page.get_by_text("not a moderator’s token")).to_be_visible()
        sign_in(page, MODERATE_TOKEN)
        other = page.context.new_page()
        other.goto(page.url)
        for tab in (page, other):
            expect(tab.get_by_text(SECRET)).to_be_visible()
        with page.expect_event("requestfailed", lambda request: "/stream" in request.url):
            other.get_by_role("button", name="Sign out").click()
        for tab in (page, other):
            expect(tab.get_by_label("Moderator token")).to_have_value("")
            for key in ("Escape", "Escape", "Enter"):
                tab.keyboard.press(key)
            assert SECRET not in tab.content()
            assert tab.evaluate("localStorage.length + sessionStorage.length") == 0
        sign_in(other, MODERATE_TOKEN)
        expect(page.get_by_text(SECRET)).to_be_visible()


def test_a_removed_moderator_loses_the_open_game(browser, tmp_path):
    def moderators(*words):
        return subprocess.check_output([*TELLSTREAM, "moderators", *words, "--data", server.data], text=True)

    with Server(tmp_path, "--no-learn", env=TOKENS) as server, visit(browser, f"{server.url}/#/games/g") as page:
        server.post(say("g", SECRET), token=PUBLISH_TOKEN)
        sign_in(page, moderators("add", "mia").strip())
        expect(page.locator(".me")).to_have_text("mia")
        expect(page.get_by_text(SECRET)).to_be_visible()
        moderators("remove", "mia")
        expect(page.get_by_text("no longer valid")).to_be_visible()
        assert SECRET not in page.content()


@pytest.mark.kafka
def test_with_no_worker_the_page_says_so(browser, kafka, tmp_path):
    options = ["--kafka", kafka, "--prefix", f"test-{uuid.uuid4().hex[:10]}", "--partitions", "1"]
    with Server(tmp_path, *options) as server, visit(browser, server.url) as page:
        eventually(lambda: server.post(say("g", "hi")).status == 200)
        expect(page.locator(".stale")).to_contain_text("worker")
        expect(page.locator(".connection")).to_contain_text("Not current")


def test_it_catches_up_after_a_crash_without_gaps_or_repeats(server, open_page):
    server.publish(numbered("outage", 0, 5))
    page = open_page("games/outage")
    expect(page.locator(".text")).to_have_count(5)
    server.kill()
    expect(page.locator(".stale")).to_contain_text(re.compile(r"cannot be reached\. What you see is \d+ s old"))
    page.context.set_offline(True)
    server.start().publish(numbered("outage", 5, 12))
    page.context.set_offline(False)
    expect(page.locator(".text")).to_have_text([f"line {number}" for number in range(12)])
    expect(page.locator(".connection")).to_contain_text("Connected")
    expect(page.locator(".stale")).to_be_hidden()


def test_a_failing_proxy_or_a_stalled_stream_gives_a_notice_with_its_cause(server, open_page):
    page = open_page("")
    expect(page.locator(".connection")).to_contain_text("Connected")
    for url, status in (("**/*", 503), ("**/*", 504), ("**/games?*", 500)):
        page.route(url, lambda route, _, status=status: route.fulfill(status=status, body="<h1>Oops</h1>"))
        expect(page.locator(".stale")).to_contain_text(f"The server answers {status}")
        expect(page.locator(".connection")).to_contain_text("Not current")
        page.unroute(url)
        expect(page.locator(".stale")).to_be_hidden()
    status = server.get("/status").json
    status |= {"trouble": "no worker is running", "current_at": status["now"] - 7200}
    page.route("**/status", lambda route: route.fulfill(json=status))
    expect(page.locator(".stale")).to_contain_text("No worker is running. What you see is 2 h old.")


def test_a_page_left_open_shows_the_game_that_has_the_id_now(browser, tmp_path):
    (tmp_path / "second").mkdir()
    with Server(tmp_path, "--no-learn") as first, visit(browser, f"{first.url}/#/games/g") as page:
        first.publish(numbered("g", 0, 3))
        expect(page.locator(".text")).to_have_count(3)
        first.kill()
        second = Server(tmp_path / "second", "--no-learn")
        second.port = first.port
        page.context.set_offline(True)
        with second:
            second.publish(numbered("g", 10, 15))
            page.context.set_offline(False)
            expect(page.locator(".text")).to_have_text([f"line {number}" for number in range(10, 15)])
