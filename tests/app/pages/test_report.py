"""The HTML report, opened from a file in real Chromium."""

import json

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from support.browser import visit
from support.pages import THREAT, event, numbered, say, settle
from support.server import RUDE, analysed
from support.simulated import as_bytes, werewolf_game

from tellstream.app.cli import main
from tellstream.app.demo import GAMES
from tellstream.app.server.report import render_report
from tellstream.models import Analyzer
from tellstream.models.training.provenance import fingerprint, having_seen
from tellstream.models.training.scoring import judge_game
from tellstream.streams.archives.tally import Tally

pytestmark = pytest.mark.browser
MARKUP = "</script><!-- <script>alert(1)</script> <b id=injected> 狼"


def report(folder, games, title="Friday games", model=None):
    analyzer = Analyzer(model)
    predictions = ([analyzer.process(event) for event in as_bytes(game)] for game in games)
    path = folder / "report.html"
    path.write_text("".join(render_report(predictions, lambda _: analyzer.model, title, Tally())), encoding="utf-8")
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


def test_lines_keep_their_writers_names_and_every_name_and_word_is_found(browser, tmp_path):
    start = event("g", "game_start", players=["1", "2"], names={"1": "Zoë", "2": "Bo"})
    swap = event("g", "alias", player="1", name="Dee", substitute=True)
    game = [start, say("g", RUDE, "1"), swap, *numbered("g", 0, 1500), say("g", "a needle", "1")]
    with visit(browser, report(tmp_path, [game, [say("other", "hi")]]).as_uri()) as page:
        page.get_by_role("searchbox").fill("zoe")
        expect(page.locator(".games li")).to_have_count(1)
        expect(page.locator(".alert b")).to_have_text("Zoë")
        page.get_by_role("link", name="g", exact=True).click()
        expect(page.locator(".speaker").first).to_have_text("Zoë")
        page.get_by_label("Search this chat").fill("NEEDLE")
        expect(page.locator(".line.marked")).to_be_in_viewport()
        expect(page.locator(".line.marked .speaker")).to_have_text("Dee")


def test_why_holds_only_what_is_past(browser, tmp_path):
    with visit(browser, report(tmp_path, [werewolf_game("g")]).as_uri()) as page:
        page.get_by_role("slider").fill("12")
        settle(page)
        page.locator(".player").first.click()
        score = page.locator(".player .share").first.inner_text()
        expect(page.locator(".evidence .note")).to_contain_text(f"to {score} at event 13")
        expect(page.locator(".evidence")).not_to_contain_text("voted")


def test_a_flagged_private_line_stays_out(tmp_path):
    game = [event("g", "game_start", moderated=["dm"]), say("g", "hi"), say("g", THREAT, "bo", channel="dm")]
    assert analysed(game)[-1]["text"] == THREAT
    assert "where you live" not in report(tmp_path, [game]).read_text(encoding="utf-8")


def test_it_says_which_games_were_trained_on_and_that_input_was_rejected(browser, tmp_path):
    seen, unseen = werewolf_game("seen"), werewolf_game("unseen")
    talk = fingerprint(it["text"] for it in seen if "text" in it and "channel" not in it)
    having_seen(Analyzer().model, {talk}).save(tmp_path / "model")
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([*as_bytes(seen + unseen), b"{broken"]))
    options = ["--model", tmp_path / "model", "--report", tmp_path / "out.html"]
    assert CliRunner().invoke(main, list(map(str, ["replay", tmp_path / "in.jsonl", *options]))).exit_code == 1
    verdict = judge_game(analysed(unseen))
    with visit(browser, (tmp_path / "out.html").as_uri()) as page:
        expect(page.locator(".notice")).to_contain_text(["trained on 1 of these games", "1 line rejected"])
        expect(page.locator(".tile", has_text="Village")).to_contain_text(f"of {verdict.rounds} votes")
        page.get_by_role("link", name="seen", exact=True).click()
        expect(page.locator(".notice")).to_contain_text(["trained on this game", "1 line rejected"])


def test_it_has_the_recap_of_claims(browser, tmp_path):
    game = list(map(json.loads, (GAMES / "ashgrove.jsonl").read_bytes().splitlines()))
    with visit(browser, report(tmp_path, [game]).as_uri()) as page:
        expect(page.locator(".conflict").first).to_contain_text("have told the truth")
        expect(page.locator(".claimant", has_text="✕ false").first).to_contain_text("claims seer")
        expect(page.get_by_text("a stranger’s guess")).to_be_visible()
