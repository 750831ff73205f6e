"""The dashboard, in real Chromium."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.browser import launch, visit
from support.server import MODERATE_TOKEN, PUBLISH_TOKEN, RUDE, TOKENS, Server, analysed, eventually, kafka_server
from support.simulated import werewolf_game

from tellstream.app.demo import GAMES

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory, browser):
    with Server(tmp_path_factory.mktemp("dashboard"), "--no-learn") as server:
        yield server


@pytest.fixture
def open_page(browser, server):
    with ExitStack() as pages:
        yield lambda place, **options: pages.enter_context(visit(browser, f"{server.url}/#/{place}", **options))


def say(game, text, player="ana"):
    return {"game": game, "player": player, "text": text}


def numbered(game, start, stop):
    return [say(game, f"line {number}", f"p{number % 9}") for number in range(start, stop)]


def shown_scores(page):
    rows = page.locator(".player:not(.out)").all()
    return [(row.locator("b").inner_text(), row.locator(".share").inner_text()) for row in rows]


def ranked(suspicion):
    return [
        (player, f"{int(score * 100 + 0.5)}%") for player, score in sorted(suspicion.items(), key=lambda it: -it[1])
    ]


def test_a_rude_line_leads_the_list_links_to_itself_and_is_dismissed_for_everyone(server, open_page):
    server.publish([*numbered("heated", 0, 300), say("heated", RUDE), *numbered("heated", 300, 600)])
    server.publish([say(f"quiet-{index}", "hi") for index in range(20)])
    page, colleague = open_page(""), open_page("")
    expect(page.locator(".games li").first).to_contain_text(RUDE)
    expect(colleague.locator(".games li").first).to_contain_text(RUDE)
    page.keyboard.press("/")
    page.keyboard.type("HEAT")
    expect(page.locator(".games li")).to_have_count(1)
    page.locator(".alert").click()
    expect(page.locator(".line.marked")).to_contain_text(RUDE)
    expect(page.locator(".line.marked")).to_be_in_viewport()
    page.get_by_role("button", name="Dismiss").click()
    expect(colleague.locator(".games li", has_text="heated")).to_contain_text("Dismissed")


def test_a_game_from_its_first_line_to_the_truth(server, open_page):
    events = werewolf_game("whole")
    predictions = analysed(events)
    page = open_page("games/whole")
    expect(page.get_by_text("No such game")).to_be_visible()
    server.publish(events[:22])
    expect(page.locator(".line")).to_have_count(22)
    assert shown_scores(page) == ranked(predictions[21]["suspicion"])
    expect(page.locator(".chart .score")).to_have_count(8)
    expect(page.locator(".matrix td[title*='1 vote']")).to_have_count(8)

    server.publish(events[22:])
    expect(page.get_by_text("Scores and the truth")).to_be_visible()
    wolves = {row.inner_text() for row in page.locator(".player:has-text('◆ Wolf') b").all()}
    assert wolves == {player for player, team in events[-1]["teams"].items() if team == "wolf"}
    expect(page.locator(".tile", has_text="Village")).to_be_visible()
    expect(page.locator(".chart .death")).to_have_count(sum(it.get("type") == "elimination" for it in events))

    page.get_by_role("slider").fill("9")
    expect(page.locator(".line")).to_have_count(10)
    assert shown_scores(page) == ranked(predictions[9]["suspicion"])
    expect(page.locator(".players")).not_to_contain_text("Wolf")


def test_a_player_has_their_lines_and_their_evidence(server, open_page):
    events = werewolf_game("evidence")[:22]
    player = events[2]["player"]
    server.publish(events)
    page = open_page("games/evidence")
    page.locator(".player", has=page.get_by_text(player, exact=True)).click()
    expect(page.locator(".text")).to_have_text([it["text"] for it in events if "text" in it and it["player"] == player])
    first = server.get(f"/games/evidence/explanation?player={player}").json["evidence"][0]
    expect(page.locator(".evidence .reason").first).to_contain_text(f"{abs(first['change']) * 100:.1f}")
    page.locator(".evidence .reason").first.click()
    expect(page.locator(".line.marked")).to_have_attribute("data-n", str(first["n"]))


def test_the_keyboard_reaches_the_slider_and_the_players(server, open_page):
    server.publish(werewolf_game("keys")[:14])
    page = open_page("games/keys")
    page.locator(".chat").press("Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".position")).to_contain_text("event 13 of 14")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".player").first).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator(".evidence")).to_be_hidden()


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


def test_it_catches_up_after_a_crash_without_gaps_or_repeats(server, open_page):
    server.publish(numbered("outage", 0, 5))
    page = open_page("games/outage")
    expect(page.locator(".text")).to_have_count(5)
    server.kill()
    expect(page.locator(".connection")).to_contain_text("Reconnecting")
    page.context.set_offline(True)
    server.start().publish(numbered("outage", 5, 12))
    page.context.set_offline(False)
    expect(page.locator(".text")).to_have_text([f"line {number}" for number in range(12)])
    expect(page.locator(".connection")).to_contain_text("Connected")


def test_a_long_game_keeps_few_lines_in_the_page_and_all_within_reach(server, open_page):
    server.publish(numbered("long", 0, 5000))
    page = open_page("games/long")
    expect(page.get_by_text("line 4999")).to_be_in_viewport()
    assert page.locator(".line").count() <= 200
    page.locator(".chat").hover()
    eventually(lambda: page.mouse.wheel(0, -3000) or page.get_by_text("line 4850").count())
    server.publish(numbered("long", 5000, 5001))
    expect(page.get_by_text("5,001 lines")).to_be_visible()
    expect(page.get_by_text("line 5000")).to_have_count(0)
    page.locator(".chat").press("Home")
    expect(page.get_by_text("line 0", exact=True)).to_be_in_viewport()
    page.get_by_role("button", name="↓ Latest").click()
    expect(page.get_by_text("line 5000")).to_be_in_viewport()


@pytest.mark.parametrize("game", ["<img src=x onerror=alert(1)>/?#%", ".."])
def test_chat_and_names_stay_text(server, open_page, game):
    markup = "<script>alert(1)</script><b id=injected>"
    players = [markup, "__proto__", "constructor"]
    server.post([{"game": game, "type": "game_start", "players": players, "names": {}}, say(game, markup, markup)])
    page = open_page(f"games/{quote(game, safe='')}")
    expect(page.locator(".text")).to_have_text(markup)
    expect(page.locator("h1").last).to_have_text(game)
    assert {name for name, _ in shown_scores(page)} == set(players)
    expect(page.locator("#injected, img")).to_have_count(0)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("The game was deleted")).to_be_visible()
    assert game not in [it["game"] for it in server.get("/games").json["games"]]


def test_a_restaurant_game_shows_personalities_and_actions(server, open_page):
    server.post((GAMES / "diner.jsonl").read_bytes())
    page = open_page("games/diner")
    rude = server.history("diner")[-1]["personality"]["rex"]["rude"]
    expect(page.locator(".person", has_text="Rex").locator(".trait", has_text="Rude")).to_contain_text(f"{rude:.0%}")
    expect(page.locator(".reason", has_text="flowers").first).to_contain_text("EAT")


def test_the_models_page_shows_versions_and_reasons_but_no_content(server, open_page):
    server.post({"game": "refused", "player": ["a secret"], "text": "a secret"})
    page = open_page("models")
    expect(page.locator("tr", has_text="Serving").first).to_contain_text(server.get("/models").json["serving"])
    expect(page.get_by_text("$.player")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("secret")


def test_every_page_fits_a_phone_in_both_themes(server, open_page):
    server.post((GAMES / "millbrook.jsonl").read_bytes())
    page = open_page("", width=360, height=740, color_scheme="dark")
    for place, landmark in (("", ".games li"), ("games/millbrook", ".matrix"), ("models", "table")):
        page.goto(f"{server.url}/#/{place}")
        expect(page.locator(landmark).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", dark)


def test_with_tokens_a_moderator_signs_in(browser, tmp_path):
    with Server(tmp_path, "--no-learn", env=TOKENS) as server, visit(browser, f"{server.url}/#/games/g") as page:
        server.post(say("g", "for moderators only"), token=PUBLISH_TOKEN)
        for token, result in ((PUBLISH_TOKEN, "not the moderator token"), (MODERATE_TOKEN, "for moderators only")):
            page.get_by_label("Moderator token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(result)).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Moderator token")).to_be_visible()
        expect(page.get_by_text("for moderators only")).to_have_count(0)
