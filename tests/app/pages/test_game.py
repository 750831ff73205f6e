"""A game's page: its panels, and going back in time."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.pages import event, held, say, settle, shown_scores, until
from support.server import RUDE, analysed
from support.simulated import werewolf_game

from tellstream.app.demo import GAMES

pytestmark = pytest.mark.browser


def ranked(suspicion):
    return [
        (player, f"{int(score * 100 + 0.5)}%") for player, score in sorted(suspicion.items(), key=lambda it: -it[1])
    ]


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
    expect(page.locator(".line")).to_have_count(14)
    page.locator(".chat").focus()
    until(page, lambda: page.keyboard.press("Tab") or page.locator("[type=range]:focus").count())
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".position")).to_contain_text("event 13 of 14")
    until(page, lambda: page.keyboard.press("Tab") or page.locator(".player:focus").count())
    page.keyboard.press("Enter")
    expect(page.locator(".player").first).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator(".evidence")).to_be_hidden()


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


def test_every_action_can_be_reached(server, open_page):
    deeds = [event("busy", "action", player="ana", action="EAT", object=f"dish {number}") for number in range(230)]
    server.publish([event("busy", "game_start", kind="restaurant"), *deeds])
    page = open_page("games/busy")
    page.get_by_role("button", name="Show earlier").click()
    expect(page.locator(".reason")).to_have_count(230)


def substituted(game):
    return [
        event(game, "game_start", players=["1", "2", "3"], names={"1": "Ana", "2": "Bo", "3": "Cy"}, wolves=1),
        say(game, RUDE, "1"),
        event(game, "vote", player="2", target="1"),
        event(game, "alias", player="1", name="Dee", substitute=True),
        say(game, "hello, i am new here and i think cy is a wolf", "1"),
    ]


def test_each_line_and_alert_has_the_name_in_use_when_it_was_written(server, open_page):
    server.publish(substituted("names"))
    page = open_page("games/names")
    expect(page.locator(".speaker")).to_have_text(["Ana", "Dee"])
    expect(page.locator(".happening p").nth(1)).to_have_text("Bo votes for Ana")
    expect(page.locator(".happening p").nth(2)).to_have_text("Dee takes the seat of Ana")
    expect(page.locator(".alerts .alert b").first).to_have_text("Ana")
    expect(page.locator(".tally")).to_contain_text("Dee 1: Bo")
    page.locator(".player", has_text="Dee").click()
    expect(page.locator(".speaker")).to_have_text(["Ana", "Dee"])
    expect(page.locator(".evidence .reason", has_text="shut up")).to_contain_text("Ana")
    page.get_by_role("slider").fill("2")
    expect(page.locator(".evidence")).to_contain_text("Why Ana?")
    expect(page.locator("main")).not_to_contain_text("Dee")


def test_an_earlier_moment_shows_nothing_that_came_later(server, open_page):
    game = "past"
    server.publish(
        [
            *(say(game, "good morning", player, seq=seq) for seq, player in enumerate(["ana", "bo", "cy"])),
            event(game, "phase", phase="night"),
            say(game, RUDE, "latecomer"),
            event(game, "delete", of_seq=0),
            event(game, "elimination", player="bo", cause="night", team="village"),
            event(game, "game_end"),
        ]
    )
    page = open_page(f"games/{game}")
    later = page.locator(".alert, .chart .death, .chart .night, .player.out, .withdrawn")
    expect(page.locator(".divider")).to_contain_text("Night 1")
    expect(page.locator(".alert").first).to_be_visible()
    where = page.get_by_role("slider").bounding_box()
    page.get_by_role("slider").fill("2")
    expect(later).to_have_count(0)
    expect(page.locator(".chart .score")).to_have_count(3)
    for word in ("latecomer", "Ended", "4 players"):
        expect(page.locator("main")).not_to_contain_text(word)
    assert page.get_by_role("slider").bounding_box() == where
    cursor, lines = (page.locator(part).bounding_box() for part in (".chart .cursor", ".plot .lines"))
    assert lines["x"] + lines["width"] == pytest.approx(cursor["x"], abs=3)

    server.publish([event("room", "game_start", kind="chat"), say("room", "hi"), say("room", "hello", "latecomer")])
    page.goto(f"{server.url}/#/games/room")
    expect(page.locator(".person")).to_have_count(2)
    page.get_by_role("slider").fill("1")
    expect(page.locator(".person b")).to_have_text(["ana"])


def test_why_shows_no_other_moment_while_it_loads_and_recovers_from_an_error(server, open_page):
    server.publish(werewolf_game("why")[:22])
    page = open_page("games/why")
    page.locator(".player").first.click()
    expect(page.locator(".evidence")).to_contain_text("at event 22")
    with held(page, "**/explanation?*"):
        page.get_by_role("slider").fill("9")
        expect(page.locator(".evidence")).to_contain_text("Working it out")
        expect(page.locator(".evidence .reason")).to_have_count(0)
    expect(page.locator(".evidence")).to_contain_text("at event 10")
    page.route("**/explanation?*", lambda route: route.abort(), times=1)
    page.get_by_role("slider").fill("5")
    expect(page.locator(".evidence")).to_contain_text("cannot be reached")
    until(page, lambda: "at event 6" in page.locator(".evidence").inner_text())


def test_after_a_village_win_why_ends_where_the_ranking_does(server, open_page):
    server.post((GAMES / "millbrook.jsonl").read_bytes())
    page = open_page("games/millbrook")
    survivor = page.locator(".player:not(.out)").first
    survivor.click()
    score = survivor.locator(".share").inner_text()
    assert score != "0%"
    expect(page.locator(".evidence .note")).to_contain_text(f"to {score} at")


def crowded(game):
    players = [f"player number {number}" for number in range(13)]
    votes = [event(game, "vote", player=it, target=players[(seat + 1) % 3]) for seat, it in enumerate(players)]
    return [event(game, "game_start", players=players, wolves=3), say(game, RUDE, players[0]), *votes]


def test_thirteen_players_keep_their_labels_votes_and_own_colours_on_a_laptop(server, open_page):
    server.publish(crowded("crowd"))
    page = open_page("games/crowd", width=1280, height=800)
    expect(page.locator(".matrix tbody tr")).to_have_count(13)
    expect(page.locator(".alert").first).to_be_visible()
    page.locator(".matrix td").last.scroll_into_view_if_needed()
    settle(page)
    uncovered = """(node) => {
      const box = node.getBoundingClientRect();
      return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }"""
    for part in (".matrix thead th", ".matrix tbody th", ".matrix td", ".tally li"):
        assert page.locator(part).last.evaluate(uncovered), part
    colours = page.locator(".player .avatar").evaluate_all("(all) => all.map((it) => getComputedStyle(it).color)")
    assert len(set(colours)) == 13


def test_on_a_phone_why_opens_on_the_screen(server, open_page):
    server.publish(crowded("pocket"))
    page = open_page("games/pocket", width=360, height=740)
    page.locator(".player").first.click()
    expect(page.locator(".evidence .note", has_text="What moved it")).to_be_in_viewport()


def test_a_game_whose_model_has_learned_nothing_here_says_so(server, open_page):
    server.publish([say("guess", "hi"), event("menu", "game_start", kind="restaurant")])
    page = open_page("games/guess")
    expect(page.get_by_text("a stranger’s guess")).to_be_visible()
    page.goto(f"{server.url}/#/games/menu")
    expect(page.get_by_text("Personalities")).to_be_visible()
    expect(page.get_by_text("a stranger’s guess")).to_have_count(0)


def test_the_claims_board_catches_a_liar_when_it_happens_and_ends_in_a_recap(server, open_page):
    game = "liar"
    roles = {"ana": "werewolf", "bo": "villager", "cy": "seer", "dee": "villager", "eli": "villager"}
    server.publish(
        [
            event(game, "game_start", players=list(roles), setup={"seer": 1, "werewolf": 1, "villager": 3}),
            say(game, "i am the seer. i checked bo and he is a wolf"),
            say(game, "i am just a villager", "dee"),
            event(game, "elimination", player="bo", cause="vote", role="villager"),
            event(game, "game_end", roles=roles),
        ]
    )
    page = open_page(f"games/{game}")
    expect(page.locator(".claimant .proof")).to_contain_text(["claims seer", "found bo wolf", "claims villager"])
    expect(page.locator(".claimant .chip")).to_have_text(["✕ false", "✕ false", "✓ true"])
    expect(page.locator(".conflict .proof")).to_contain_text(["i checked bo", "bo was shown as villager"])
    page.locator(".conflict .proof").first.click()
    expect(page.locator(".line.marked")).to_contain_text("i am the seer")
    page.get_by_role("slider").fill("2")
    page.get_by_role("button", name="Claims", exact=True).click()
    expect(page.locator(".claimant")).to_have_count(2)
    expect(page.locator(".conflict, .claimant .chip")).to_have_count(0)
