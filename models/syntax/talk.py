"""What each player of a finished hidden-team game said, and seeded samples of it."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...schemas.events import Elimination, GameEnd, Join, Message
from ..base.corpus import LabelledGame
from ..experiments.results import Progress, no_progress
from .parser import clipped, parse

_MOST_CHARACTERS_EACH = 1 << 24


class Talk(NamedTuple):
    game: str
    wolf: bool
    lines: list[str]


def players_talk(games: Iterable[LabelledGame]) -> list[Talk]:
    """One for each player who spoke and whose team is known. The dead's lines are left out: they give roles away."""
    talks = []
    for game in games:
        teams, dead, said = game.teams, set(), defaultdict(list)
        for _, event in game.history:
            match event:
                case Message(player=player) if player in teams and player not in dead:
                    said[player].append(event.text)
                case Elimination():
                    dead.add(event.player)
                case Join():
                    dead.discard(event.player)
                case GameEnd():
                    break
        talks += [Talk(game.id, teams[player] == "wolf", lines) for player, lines in said.items()]
    return talks


def parse_sample(talks: Sequence[Talk], characters: int, progress: Progress = no_progress) -> list[list[Counter[str]]]:
    """The syntax of each player's lines. Past about `characters` in all, the most talkative give a seeded sample."""
    sizes = [sum(len(clipped(line)) for line in talk.lines) for talk in talks]
    each = bisect_right(range(_MOST_CHARACTERS_EACH), characters, key=lambda cap: sum(min(cap, size) for size in sizes))
    parsed = []
    for talk in talks:
        parsed.append(parse(_sample(talk, each)))
        progress(len(parsed), len(talks))
    return parsed


def _sample(talk: Talk, characters: int) -> list[str]:
    chosen = []
    for line in random.Random(talk.game).sample(talk.lines, len(talk.lines)):
        if characters < 0:
            break
        chosen.append(line)
        characters -= len(clipped(line))
    return chosen
