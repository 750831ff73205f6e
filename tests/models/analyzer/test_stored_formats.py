"""State that a release stored still opens. If this fails, the format has changed and needs a migration."""

from pathlib import Path

import msgspec
import pytest

from tellstream.models import Analyzer, Model
from tellstream.models.analyzer.game import StateError
from tellstream.schemas.state import SNAPSHOT_PART, StateRecord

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
