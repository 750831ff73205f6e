"""The list of games, the rejections, and what holds for every page."""

import pytest
from playwright.sync_api import expect
from support.browser import visit
from support.pages import event, numbered, say, settle
from support.server import RUDE, Server

from tellstream.app.demo import GAMES

pytestmark = pytest.mark.browser


def test_a_rude_line_leads_the_list_and_links_to_itself(server, open_page):
    server.publish([*numbered("heated", 0, 300), say("heated", RUDE), *numbered("heated", 300, 600)])
    server.publish([say(f"quiet-{index}", "hi") for index in range(20)])
    page = open_page("")
    expect(page.locator(".games li").first).to_contain_text(RUDE)
    page.keyboard.press("/")
    page.keyboard.type("HEAT")
    expect(page.locator(".games li")).to_have_count(1)
    page.locator(".alert").click()
    expect(page.locator(".line.marked")).to_contain_text(RUDE)
    expect(page.locator(".line.marked")).to_be_in_viewport()
    page.get_by_role("link", name="Review").click()
    expect(page.locator(".queue li").first).to_contain_text(RUDE)


def test_the_search_the_filter_and_the_scroll_outlast_back_and_reload(server, open_page):
    server.publish([say(f"many-{index}", "hi") for index in range(60)])
    page = open_page("")
    page.get_by_role("searchbox").fill("many")
    page.get_by_role("button", name="Live").click()
    expect(page.locator(".games li")).to_have_count(60)
    link = page.locator(".games .name a").nth(45)
    link.scroll_into_view_if_needed()
    settle(page)
    for leave_and_return in (page.reload, lambda: (link.click(), page.locator(".chat").wait_for(), page.go_back())):
        leave_and_return()
        expect(link).to_be_in_viewport()
        expect(page.get_by_role("searchbox")).to_have_value("many")
        expect(page.get_by_role("button", name="Live")).to_have_attribute("aria-pressed", "true")


def test_a_game_that_opens_at_night_with_equal_scores(server, open_page):
    server.publish([event("dusk", "game_start", players=list("abcd"), wolves=1), event("dusk", "phase", phase="night")])
    row = open_page("?q=dusk").locator(".games li")
    expect(row).to_contain_text("Night 1")
    expect(row).to_contain_text("No clear suspect")


def test_an_expired_game_is_not_live(browser, tmp_path):
    with Server(tmp_path, "--no-learn", "--expire-idle", "1s") as server, visit(browser, server.url) as page:
        server.publish([say("idle", "hi")])
        expect(page.locator(".games li")).to_contain_text("Expired")
        expect(page.get_by_role("button", name="Live")).to_have_text("Live0")


def test_an_address_with_a_bare_percent_sign_opens_its_game(server, open_page):
    server.publish([say("100%", "all in")])
    expect(open_page("games/100%").locator(".text")).to_have_text("all in")


def test_rejections_are_grouped_and_counted_and_show_no_content(server, open_page):
    server.post([{"game": f"refused-{number}", "player": ["a secret"], "text": "a secret"} for number in range(1100)])
    server.post(event("odd", "phase", phase="dusk"))
    page = open_page("rejections")
    expect(page.locator("table").first.locator("tbody tr")).to_have_count(2)
    expect(page.locator("table").first.locator("tr", has_text="$.player")).to_contain_text("999")
    expect(page.locator(".card .notice")).to_contain_text("Only the latest 1,000")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("table").last.locator("tbody tr")).to_have_count(400)
    expect(page.locator("body")).not_to_contain_text("secret")


def test_the_models_page_shows_the_serving_version(server, open_page):
    expect(open_page("models").locator("main")).to_contain_text(server.get("/models").json["serving"])


def test_every_page_fits_a_phone_in_both_themes(server, open_page):
    server.post((GAMES / "millbrook.jsonl").read_bytes())
    page = open_page("", width=360, height=740, color_scheme="dark")
    landmarks = {
        "": ".games li",
        "games/millbrook": ".player",
        "alerts": ".queue li",
        "accounts": "table",
        "accounts/odile": ".queue li",
        "search?q=seer": ".found li",
        "audit": ".card",
        "models": "table",
        "rejections": ".card-head",
    }
    for place, landmark in landmarks.items():
        page.goto(f"{server.url}/#/{place}")
        settle(page)
        expect(page.locator(landmark).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, place
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", dark)
