"""A person's record across games, search, the audit log and the export."""

from urllib.parse import quote

import pytest
from support.desk import line, start
from support.server import PUBLISH_TOKEN


async def search(desk, query, more=""):
    return await desk.get(f"/search?q={quote(query)}{more}")


async def test_an_account_has_its_names_games_alerts_and_decisions(desk):
    await desk.say(
        start("g1", "1", "2", community="inn", accounts={"1": "u1"}, names={"1": "Zoë"}),
        line("g1", "1", "nasty", "insult"),
        start("g2", "ana", "bo", community="inn"),
        line("g2", "u1", "heckling from the side", "threat"),
        start("g3", "u1", "bo", community="pub"),
    )
    await desk.decide((await desk.alerts("kind=insult"))[0], "warned", note="once")
    account = await desk.get("/accounts/u1?community=inn")
    assert (sorted(account["names"]), account["offences"], account["game_count"]) == (["Zoë", "u1"], 2, 2)
    assert {it["game"]: it["spectator"] for it in account["games"]} == {"g1": False, "g2": True}
    assert [(it["kind"], it["state"]) for it in account["alerts"]] == [("threat", "open"), ("insult", "warned")]
    assert [it["note"] for it in account["decisions"]] == ["once"]
    assert (await desk.get("/accounts/u1?community=pub"))["alerts"] == []
    assert "inn, pub" in (await desk.call("GET", "/accounts/u1")).json["error"]
    assert (await desk.get("/accounts/ana"))["community"] == "inn"


async def test_seat_numbers_link_nothing(desk):
    await desk.say(line("g1", "7", "nasty", "insult"), line("g2", "7", "nasty", "insult"), line("g3", "201", "hi"))
    assert [alert["account"] for alert in await desk.alerts()] == [None, None]
    assert [(await desk.call("GET", f"/accounts/{it}")).status for it in (7, 201)] == [404, 200]


async def test_repeat_offenders_come_first_and_a_dismissed_alert_is_no_offence(desk):
    said = {"once": 1, "thrice": 3, "twice": 2, "never": 0}
    await desk.say(*(line(f"g{n}", name, "x", *["insult"] * (n < it)) for name, it in said.items() for n in range(3)))

    async def listed(query=""):
        return [(it["account"], it["offences"]) for it in (await desk.get(f"/accounts?{query}"))["accounts"]]

    assert await listed() == [("thrice", 3), ("twice", 2), ("once", 1)]
    await desk.decide((await desk.alerts("account=once"))[0], "dismissed")
    assert await listed() == [("thrice", 3), ("twice", 2)]
    assert await listed("q=e&limit=2&offset=1") == [("twice", 2), ("never", 0)]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Zoë", "zoe"),
        ("zoe", "ZOË"),
        ("Łukasz Øre", "lukasz ore"),
        ("xXStraßeXx", "strasse"),
        ("Ｋａｉ", "kai"),
        ("小明", "明"),
    ],
)
async def test_names_are_found_without_their_accents_or_case(desk, name, typed):
    await desk.say(start("g", "u1", "u2", names={"u1": name}))
    assert [it["names"] for it in (await search(desk, typed))["accounts"]] == [[name]]
    assert (await desk.get(f"/games?q={quote(typed)}"))["counts"]["all"] == 1


async def test_chat_is_searched_by_word_phrase_and_beginning(desk):
    texts = ["Meet me at the CAFÉ", "the cafe is shut, meet later", "我是预言家", "near or not", "cafeteria"]
    await desk.say(*(line("g", "ana", text) for text in texts), line("g", "ana", "cafe at night", channel="wolves"))
    expected = {
        "cafe meet": [1, 0],
        '"me at the café"': [0],
        "cafe*": [4, 1, 0],
        "预言": [2],
        "NEAR OR NOT": [3],
        'words: (cafe" ^-\0': [],
        "* ?": [],
    }
    for query, numbers in expected.items():
        assert [it["n"] for it in (await search(desk, query))["lines"]] == numbers, query


async def test_a_search_pages_and_keeps_to_its_game_or_community(desk):
    await desk.say(start("g1", "ana", community="inn"), *(line(f"g{n % 3}", "ana", "moon") for n in range(9)))
    first = await search(desk, "moon", "&limit=5")
    second = await search(desk, "moon", f"&limit=5&after={first['next']}")
    assert (len({(it["game"], it["n"]) for it in first["lines"] + second["lines"]}), second["next"]) == (9, None)
    for place, games in (("game=g2", {"g2"}), ("community=inn", {"g1"}), ("community=-", {"g0", "g2"})):
        assert {it["game"] for it in (await search(desk, "moon", f"&{place}"))["lines"]} == games


async def test_the_audit_log_says_who_decided_corrected_deleted_and_erased(desk):
    token = await desk.add_moderator("mia", admin=True)
    await desk.say(line("g1", "ana", "nasty", "insult"), line("g3", "cy", "hi"))
    await desk.call("POST", "/events", line("g2", "bo", "hi"), PUBLISH_TOKEN)
    await desk.decide((await desk.alerts())[0], "muted", token)
    labels = [{"game": "g2", "type": "label", "of": of, "act": "question"} for of in (0, 99)]
    assert (await desk.call("POST", "/events", labels, token)).json["accepted"] == 1
    await desk.call("DELETE", "/games/g2")
    await desk.call("DELETE", "/accounts/cy", token=token)
    first = await desk.get("/audit?limit=3")
    log = first["audit"] + (await desk.get(f"/audit?after={first['next']}"))["audit"]
    assert [(it["by"], it["action"], it.get("game")) for it in log] == [
        ("mia", "erasure", None),
        ("admin", "deletion", "g2"),
        ("mia", "correction", "g2"),
        ("mia", "decision", "g1"),
    ]
    assert (await desk.get("/audit?account=cy"))["audit"] == log[:1]
    assert (await desk.get("/audit?by=admin"))["audit"] == log[1:2]


async def test_the_export_is_a_file_with_a_games_lines_alerts_and_decisions(desk):
    game, long = 'a/"b"\n', "word " * 2000
    await desk.say(line(game, "ana", long, "spam"), line(game, "bo", "hush", channel="wolves"), line("other", "a", "b"))
    await desk.decide((await desk.alerts())[0], "warned", note="stop")
    reply = await desk.call("GET", f"/games/{quote(game, safe='')}/export")
    assert reply.headers["Content-Disposition"] == 'attachment; filename="evidence-a_b_.json"'
    assert [(it["name"], it["text"]) for it in reply.json["lines"]] == [("ana", long)]
    assert [it["state"] for it in reply.json["alerts"]] == ["warned"]
    assert [it["note"] for it in reply.json["decisions"]] == ["stop"]
    assert b"hush" not in reply.body
