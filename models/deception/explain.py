"""Why a player's suspicion is what it is: the game is run again, and each change is put down to its event."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import fmean

import numpy as np

from ...schemas import events
from ...schemas.explanations import Cue, Evidence, Explanation, Word
from ..analyzer.engine import Engine
from ..base.history import History, Step
from ..base.model import Model
from ..base.text.cues import cues
from .belief_kernel import Weights
from .component import Deception, decode_board
from .moments import features_of_line, spoken_tokens
from .sentences import Narrator
from .sums_kernel import ABOUT_BY_STYLE, OWN_BY_STYLE, about_scale, own_scale
from .text_kernel import MAX_STYLES, OWN_BITS, STYLE_UNIT, TEXT_UNIT

_WORDS_SHOWN = 5
_NOTICEABLE = 0.0005


@dataclass
class _Trace:
    start: float
    score: float
    changes: dict[int, float] = field(default_factory=dict)


def explain(history: History, model: Model, player: str, n: int | None = None, limit: int = 12) -> Explanation:
    """The evidence up to event `n`, or all of it. For a player who is out, the score is their last one.

    `model` should be the version that the game ran under. Raises ValueError for someone who has had no score.
    """
    history = list(takewhile(lambda entry: n is None or entry[0] <= n, history))
    if found := explain_each(history, model, [player], limit):
        return found[player]
    raise ValueError(f"{player!r} has no suspicion score in this game at that point")


def explain_each(history: History, model: Model, players: list[str], limit: int = 12) -> dict[str, Explanation]:
    """Explains those of `players` who have had a score, for little more than the cost of one."""
    engine = model.derived(Engine)
    weights = engine.component(Deception).weights
    traces, lines = _trace(history, engine, players)
    moved: dict[int, list[str]] = defaultdict(list)
    for player, trace in traces.items():
        for n in sorted(trace.changes, key=lambda n: -abs(trace.changes[n]))[:limit]:
            moved[n].append(player)
    evidence: dict[str, list[Evidence]] = defaultdict(list)
    last, narrator = max(moved, default=-1), Narrator()
    for step in takewhile(lambda step: step.n <= last, engine.rerun(history)):
        narrator.follow(step)
        for player in moved.get(step.n, ()):
            summary = narrator.tell(step, player)
            evidence[player].append(_evidence(step, weights, player, summary, traces[player].changes[step.n]))
    table = {speaker: cues(said) for speaker, said in lines.items()}
    return {
        player: Explanation(
            game=history[-1][1].game,
            player=player,
            n=history[-1][0],
            model=model.version,
            start=trace.start,
            score=trace.score,
            evidence=sorted(evidence[player], key=lambda item: -abs(item.change)),
            rest=round(trace.score - trace.start - sum(item.change for item in evidence[player]), 6),
            cues=_cues(table, player),
        )
        for player, trace in traces.items()
    }


def _trace(history: History, engine: Engine, players: list[str]) -> tuple[dict[str, _Trace], dict[str, list[str]]]:
    """How these players' scores moved, and what each seat's present holder said while it had one."""
    traces: dict[str, _Trace] = {}
    lines: dict[str, list[str]] = defaultdict(list)
    for step in engine.rerun(history):
        if step.table.kind != "werewolf":
            continue
        board = decode_board(step.analysis.suspicion)
        if isinstance(step.event, events.Message) and step.event.player in board and not step.table.ended:
            lines[step.event.player].append(step.event.text)
        elif isinstance(step.event, events.Alias) and step.event.substitute:
            lines.pop(step.event.player, None)
        for player in players:
            if (score := board.get(player)) is None:
                continue
            if not (trace := traces.get(player)):
                traces[player] = _Trace(score, score)
            elif score != trace.score:
                trace.changes[step.n] = round(score - trace.score, 6)
                trace.score = score
    return traces, lines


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
    score = decode_board(step.analysis.suspicion)[player]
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
