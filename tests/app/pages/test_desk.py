"""The queue of alerts, accounts, search, the audit log, export and erasure."""

import json

import pytest
from playwright.sync_api import expect
from support.pages import THREAT, event, held, say, until
from support.server import RUDE

pytestmark = pytest.mark.browser


def insults(game, count, **start):
    """Each has its own writer and comes after a harmless line."""
    lines = ([say(game, f"before {n}", "bo"), say(game, RUDE, f"{game}-troll-{n}")] for n in range(count))
    return [event(game, "game_start", kind="chat", **start), *(it for pair in lines for it in pair)]


def states(server, game):
    return [it["state"] for it in server.get(f"/alerts?game={game}&state=all&kind=insult").json["alerts"]]


def places(page):
    return page.locator(".queue li").evaluate_all("(all) => all.map((it) => [it.key, it.getBoundingClientRect().y])")


def test_danger_comes_first_with_the_lines_around_it_and_the_filters_narrow_it(server, open_page):
    start, *rest = insults("rank", 2, community="north")
    server.publish([start, say("rank", "a quiet word", "bo"), say("rank", THREAT, "cy"), *rest])
    page = open_page("alerts?game=rank")
    expect(page.locator(".queue .kind").first).to_contain_text("Threat")
    expect(page.locator(".context .flagged")).to_contain_text(THREAT)
    expect(page.locator(".context")).to_contain_text("a quiet word")
    spans = server.get("/alerts?game=rank").json["alerts"][0]["spans"]
    assert spans
    expect(page.locator(".context mark")).to_have_text([THREAT[start:end] for start, end in spans])
    page.get_by_label("Account id").fill("rank-troll-1")
    page.get_by_label("Kind").select_option("insult")
    page.reload()
    expect(page.locator(".queue .said b")).to_have_text(["rank-troll-1"])
    page.get_by_label("Community id").fill("south")
    expect(page.get_by_text("No alerts")).to_be_visible()


def test_suspicion_has_its_own_tab(server, open_page):
    start = event(
        "tabs", "game_start", players=["ana", "bo", "cy", "dee", "eli"], setup={"seer": 1, "werewolf": 1, "villager": 3}
    )
    server.publish([start, say("tabs", "i am the seer. i checked bo and he is a wolf"), say("tabs", RUDE, "cy")])
    page = open_page("alerts?game=tabs")
    expect(page.locator(".queue li").first).to_contain_text(RUDE)
    expect(page.locator(".queue")).not_to_contain_text("rose from")
    page.get_by_role("button", name="Suspicion").click()
    expect(page.locator(".queue .said")).to_contain_text(["bo rose from 20%"])
    expect(page.locator(".decisions button")).to_have_text(["Dismissd", "Undou"])


def test_the_whole_job_is_done_by_keyboard(server, open_page):
    server.publish(insults("keys", 4))
    page = open_page("alerts?game=keys&kind=insult")
    expect(page.locator(".queue li")).to_have_count(4)
    before = places(page)
    page.keyboard.press("n")
    page.keyboard.type("did warn them")
    for key in ("Escape", "b", "h", "j", "m", "u", "k", "w"):
        page.keyboard.press(key)
        expect(page.get_by_text("Saving…")).to_have_count(0)
    expect(page.locator(".queue .state")).to_have_text(["Banned", "Not harmful", "Warned", "Dismiss"])
    assert places(page) == before
    alerts = server.get("/alerts?game=keys&state=all&kind=insult").json["alerts"]
    assert [it["decision"].get("note") for it in alerts] == ["did warn them", None, None, None]
    assert [it["state"] for it in alerts] == ["banned", "dismissed", "warned", "open"]
    assert [(it["of"], it["flags"]) for it in server.history("keys") if it["type"] == "label"] == [(6, [])]
    page.keyboard.press("Enter")
    expect(page.locator(".line.marked")).to_contain_text("keys-troll-0")
    expect(page.locator("[data-n='6']")).to_contain_text("not harmful")
    page.go_back()
    expect(page.locator(".queue [aria-current]")).to_contain_text("keys-troll-0")
    page.keyboard.press("a")
    expect(page.locator("h1")).to_have_text("keys-troll-0")


