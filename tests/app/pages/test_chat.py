"""A game's chat: following it, keeping one's place in it, searching it and correcting it."""

import time
from itertools import pairwise

import pytest
from playwright.sync_api import expect
from support.browser import visit
from support.pages import THREAT, event, held, numbered, say, settle, until
from support.server import RUDE, eventually, kafka_server

pytestmark = pytest.mark.browser


def line(page, number):
    return page.get_by_text(f"line {number}", exact=True)


def place(page):
    """The first line in view, and how far it is from the top."""
    settle(page)
    return page.locator(".chat").evaluate("""(chat) => {
      const first = [...chat.children].find((it) => it.offsetTop + it.offsetHeight > chat.scrollTop + 2);
      return [Number(first.dataset.n), Math.round((first.offsetTop - chat.scrollTop) / 3)];
    }""")


def scroll(page, pixels):
    page.locator(".chat").evaluate("(chat, pixels) => chat.scrollBy(0, pixels)", pixels)
    settle(page)


def test_a_long_game_keeps_few_lines_in_the_page_and_all_within_reach(server, open_page):
    server.publish(numbered("long", 0, 5000))
    page = open_page("games/long")
    expect(line(page, 4999)).to_be_in_viewport()
    assert page.locator(".line").count() <= 200
    page.locator(".chat").hover()
    eventually(lambda: page.mouse.wheel(0, -3000) or line(page, 4700).count())
    server.publish(numbered("long", 5000, 5001))
    expect(page.get_by_text("5,001 lines")).to_be_visible()
    expect(line(page, 5000)).to_have_count(0)
    page.locator(".chat").press("Home")
    expect(line(page, 0)).to_be_in_viewport()
    tops = [page.keyboard.press("PageDown") or place(page)[0] for _ in range(30)]
    assert all(5 < later - earlier < 20 for earlier, later in pairwise(tops))
    page.get_by_role("button", name="↓ Latest").click()
    expect(line(page, 5000)).to_be_in_viewport()


def test_it_follows_again_at_the_bottom_and_under_an_open_menu(server, open_page):
    server.publish(numbered("follow", 0, 60))
    page = open_page("games/follow")
    expect(line(page, 59)).to_be_in_viewport()
    scroll(page, -400)
    expect(page.get_by_role("button", name="↓ Latest")).to_be_visible()
    scroll(page, 400)
    server.publish(numbered("follow", 60, 90))
    expect(line(page, 89)).to_be_in_viewport()
    page.locator("[data-n='88'] .act").click()
    server.publish(numbered("follow", 90, 400))
    expect(line(page, 399)).to_be_in_viewport()
    expect(page.get_by_role("menu")).to_contain_text("line 88")
    page.get_by_role("menuitemradio", name="promise").click()
    until(page, lambda: labels(server, "follow") == [(88, "promise")])


def test_a_reader_is_not_moved_when_the_game_grows(server, open_page):
    server.publish(numbered("grows", 0, 195))
    page = open_page("games/grows")
    expect(line(page, 194)).to_be_in_viewport()
    scroll(page, -3000)
    before = place(page)
    server.publish(numbered("grows", 195, 500))
    expect(page.get_by_text("500 lines")).to_be_visible()
    assert place(page) == before


def test_the_reader_keeps_their_place(server, open_page):
    server.publish(numbered("place", 0, 1000))
    page = open_page("games/place")
    page.get_by_label("Search this chat").fill("line 500")
    expect(line(page, 500)).to_be_in_viewport()
    scroll(page, -100)
    before = place(page)
    name = page.locator("[data-n='501'] .speaker")
    box = name.bounding_box()
    name.click()
    expect(page.get_by_text("p6’s lines")).to_be_visible()
    assert name.bounding_box()["y"] == pytest.approx(box["y"], abs=1)
    page.get_by_role("button", name="Show everyone").click()
    assert place(page) == before
    page.locator(".player").first.click()
    for _ in range(2):
        page.keyboard.press("Escape")
        assert place(page) == before
    for leave_and_return in (page.reload, lambda: (page.get_by_label("All games").click(), page.go_back())):
        leave_and_return()
        expect(line(page, 500)).to_be_in_viewport()
        assert place(page) == before
        expect(page.get_by_label("Search this chat")).to_have_value("line 500")
    page.get_by_role("slider").fill("700")
    settle(page)
    name_of_chosen = page.locator(".player b").first.inner_text()
    page.locator(".player").first.click()
    settle(page)
    page.reload()
    expect(page.locator(".position")).to_contain_text("701 of")
    expect(page.get_by_text(f"{name_of_chosen}’s lines")).to_be_visible()


def test_search_reaches_the_whole_game_whatever_the_accents(server, open_page):
    server.publish([say("find", "au CAFÉ (a+b)"), *numbered("find", 0, 600), say("find", "no cafe (a+b) here")])
    page = open_page("games/find")
    expect(line(page, 599)).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("cafe (a+")
    expect(page.locator(".find")).to_contain_text("2 of 2")
    page.keyboard.press("Enter")
    expect(page.locator(".line.marked mark")).to_have_text("CAFÉ (a+")
    expect(page.locator(".line.marked")).to_be_in_viewport()


