"""Runs every per-line model over one message, in one compiled call."""

from typing import NamedTuple

import numpy as np

from ..acts import kernel as acts
from ..base.compiled import kernel
from ..base.game_arrays import Arrays
from ..base.memory import prefetch
from ..base.text.name_kernel import tokenize
from ..base.text.token_kernel import NOBODY
from ..base.text.word_kernel import bucket, combine
from ..claims import kernel as moves
from ..deception import kernel as deception
from ..deception.text_kernel import OWN_BITS
from ..personality import kernel as personality


class Weights(NamedTuple):
    acts: acts.Weights
    moves: moves.Weights
    personality: personality.Weights
    deception: deception.Weights


@kernel
def rounded(probability: float) -> float:
    return np.floor(probability * 1e6 + 0.5) / 1e6


@kernel
def _fetch_ahead(weights: Weights, line: np.ndarray) -> None:
    """Asks for the rows that the tone and deception models will read, so that they arrive while the act is found."""
    tones, previous = weights.personality.tones.rows, 0
    for token in line:
        for feature in (token["word"], combine(previous, token["word"])):
            prefetch(tones, feature & (len(tones) - 1))
            prefetch(weights.personality.words, bucket(feature, personality.WORD_BITS))
            prefetch(weights.deception.own, bucket(feature, OWN_BITS))
        previous = token["word"]


@kernel
def read_line(
    weights: Weights, game: Arrays, tokens: np.ndarray, work: np.ndarray, text: bytes, speaker: int, when: float
) -> tuple[int, float, float, int, int, int]:
    """Updates the game, and returns the act, its probability, the rudeness and what `read_moves` gives."""
    seats, room = game.seats, game.room[0]
    line = tokens[: tokenize(text, game.keys, tokens)]
    _fetch_ahead(weights, line)
    scored = speaker if speaker != NOBODY and seats[speaker]["alive"] and not room["ended"] else NOBODY
    act, act_p = acts.read_act(weights.acts, text, line, seats, room, speaker, when, work)
    rude = personality.read_tone(weights.personality, text, line, seats, room, scored, when, work)
    accused = also_accused = claim = moves.NONE
    if room["werewolf"]:
        accused, also_accused, claim = moves.read_moves(weights.moves, text, line, seats, room, speaker, work)
        if scored != NOBODY:
            deception.read_line(weights.deception, game, line, scored, when, work)
    return act, rounded(act_p), rounded(rude), accused, also_accused, claim
