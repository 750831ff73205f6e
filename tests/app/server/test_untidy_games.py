"""Any game that the analyzer takes is stored alike however it is batched, and whenever an erasure comes."""

import json
import random
from contextlib import closing

from tellstream.app.server.store import journal, recorder, search
from tellstream.app.server.store.erasure import seats_of
from tellstream.app.server.store.redaction import fingerprint
from tellstream.app.server.store.upgrade import MIGRATIONS
from tellstream.models import Analyzer
from tellstream.schemas.codec import InvalidEvent
from tellstream.schemas.moderation import AuditEntry, JournalEntry
from tellstream.streams.sqlite.database import connect

PEOPLE = ["ana", "bo", "cy", "7", "di"]
TABLES = {
    "predictions": "n, body",
    "games": "game, community, ended, attention, verdict",
    "appearances": "*",
    "names": "*",
    "alerts": "id, n, kind, state, community, player, account, name, text",
    "offenders": "*",
}


def untidy_event(rng):
    player, other = rng.sample(PEOPLE, 2)
    some = rng.sample(PEOPLE, rng.randrange(4))
    return rng.choice(
        [
            *[{"player": player, "text": f"i'm the seer, {other} is a wolf"}] * 4,
            {"player": None, "text": "who said that"},
            {"player": player, "text": "hush", "channel": "wolves"},
            {"type": "game_start", "players": some, "accounts": {player: other}, "names": {other: "Named"}},
            {"type": "alias", "player": player, "name": "Renamed", "substitute": rng.random() < 0.5},
            {"type": "alias", "player": player, "name": "Stand-in", "substitute": True, "account": other},
            {"type": "vote", "player": player, "target": other},
            {"type": "elimination", "player": player, "cause": "vote"},
            {"type": "join", "player": player},
            {"type": "profile", "player": player, "text": "about me"},
            {"type": "game_end", "teams": {player: "wolf", other: "village"}} if rng.random() < 0.3 else {},
        ]
    )


def untidy_game(rng):
    analyzer, predictions = Analyzer(), []
    while len(predictions) < 25:
        try:
            prediction = analyzer.analyze({"game": "g", **untidy_event(rng)})
        except InvalidEvent:
            if rng.random() < 0.1 and predictions:
                break
            continue
        flags = {"flags": ["spam"]} if "text" in prediction and rng.random() < 0.4 else {}
        predictions.append((json.dumps(prediction | flags, separators=(",", ":")).encode(), 1.0 + len(predictions)))
    has_start = any(b"game_start" in body for body, _ in predictions[3:])
    return predictions[0 if has_start else rng.choice([0, 3]) :]


def erasure_of_ana(predictions):
    with closing(connect(":memory:", MIGRATIONS)) as db:
        recorder.record(db, predictions)
        seats = seats_of(db, "ana", games := journal.games_to_erase(db, "ana", ""))
    return JournalEntry.of(
        AuditEntry("e", 99.0, "admin", "erasure", erased=fingerprint("ana"), games=games, seats=seats)
    )


def stored(predictions, erased_after, sizes):
    """The tables after `predictions` come in batches of `sizes`, and ana's erasure after `erased_after` of them."""

    def record(part):
        while batch := part[: sizes()]:
            recorder.record(db, batch)
            search.index_more(db)
            part = part[len(batch) :]

    with closing(connect(":memory:", MIGRATIONS)) as db:
        record(predictions[:erased_after])
        if erased_after is not None:
            journal.apply(db, erasure_of_ana(predictions))
            for (game,) in db.execute("SELECT game FROM rebuilds").fetchall():
                recorder.rebuild(db, game)
            record(predictions[erased_after:])
        db.execute("INSERT INTO lines (lines) VALUES ('integrity-check')")
        return {name: sorted(map(repr, db.execute(f"SELECT {it} FROM {name}"))) for name, it in TABLES.items()}


def test_batching_changes_nothing():
    for seed in range(150):
        predictions = untidy_game(rng := random.Random(seed))
        whole = stored(predictions, None, lambda: 99)
        assert stored(predictions, None, lambda rng=rng: rng.randint(1, 4)) == whole, seed


def test_an_erasure_does_the_same_before_its_game_is_read_as_after():
    for seed in range(100, 260):
        predictions = untidy_game(rng := random.Random(seed))
        after = stored(predictions, len(predictions), lambda: 99)
        assert "('ana'" not in "".join(after["names"]), seed
        assert stored(predictions, rng.randrange(3) * 5, lambda rng=rng: rng.randint(1, 4)) == after, seed
