"""Why a player's suspicion is what it is: the game is run again, and each change is put down to its event."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from heapq import heappop, heappush
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...schemas import events
from ...schemas.explanations import Cue, Evidence, Explanation, Word
from ..analyzer.engine import Engine
from ..base.history import History, Step
from ..base.model import Model
from ..base.text.cues import Speech
from .belief_kernel import Weights
from .component import Deception
from .moments import features_of_line, spoken_tokens
from .sentences import Narrator
from .sums_kernel import ABOUT_BY_STYLE, OWN_BY_STYLE, about_scale, own_scale
from .text_kernel import MAX_STYLES, OWN_BITS, STYLE_UNIT, TEXT_UNIT

_WORDS_SHOWN = 5
_NOTICEABLE = 0.0005


def explain(history: History, model: Model, player: str, n: int | None = None, limit: int = 12) -> Explanation:
    """The evidence up to event `n`, or all of it. For a player who is out, the score is their last one.

    `model` should be the version that the game ran under. Raises ValueError for someone who has had no score.
    """
    case = Casebook(model, [player], limit)
    case.follow([entry for entry in history if n is None or entry[0] <= n])
    return case.explain(player)


class _Trace:
    """How one player's score moved, with the evidence for each move that was then among the `limit` largest."""

    def __init__(self, n: int, score: float, limit: int) -> None:
        self.moved_at, self.scores = [n], [score]
        self.evidence: list[Evidence] = []
        self._largest: list[float] = []
        self._limit = limit

    def move(self, n: int, score: float) -> float | None:
        """The change, if it needs evidence."""
        change = round(score - self.scores[-1], 6)
        self.moved_at.append(n)
        self.scores.append(score)
        heappush(self._largest, abs(change))
        return change if len(self._largest) <= self._limit or heappop(self._largest) < abs(change) else None


class _Holder(NamedTuple):
    """What one person said while they had a seat and it had a score."""

    since: int
    speech: Speech
    spoke_at: list[int]


class Casebook:
    """Follows a game once, and can then explain these players' scores at any moment without running it again."""

    def __init__(self, model: Model, players: Collection[str], limit: int = 12) -> None:
        self._engine, self._players, self._limit = model.derived(Engine), players, limit
        self._table, self._narrator = self._engine.new_table(), Narrator()
        self._game, self._followed = "", list[int]()
        self._traces: dict[str, _Trace] = {}
        self._holders: dict[str, list[_Holder]] = defaultdict(lambda: [_Holder(0, Speech(), [])])

    def follow(self, history: History) -> None:
        """Takes the game's next events."""
        weights = self._engine.component(Deception).weights
        for step in self._engine.rerun(history, self._table):
            self._game = step.event.game
            self._followed.append(step.n)
            self._narrator.follow(step)
            if step.analysis.suspicion is not None:
                self._note(step, step.analysis.suspicion, weights)

    def has_score(self, player: str) -> bool:
        return player in self._traces

    def explain(self, player: str, n: float = math.inf) -> Explanation:
        """Raises ValueError for someone who had had no score by event `n`."""
        trace = self._traces.get(player)
        if not (trace and (moves := bisect_right(trace.moved_at, n))):
            raise ValueError(f"{player!r} has no suspicion score in this game at that point")
        start, score = trace.scores[0], trace.scores[moves - 1]
        evidence = sorted((it for it in trace.evidence if it.n <= n), key=lambda it: -abs(it.change))[: self._limit]
        return Explanation(
            game=self._game,
            player=player,
            n=self._followed[bisect_right(self._followed, n) - 1],
            model=self._engine.model.version,
            start=start,
            score=score,
            evidence=evidence,
            rest=round(score - start - sum(item.change for item in evidence), 6),
            cues=_cues(self._talk_at(n), player),
        )

    def _talk_at(self, n: float) -> dict[str, dict[str, float]]:
        seated = {player: [it for it in holders if it.since <= n][-1] for player, holders in self._holders.items()}
        lines = {player: bisect_right(holder.spoke_at, n) for player, holder in seated.items()}
        return {player: seated[player].speech.cues(said) for player, said in lines.items() if said}

    def _note(self, step: Step, board: dict[str, float], weights: Weights) -> None:
        event = step.event
        if isinstance(event, events.Message) and event.player in board and not step.table.ended:
            self._holders[event.player][-1].speech.add(event.text)
            self._holders[event.player][-1].spoke_at.append(step.n)
        elif isinstance(event, events.Alias) and event.substitute:
            self._holders[event.player].append(_Holder(step.n, Speech(), []))
        for player in self._players:
            if (score := board.get(player)) is None:
                continue
            if not (trace := self._traces.get(player)):
                self._traces[player] = _Trace(step.n, score, self._limit)
            elif score != trace.scores[-1] and (change := trace.move(step.n, score)):
                trace.evidence.append(_evidence(step, weights, player, self._narrator.tell(step, player), change))


def _evidence(step: Step, weights: Weights, player: str, summary: str, change: float) -> Evidence:
    event = step.event
    words = _words(step, weights, player)
    other = round(change - sum(word.change for word in words), 6)
    kind = str(event.__struct_config__.tag)
    return Evidence(step.n, kind, getattr(event, "player", None), summary, change, words, other)


def _words(step: Step, weights: Weights, player: str) -> list[Word]:
    """Each word's effect on the player's log-odds, turned into probability at the score's slope."""
    if not (spoken := spoken_tokens(step)):
        return []
    speaker, text, tokens = spoken
    arrays = step.table.arrays
    seat = step.table.roster.seat_of[player]
    line, row = features_of_line(arrays, tokens), weights.seat[arrays.room["regime"][0]]
    if speaker == seat:
        features, scale = line.own, own_scale(arrays.seats["own_mass"][seat])
        effects = _effects(features, weights.own, weights.own_by_style, row[0], row[OWN_BY_STYLE:])
    else:
        features, scale = line.about[line.about_seats == seat], about_scale(arrays.seats["about_mass"][seat])
        effects = _effects(features, weights.about, weights.about_by_style, row[1], row[ABOUT_BY_STYLE:])
    score = (step.analysis.suspicion or {})[player]
    by_token = np.bincount(features >> OWN_BITS, effects * scale * score * (1 - score))
    by_word: dict[str, float] = defaultdict(float)
    for index in np.flatnonzero(by_token):
        word = text[tokens["start"][index] : tokens["end"][index]].decode(errors="replace").lower()
        by_word[word.strip() or "(new line)"] += float(by_token[index])
    ranked = sorted(by_word.items(), key=lambda item: -abs(item[1]))[:_WORDS_SHOWN]
    return [Word(word, round(change, 6)) for word, change in ranked if abs(change) >= _NOTICEABLE]


def _effects(
    features: np.ndarray, table: np.ndarray, by_style: np.ndarray, weight: float, style_weights: np.ndarray
) -> np.ndarray:
    styled = by_style[features & (len(by_style) - 1), :MAX_STYLES] @ style_weights[:MAX_STYLES]
    return table[features & (len(table) - 1)] * (weight * TEXT_UNIT) + styled * STYLE_UNIT


def _cues(table: dict[str, dict[str, float]], player: str) -> list[Cue]:
    return [
        Cue(name, round(value, 4), round(fmean(measures[name] for measures in table.values()), 4))
        for name, value in table.get(player, {}).items()
    ]
