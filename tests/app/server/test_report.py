"""The HTML report, opened from a file in real Chromium."""

import pytest
from playwright.sync_api import expect
from support.browser import launch, visit
from support.server import analysed
from support.simulated import as_bytes, werewolf_game

from tellstream.app.server.report import render_report
from tellstream.models import Analyzer
from tellstream.models.training.scoring import judge_game

pytestmark = pytest.mark.browser
MARKUP = "</script><!-- <script>alert(1)</script> <b id=injected> 狼"


@pytest.fixture(scope="module")
def browser():
    with launch() as browser:
        yield browser


def report(folder, games, title="Friday games"):
    analyzer = Analyzer()
    predictions = ([analyzer.process(event) for event in as_bytes(game)] for game in games)
    path = folder / "report.html"
    path.write_text("".join(render_report(predictions, lambda _: analyzer.model, title)), encoding="utf-8")
    return path


def test_it_shows_each_game_and_how_the_model_and_the_village_did(browser, tmp_path):
    games = [werewolf_game(name) for name in ("first", "second")]
    verdicts = [judge_game(analysed(game)) for game in games]
    hits, rounds = sum(it.village_hits for it in verdicts), sum(it.rounds for it in verdicts)
    path = report(tmp_path, games)
    assert "secret wolf talk" not in path.read_text(encoding="utf-8")
    with visit(browser, path.as_uri(), offline=True) as page:
        expect(page.locator("h1")).to_have_text("Friday games")
        expect(page.locator(".tile", has_text="Village")).to_contain_text(f"{hits} of {rounds} votes")
        page.get_by_role("link", name="second").click()
        expect(page.locator(".text")).to_have_text(
            [it["text"] for it in games[1] if "text" in it and "channel" not in it]
        )
        expect(page.locator(".act")).to_have_text([it["act"] for it in analysed(games[1]) if "act" in it])
        expect(page.locator(".chart .score")).to_have_count(8)
        expect(page.get_by_role("button", name="Delete")).to_have_count(0)
        page.locator(".player").first.click()
        expect(page.locator(".evidence")).to_contain_text("What moved it")


def test_one_game_opens_at_once_and_its_text_stays_text(browser, tmp_path):
    path = report(tmp_path, [[{"game": MARKUP, "player": MARKUP, "text": MARKUP}]], title=MARKUP)
    with visit(browser, path.as_uri()) as page:
        expect(page.locator(".text")).to_have_text(MARKUP)
        expect(page.locator("#injected")).to_have_count(0)


def test_a_report_of_nothing_says_so(browser, tmp_path):
    with visit(browser, report(tmp_path, []).as_uri()) as page:
        expect(page.get_by_text("No games")).to_be_visible()
