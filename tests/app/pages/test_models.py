"""The Models page, as a simulated community whose wolves give themselves away is learned."""

import pytest
from playwright.sync_api import expect
from support.browser import visit
from support.server import Server, eventually
from support.simulated import community_game

pytestmark = pytest.mark.browser
ODD_NAME = "<img src=x onerror=alert(1)>"


def test_the_page_follows_a_community_from_stranger_to_learned(browser, tmp_path):
    def play(numbers):
        server.publish([event for number in numbers for event in community_game(f"g{number}")])

    with Server(tmp_path) as server, visit(browser, f"{server.url}/#/models") as page:
        main = page.locator("main")
        expect(main).to_contain_text("still a stranger’s guess")
        expect(main).to_contain_text("No finished game has reached the learner yet")

        untold = community_game(ODD_NAME)
        del untold[-1]["teams"]
        server.publish(untold)
        play(range(3))
        eventually(lambda: any(it["lessons"] == 3 for it in server.get("/models").json["standings"]), 500)
        expect(main).to_contain_text("has counted 3 finished games. It fits a new model after 7 more games")
        expect(main).to_contain_text("these figures are mostly luck")
        expect(page.locator("tr", has_text="It ended without teams").get_by_role("link")).to_have_text(ODD_NAME)

        play(range(3, 20))
        eventually(lambda: any(it["learned_from"] for it in server.get("/models").json["standings"]), 500)
        play(range(20, 40))
        expect(main).to_contain_text("more often than the village’s, and more often than a guess")
        expect(main).to_contain_text("of your games.")
        expect(main).not_to_contain_text("stranger")
