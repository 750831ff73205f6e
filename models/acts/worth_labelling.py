"""Active learning: the lines whose labels would teach the act model most."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ...schemas.events import ACTS, Act, Message
from ..base.corpus import LabelledGame
from ..base.model import Model
from .listening import listen
from .weights import load


class Candidate(NamedTuple):
    game: str
    n: int
    seq: int | None
    player: str | None
    text: str
    act: Act
    act_p: float
    runner_up: Act
    repeats: int
    """How many unlabelled lines have the same words."""


def lines_worth_labelling(games: Iterable[LabelledGame], model: Model, count: int) -> list[Candidate]:
    """Unlabelled lines, best first: those nearest a tie between two acts, and more so if they are often repeated.

    Lines with the same words, players' names aside, are listed once, and not at all if one of them has a label.
    """
    doubts: dict[bytes, list[tuple[float, Candidate]]] = {}
    labelled = set()
    for game in games:
        messages = {n: event for n, event in game.history if isinstance(event, Message)}
        for said, scores, _ in listen(game.history, model.derived(load)):
            words = said.tokens()[1]["word"].tobytes()
            if said.n in game.acts:
                labelled.add(words)
            elif words:
                chances, event = softmax(scores), messages[said.n]
                best, second = np.argsort(-chances, kind="stable")[:2]
                guess = (ACTS[best], float(chances[best]), ACTS[second])
                line = Candidate(game.id, said.n, event.seq, event.player, event.text, *guess, repeats=1)
                doubts.setdefault(words, []).append((1 - chances[best] + chances[second], line))
    ranked = [
        (
            np.mean([doubt for doubt, _ in same]) * len(same) ** 0.25,
            max(same, key=_first)[1]._replace(repeats=len(same)),
        )
        for words, same in doubts.items()
        if words not in labelled
    ]
    return [line for _, line in sorted(ranked, key=_first, reverse=True)[:count]]


def _first(pair: tuple[float, Candidate]) -> float:
    return pair[0]