def test_a_double_click_or_a_held_key_decides_one_alert(server, open_page):
    server.publish(insults("twice", 5))
    page = open_page("alerts?game=twice&kind=insult")
    page.locator(".queue .state button").first.dblclick(delay=50)
    page.locator(".pick").nth(1).click()
    page.locator(".decisions button").first.dblclick(delay=50)
    page.locator(".pick").nth(2).click()
    for _ in range(3):
        page.keyboard.down("d")
    expect(page.locator(".queue .state")).to_have_text(["Dismissed"] * 3 + ["Dismiss"] * 2)
    assert states(server, "twice") == ["dismissed"] * 3 + ["open"] * 2


def test_rows_stay_under_the_pointer_and_a_decision_covers_only_those_shown(server, open_page):
    server.publish(insults("still", 12))
    page, colleague = (open_page("alerts?game=still&kind=insult") for _ in range(2))
    page.locator(".pick").nth(3).hover()
    before = places(page)
    assert len(before) == 12
    colleague.locator(".pick").first.click()
    colleague.keyboard.press("w")
    server.publish([say("still", RUDE, "newcomer")])
    expect(page.get_by_role("button", name="Show 1 new")).to_be_visible()
    expect(page.locator(".queue .state").first).to_have_text("Warned")
    assert places(page) == before
    page.get_by_role("button", name="Dismiss all 11 listed").click()
    until(page, lambda: states(server, "still") == ["open", "warned", *["dismissed"] * 11])
    page.keyboard.press("u")
    until(page, lambda: states(server, "still") == ["open", "warned", *["open"] * 11])
    page.keyboard.press("r")
    expect(page.locator(".queue li").first).to_contain_text("newcomer")


def test_a_decision_that_fails_says_so_and_keeps_its_note(server, open_page):
    server.publish(insults("fails", 1))
    page = open_page("alerts?game=fails&kind=insult")
    page.get_by_label("Note").fill("second time today")
    with held(page, "**/decisions") as waiting:
        page.get_by_role("button", name="Mute").click()
        expect(page.locator(".queue .state")).to_have_text("Saving…")
        until(page, lambda: waiting)
        waiting.pop().fulfill(status=503, json={"error": "Kafka does not answer"})
    expect(page.get_by_text("Not muted: Kafka does not answer")).to_be_visible()
    expect(page.locator(".queue .state")).to_have_text("Dismiss")
    expect(page.get_by_label("Note")).to_have_value("second time today")


def test_a_long_queue_comes_a_page_at_a_time(server, open_page):
    server.publish(insults("pages", 130))
    page = open_page("alerts?game=pages&kind=insult")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".queue li")).to_have_count(130)


def test_a_repeat_offender_is_listed_found_judged_exported_and_erased(server, open_page):
    for game, name in (("monday", "Zoë"), ("tuesday", "Vex"), ("friday", "Vex")):
        start = event(game, "game_start", players=["1", "2"], names={"1": name}, accounts={"1": "u/7"}, community="c")
        server.publish([start, say(game, "pass the marmalade", "2"), say(game, f"{RUDE}, crème fool", "1")])
    page = open_page("accounts")
    expect(page.locator("tbody tr").first).to_contain_text("u/7")
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("zoe")
    expect(page.locator("tbody mark")).to_have_text("Zoë")
    page.get_by_role("searchbox").fill("creme")
    expect(page.locator(".found b")).to_have_text(["Vex", "Vex", "Zoë"])
    page.locator(".found b").first.click()
    expect(page.locator(".account-head")).to_contain_text("3 games")
    expect(page.locator(".account-head .note b")).to_have_count(2)
    page.get_by_label("Note").fill("third strike")
    page.get_by_role("button", name="Ban", exact=False).last.click()
    expect(page.locator("tr", has_text="third strike")).to_contain_text("Banned")
    account = page.url

    page.get_by_role("link", name="In the audit log").click()
    page.locator("tr", has_text="third strike").get_by_role("link", name="friday").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert [it["note"] for it in json.loads(download.value.path().read_text())["decisions"]] == ["third strike"]

    other = page.context.new_page()
    other.goto(account)
    other.on("dialog", lambda dialog: dialog.accept("u/7"))
    other.get_by_role("button", name="Erase").click()
    expect(other.get_by_text("The account was erased")).to_be_visible()
    expect(page.locator(".text").last).to_have_text("Erased")
    expect(page.locator("main")).not_to_contain_text("Vex")
    expect(page.get_by_text("pass the marmalade")).to_be_visible()
    page.get_by_role("link", name="Audit").click()
    page.get_by_label("Account id").fill("")
    expect(page.locator("tbody tr").first).to_contain_text("Erased an account")
