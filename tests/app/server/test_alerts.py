"""The queue of alerts, and decisions on them."""

import random

import pytest
from support.desk import end, line, start
from support.server import PUBLISH_TOKEN, RUDE

from tellstream.schemas.moderation import ALERT_KINDS, HARM_KINDS


def scored(n, **scores):
    return line("g", "ana", f"line {n}", suspicion=scores)


def kinds(alerts):
    return [(alert["n"], alert["kind"]) for alert in alerts]


async def test_every_flag_is_an_alert_with_its_words_and_the_lines_around_it(desk):
    chat = [line("g", "bo", f"calm {index}") for index in range(6)]
    await desk.say(
        start("g", "ana", "bo", community="inn", names={"ana": "Ana"}, accounts={"ana": "u1"}),
        *chat[:3],
        {"game": "g", "type": "vote", "player": "bo", "target": "ana"},
        line("g", "ana", "nasty words", "insult", "threat"),
        *chat[3:],
    )
    threat, insult = await desk.alerts()
    assert kinds([threat, insult]) == [(5, "threat"), (5, "insult")]
    shown = ("game", "community", "account", "name", "text", "state", "offences")
    assert [threat[name] for name in shown] == ["g", "inn", "u1", "Ana", "nasty words", "open", 2]
    assert [it["text"] for it in threat["context"]] == ["calm 1", "calm 2", "nasty words", "calm 3", "calm 4"]


async def test_the_offending_words_are_marked(desk):
    text = "i voted for bo on day two, you stupid moron"
    await desk.call("POST", "/events", {"game": "g", "player": "ana", "text": text}, PUBLISH_TOKEN)
    (alert,) = await desk.alerts("kind=insult")
    marked = " ".join(text[start:stop] for start, stop in alert["spans"])
    assert ("moron" in marked, "voted" in marked) == (True, False)


async def test_danger_comes_before_insults_and_those_before_suspicion(desk):
    await desk.say(line("g", "bo", "a", "self_harm"), line("g", "bo", "b", "insult"), line("g", "bo", "c", "threat"))
    await desk.say(line("g", "bo", "d", "insult"), scored(4, ana=0.1, bo=0.9), scored(5, ana=0.9, bo=0.1))
    expected = [(0, "self_harm"), (2, "threat"), (3, "insult"), (1, "insult"), (5, "suspicion")]
    assert kinds(await desk.alerts()) == expected
    assert kinds(await desk.alerts("kind=harm")) == expected[:-1]
    assert kinds(await desk.alerts("kind=Suspicion,threat&state=&community=&account=&game=")) == expected[1::3]


@pytest.mark.parametrize("seed", range(3))
async def test_any_filter_pages_through_exactly_its_alerts(desk, seed):
    rng, games = random.Random(seed), {"g0": "inn", "g1": "inn", "g2": "pub", "g3": None}
    await desk.say(*(start(game, "ana", "bo", community=community) for game, community in games.items()))
    for _ in range(4):
        talk = [(rng.choice([*games]), rng.choice(["ana", "bo"]), "x", *rng.sample(HARM_KINDS, 2)) for _ in range(15)]
        await desk.say(*(line(*said) for said in talk))
    for alert in rng.sample(await desk.alerts("limit=1000"), 30):
        await desk.decide(alert, rng.choice(["dismissed", "banned"]))
    everything = await desk.alerts("state=all&limit=1000")
    assert len(everything) == 120
    assert everything == sorted(everything, key=lambda it: (ALERT_KINDS.index(it["kind"]), -it["at"]))
    options = {"state": ["open", "banned"], "community": ["inn", "-"], "account": ["ana"], "game": ["g1"]}
    for _ in range(12):
        wanted = {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.4}
        expected = [it for it in everything if all((it[name] or "-") == value for name, value in wanted.items())]
        query = "&".join(f"{name}={value}" for name, value in ({"state": "all"} | wanted).items())
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = await desk.get(f"/alerts?{query}&limit=17&after={page['next']}")
            found += page["alerts"]
        assert found == expected
        assert page["counts"] == {kind: sum(it["kind"] == kind for it in expected) for kind in ALERT_KINDS}


async def test_a_decision_covers_one_alert_takes_a_note_and_can_be_undone(either_desk):
    desk = either_desk
    await desk.say(*(line("g", "ana", f"nasty {index}", "insult") for index in range(30)))
    first, *rest = await desk.alerts()
    for _ in range(2):
        banned = await desk.decide(first, "banned", note="third time")
    assert (banned["state"], banned["decision"]["by"], banned["decision"]["note"]) == ("banned", "admin", "third time")
    assert [it["id"] for it in await desk.alerts()] == [it["id"] for it in rest]
    assert (await desk.get("/games/g"))["open_alerts"] == 29
    assert (await desk.decide(first, "reopened"))["state"] == "open"
    assert len(await desk.alerts()) == 30
    assert [it["decision"] for it in (await desk.get("/audit"))["audit"]] == ["reopened", "banned"]


async def test_several_are_decided_together_or_not_at_all(desk):
    await desk.say(*(line("g", "ana", f"nasty {index}", "insult") for index in range(3)))
    ids = [alert["id"] for alert in await desk.alerts()]
    assert (await desk.call("POST", "/decisions", {"alerts": [*ids, "nonesuch"], "decision": "muted"})).status == 404
    assert len(await desk.alerts()) == 3
    await desk.call("POST", "/decisions", {"alerts": ids[1:], "decision": "muted"})
    assert [alert["id"] for alert in await desk.alerts()] == ids[:1]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"decision": "hanged"}, "dismissed, warned"),
        ({"note": "x"}, "decision"),
        ({"decision": "muted", "note": "x" * 3000}, "note"),
        ({"decision": "banned", "harmless": True}, "harmless"),
    ],
)
async def test_a_bad_decision_is_refused_with_the_cause(desk, body, named):
    await desk.say(line("g", "ana", "nasty", "insult"))
    (alert,) = await desk.alerts()
    reply = await desk.call("POST", f"/alerts/{alert['id']}/decision", body)
    assert (reply.status, named in reply.json["error"]) == (400, True)


