"""Stored games are restored by field name, whatever the layout under which they were saved."""

from pathlib import Path

import msgspec
import numpy as np
import pytest
from support.simulated import as_bytes, werewolf_game

from tellstream.models import Analyzer, Model
from tellstream.models.analyzer.game import StateError
from tellstream.models.base.layout import Layout
from tellstream.schemas.state import SNAPSHOT_PART, STATE_FORMAT, StateRecord

SAVED = msgspec.msgpack.decode(
    (Path(__file__).parents[2] / "fixtures/state-1.msgpack").read_bytes(), type=list[StateRecord]
)


def restored(records):
    analyzer = Analyzer(versions=lambda version: Model.shipped())
    analyzer.restore(records)
    return analyzer


def test_games_saved_in_format_1_go_on():
    """Two simulated games: five players with `gus` shown to be a wolf and `bo` dead, and an order of soup."""
    analyzer = restored(SAVED)
    assert analyzer.analyze({"game": "village", "seq": 1, "player": "ana", "text": "hi"}) is None
    row = analyzer.analyze({"game": "village", "type": "vote", "player": "dee", "target": "gus"})
    assert (row["n"], list(row["suspicion"])) == (5, ["ana", "dee", "eli", "gus"])
    assert row["suspicion"]["gus"] > 0.95 and row["voted_out"]["gus"] > 0.5
    meal = analyzer.analyze({"game": "diner", "type": "game_end"})
    assert meal["personality"]["customer"]["crazy"] > meal["personality"]["waitress"]["crazy"] + 0.2


def test_an_unknown_format_is_refused():
    game, part, data = next(record for record in SAVED if record.part == SNAPSHOT_PART)
    newer = msgspec.msgpack.encode(msgspec.msgpack.decode(data) | {"format": 99})
    with pytest.raises(StateError, match="format 99"):
        restored([StateRecord(game, part, newer)])


def test_a_migrated_game_is_saved_in_the_current_format():
    snapshots = [msgspec.msgpack.decode(data) for _, part, data in restored(SAVED).save() if part == SNAPSHOT_PART]
    assert [snapshot["format"] for snapshot in snapshots] == [STATE_FORMAT] * 2


def test_a_new_flag_that_fits_into_padding_corrupts_nothing():
    old = Layout([("abstains", "?"), ("evidence", "<f8")], pair=[("votes", "<f4")])
    new = Layout([("muted", "?"), ("abstains", "?"), ("evidence", "<f8")], pair=[("votes", "<f4")])
    seats = np.zeros(1, old.seat)
    seats["abstains"], seats["evidence"] = True, 2.5
    fields = ["muted", "abstains", "evidence"]
    # The records have one size, so taking the bytes as they are would go wrong unnoticed.
    assert np.frombuffer(seats.tobytes(), new.seat)[fields].tolist() == [(True, False, 2.5)]
    (by_name,) = new.restore(old.described, seats.tobytes(), old.new_room, b"")[0][fields].tolist()
    assert by_name == (False, True, 2.5)


def test_a_game_saved_under_another_layout_goes_on_unchanged():
    events, original = as_bytes(werewolf_game("g")), Analyzer()
    list(map(original.process, events[:30]))
    *chunks, (game, part, data) = original.save()
    snapshot, arrays = msgspec.msgpack.decode(data), original.games["g"].table.arrays
    described = []
    for name in ("seats", "room", "pairs"):
        records = getattr(arrays, name)
        fields = [("since_dropped", "?"), *((field, records.dtype[field]) for field in records.dtype.names[::-1])]
        moved = np.ones(records.shape, np.dtype(fields, align=True))
        for field in records.dtype.names:
            moved[field] = records[field]
        snapshot["table"][name] = moved.tobytes()
        described.append(moved.dtype.descr)
    snapshot["table"]["layout"] = msgspec.msgpack.encode(described)
    later = restored([*chunks, StateRecord(game, part, msgspec.msgpack.encode(snapshot))])
    assert list(map(later.process, events[30:])) == list(map(original.process, events[30:]))


def test_arrays_of_the_wrong_size_are_refused():
    *chunks, (game, part, data) = restored(SAVED).games["village"].records()
    snapshot = msgspec.msgpack.decode(data)
    snapshot["table"]["players"].append("zed")
    with pytest.raises(StateError, match="village"):
        restored([*chunks, StateRecord(game, part, msgspec.msgpack.encode(snapshot))])
