"""Simulated labelled games, in which the labels are planted in the talk."""

import random

import pytest

from support.simulated import as_bytes
from tellstream.models.base.corpus import LabelledGame
from tellstream.models.syntax.parser import ParserMissing, load_parser
from tellstream.streams.corpora import histories

SHORT = ["who is it?", "not me", "vote now", "good point", "why them?", "so quiet today", "ok then"]
WINDING = [
    "maybe they said that he was lying because she left",
    "perhaps we know that they lied while you slept",
    "possibly he thinks that she hid when we voted",
]


def labelled(events, source="simulated"):
    def refuse(line, reason):
        raise AssertionError(reason)

    return [LabelledGame(game, source, past) for game, past in histories(as_bytes(events), refuse).items()]


def hidden_team_games(count, tell=0.0, seed=0):
    """A wolf's line is hedged and winding with a chance that is `tell` higher than a villager's."""
    rng, events = random.Random(seed), []
    for game in range(count):
        teams = dict(zip("abcdef", rng.sample(["wolf"] * 2 + ["village"] * 4, 6), strict=True))
        for player, team in teams.items():
            for _ in range(rng.randint(3, 6)):
                winding = rng.random() < 0.2 + tell * (team == "wolf")
                events.append({"game": f"g{game}", "player": player, "text": rng.choice(WINDING if winding else SHORT)})
        events.append({"game": f"g{game}", "type": "game_end", "teams": teams})
    return labelled(events)


def require_parser():
    try:
        return load_parser()
    except ParserMissing as error:
        pytest.skip(str(error))