async def test_not_harmful_teaches_the_model_and_undoing_it_takes_that_back(desk):
    await desk.call("POST", "/events", {"game": "g", "player": "ana", "text": RUDE}, PUBLISH_TOKEN)
    alerts = await desk.alerts()
    (insult,) = [alert for alert in alerts if alert["kind"] == "insult"]
    await desk.decide(insult, "dismissed")
    await desk.decide(insult, "dismissed", harmless=True)
    await desk.decide(insult, "reopened")
    _, *labels = (await desk.get("/games/g/export"))["predictions"]
    flags = {alert["kind"] for alert in alerts}
    assert [(it["of"], set(it["flags"])) for it in labels] == [(0, flags - {"insult"}), (0, flags)]
    assert await desk.store.database.scan("SELECT game, n FROM lessons") == [("g", 1), ("g", 2)]
    assert len(await desk.alerts()) == len(alerts)


async def test_an_alert_keeps_the_name_and_account_of_whoever_wrote_the_line(desk):
    await desk.say(
        start("g", "seat", "bo", names={"seat": "First"}, accounts={"seat": "u1"}),
        line("g", "seat", "early insult", "insult"),
        {"game": "g", "type": "alias", "player": "seat", "name": "Second", "substitute": True, "account": "u2"},
        line("g", "seat", "late insult", "insult"),
    )
    late, early = await desk.alerts()
    assert [(it["name"], it["account"]) for it in (early, late)] == [("First", "u1"), ("Second", "u2")]
    assert [it["name"] for it in late["context"]] == ["First", "Second"]
    for name in ("first", "second"):
        assert [game["game"] for game in (await desk.get(f"/games?q={name}"))["games"]] == ["g"]


async def test_a_late_start_says_whose_the_earlier_lines_were(desk):
    await desk.say(line("g", "p1", "nasty", "insult"))
    await desk.decide((await desk.alerts())[0], "warned")
    await desk.say(start("g", "p1", "p2", community="inn", accounts={"p1": "u1"}))
    (alert,) = await desk.alerts("state=warned&community=inn&account=u1")
    assert alert["offences"] == 1
    assert (await desk.call("GET", "/accounts/p1")).status == 404


async def test_edits_names_and_moderated_lines_raise_alerts_and_a_deleted_line_keeps_its_words(desk):
    await desk.say(
        start("g", "ana", "bo", names={"bo": "Foul"}, flags=["hate"], flagged_names={"bo": ["hate"]}),
        line("g", "ana", "fine", seq=1),
        line("g", "ana", "edited in", "insult", type="edit", of_seq=1),
        {"game": "g", "type": "delete", "of_seq": 1},
        line("g", "bo", "whispered", "threat", channel="wolves"),
        {"game": "g", "type": "alias", "player": "ana", "name": "Fouler", "flags": ["sexual"]}
        | {"flagged_names": {"ana": ["sexual"]}},
    )
    found = [(it["account"], it["text"], it["private"]) for it in await desk.alerts()]
    assert found == [
        ("bo", "whispered", True),
        ("ana", "Fouler", False),
        ("bo", "Foul", False),
        ("ana", "edited in", False),
    ]


async def test_a_sharp_rise_is_an_alert_until_the_game_ends_and_a_slow_one_is_none(desk):
    await desk.say(*(scored(n, ana=0.2 + 0.004 * n, bo=0.8 - 0.004 * n) for n in range(100)))
    assert await desk.alerts() == []
    await desk.say(*(scored(100, ana=score, bo=1 - score) for score in (0.65, 0.8, 0.85)))
    assert [(it["n"], it["player"], it["value"]) for it in await desk.alerts()] == [(101, "ana", 0.8)]
    await desk.say(end("g"))
    assert (await desk.alerts(), kinds(await desk.alerts("state=lapsed"))) == ([], [(101, "suspicion")])


@pytest.mark.parametrize("announcement", ["reveal", "elimination"])
async def test_what_the_server_announces_raises_no_suspicion(desk, announcement):
    shown = {"game": "g", "type": announcement, "player": "bo", "team": "wolf"}
    events = [start("g", "ana", "bo", "cy", "di", "ed", wolves=1), shown, line("g", "ana", "ok"), line("g", "cy", "ok")]
    assert (await desk.call("POST", "/events", events, PUBLISH_TOKEN)).json["accepted"] == 4
    assert await desk.alerts("state=all") == []


async def test_games_are_ordered_by_their_most_pressing_alert(desk):
    await desk.say(line("danger", "a", "x", "threat"), line("calm", "a", "x"), line("over", "a", "x"), end("over"))
    await desk.say(*[line("rude", "a", "x", "insult")] * 3)

    async def listed(query=""):
        return [game["game"] for game in (await desk.get(f"/games?{query}"))["games"]]

    assert await listed() == ["danger", "rude", "calm", "over"]
    assert (await listed("limit=2&offset=1"), await listed("show=ended")) == (["rude", "calm"], ["over"])
    await desk.call("POST", "/games/danger/dismissal")
    assert await listed("show=attention") == ["rude"]
    assert (await desk.get("/games"))["counts"] == {"all": 4, "attention": 1, "live": 3, "ended": 1}
    assert b'tellstream_alerts{kind="insult",state="open"} 3.0' in (await desk.call("GET", "/metrics")).body