def test_a_log_keeps_its_own_times_and_shows_its_dates(server, open_page):
    now = time.time()
    server.publish([say("log", "hi", ts="2011-03-04T23:30:00Z"), say("log", "yo", ts="2011-03-05T01:00:00")])
    server.publish([say("now", "hi", ts=now)])
    page = open_page("games/log", timezone_id="Asia/Tokyo", locale="en-GB")
    expect(page.locator(".when")).to_have_text(["4 Mar 2011, 23:30", "5 Mar 2011, 01:00"])
    page.get_by_role("button", name="UTC").click()
    expect(page.locator(".when").first).to_have_text("5 Mar 2011, 08:30")
    page.goto(f"{server.url}/#/games/now")
    expect(page.locator(".when")).to_contain_text(time.strftime("%H:%M", time.gmtime(now + 9 * 3600)))


def test_flags_edits_and_deletions_are_marked(server, open_page):
    server.publish(
        [
            event("marks", "game_start", moderated=["dm"]),
            say("marks", "nice one", seq=1),
            say("marks", "oops", seq=2),
            event("marks", "edit", of_seq=1, player="ana", text=RUDE),
            event("marks", "delete", of_seq=2),
            say("marks", THREAT, "bo", channel="dm"),
            say("marks", "a harmless secret", "bo", channel="dm"),
        ]
    )
    page = open_page("games/marks")
    expect(page.locator(".message .line-head")).to_contain_text(["edited", "deleted", "Insult", "Threat"])
    expect(page.locator(".text")).to_have_text(["nice one", "oops", RUDE, THREAT])
    expect(page.locator(".message").last).to_contain_text("private: dm")
    page.get_by_role("button", name="edited").click()
    expect(page.locator(".line.marked")).to_contain_text(RUDE)


def labels(server, game):
    return [(it["of"], it["act"]) for it in server.history(game) if it["type"] == "label"]


def correct_with_one_click(server, page):
    server.publish([say("fix", "hello all"), say("fix", "who is it?")])
    page.locator(".act").first.hover()
    page.get_by_role("menuitemradio", name="promise").click()
    expect(page.locator(".act").first).to_have_text("✓ promise")
    assert labels(server, "fix") == [(0, "promise")]


def test_an_act_is_corrected_with_one_click_or_by_keyboard(server, open_page):
    page = open_page("games/fix")
    correct_with_one_click(server, page)
    page.mouse.move(0, 0)
    page.locator(".chat").focus()
    for key in ("ArrowUp", "Enter", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".act").last).to_have_text("✓ directive")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("9")
    eventually(lambda: labels(server, "fix") == [(0, "promise"), (1, "directive"), (0, "other")])


@pytest.mark.kafka
def test_it_is_the_same_over_kafka(browser, kafka, tmp_path):
    with kafka_server(tmp_path, kafka) as server, visit(browser, f"{server.url}/#/games/fix") as page:
        correct_with_one_click(server, page)


def test_a_number_corrects_the_line_of_the_open_menu_and_never_one_out_of_sight(server, open_page):
    server.publish(numbered("keys", 0, 80))
    page = open_page("games/keys")
    expect(line(page, 79)).to_be_visible()
    page.locator(".chat").press("Home")
    scroll(page, 1500)
    page.locator("[data-n='35'] .act").hover()
    expect(page.get_by_role("menu")).to_contain_text("line 35")
    page.keyboard.press("4")
    expect(page.locator("[data-n='35'] .act")).to_have_text("✓ promise")
    page.mouse.move(0, 0)
    expect(page.get_by_role("menu")).to_be_hidden()
    page.keyboard.press("1")
    expect(line(page, 0)).to_be_in_viewport()
    page.keyboard.press("6")
    eventually(lambda: labels(server, "keys") == [(35, "promise"), (0, "denial")])


def test_a_correction_is_pending_until_its_prediction_comes_and_a_second_one_follows_it(server, open_page):
    server.publish([say("slow", "who is it?")])
    page = open_page("games/slow")
    expect(page.locator(".act")).to_have_text("question")
    page.locator(".chat").press("Home")
    with held(page, "**/events"):
        for key, act in (("4", "promise"), ("2", "question")):
            page.keyboard.press(key)
            expect(page.locator(".act")).to_have_text(f"… {act}")
    expect(page.locator(".act")).to_have_text("✓ question")
    assert labels(server, "slow") == [(0, "promise"), (0, "question")]

    # Kafka has acknowledged it, and no worker has taken it.
    page.route("**/events", lambda route: route.fulfill(json={"accepted": 1}), times=1)
    with page.expect_response("**/events"):
        page.keyboard.press("6")
    settle(page)
    expect(page.locator(".act")).to_have_text("… denial")
    assert page.get_by_text("Corrected to denial").count() == 0
    server.publish([event("slow", "label", of=0, act="denial")])
    expect(page.get_by_text("Corrected to denial")).to_be_visible()

    page.route("**/events", lambda route: route.fulfill(status=503, json={"error": "Kafka does not answer"}))
    page.keyboard.press("1")
    expect(page.get_by_text("Not corrected: Kafka does not answer")).to_be_visible()
    expect(page.locator(".act")).to_have_text("✓ denial")
