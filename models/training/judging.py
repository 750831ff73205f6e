"""Compares a model's predictions for a game with the game's labels."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean

from ...schemas.events import Elimination, GameEnd, Message, Phase, Vote
from ..base.model import Model
from ..deception.moments import moments_of
from ..history import Step, decode_board, rerun
from ..personality.ratings import buckets
from .corpus import LabelledGame
from .scoring import Moment, judge_moment


@dataclass
class Marked:
    """One game's answers beside the predictions."""

    source: str
    moments: list[Moment] = field(default_factory=list)
    suspicions: list[tuple[bool, float]] = field(default_factory=list)
    acts: list[tuple[str, str, float]] = field(default_factory=list)
    """The true act, the predicted one, and its probability."""
    moves: list[tuple[list[str], list[str]]] = field(default_factory=list)
    goods: list[tuple[bool, float]] = field(default_factory=list)
    forecasts: list[tuple[float, float, float]] = field(default_factory=list)
    """For each vote: whether our favourite was voted out, whether the leader was, and the chance we gave."""


def mark(game: LabelledGame, model: Model) -> Marked:
    marked, votes = Marked(game.source), _Votes()
    judged, points, teams = moments_of(game), {point.n: point for point in game.checkpoints}, game.teams
    for step in rerun(game.history, model):
        analysis, event = step.analysis, step.event
        if isinstance(event, Message):
            if step.n in game.acts:
                marked.acts.append((game.acts[step.n], analysis.act or "", analysis.act_p or 0.0))
            if game.moves is not None:
                marked.moves.append((list(game.moves.get(step.n, ())), list(analysis.moves or ())))
        elif isinstance(event, GameEnd):
            for player, tags in (event.ratings or {}).items():
                rated = buckets(tags)
                if rated.get("good", 0) != rated.get("bad", 0) and player in (analysis.personality or {}):
                    good = rated.get("good", 0) > rated.get("bad", 0)
                    marked.goods.append((good, (analysis.personality or {})[player].good))
        else:
            marked.forecasts += votes.follow(step)
        if step.n in judged and step.table.kind == "werewolf":
            board, point = decode_board(step.table.suspicion), points.get(step.n)
            board = {player: board[player] for player in (point.alive if point else board) if player in board}
            round_number = point.round if point else len(marked.moments) + 1
            voted_out = point.voted_out if point else _voted_out_next(game, step.n)
            if moment := judge_moment(board, teams, round_number, voted_out):
                marked.moments.append(moment)
                marked.suspicions += [(teams[player] == "wolf", p) for player, p in board.items() if player in teams]
    return marked


def _voted_out_next(game: LabelledGame, n: int) -> str | None:
    event = next((event for later, event in game.history if later > n), None)
    return event.player if isinstance(event, Elimination) and event.cause == "vote" else None


class _Votes:
    """Holds a day's forecasts until it is known who was voted out."""

    def __init__(self) -> None:
        self._standing: dict[str, str | None] = {}
        self._forecasts: list[tuple[dict[str, float], dict[str, float]]] = []

    def follow(self, step: Step) -> list[tuple[float, float, float]]:
        event, results = step.event, []
        if isinstance(event, Vote) and step.analysis.voted_out is not None:
            self._standing[event.player] = event.target
            chances = decode_board(step.analysis.voted_out)
            tally = Counter(target for voter, target in self._standing.items() if voter in chances)
            self._forecasts.append((chances, {player: tally[player] for player in chances}))
        elif isinstance(event, Phase) or (isinstance(event, Elimination) and event.cause == "vote"):
            out = getattr(event, "player", None)
            results = [(_hit(ours, out), _hit(tally, out), ours[out]) for ours, tally in self._forecasts if out in ours]
            self._standing, self._forecasts = {}, []
        return results


def _hit(scores: dict[str, float], out: str | None) -> float:
    """A tie shares the credit."""
    highest = max(scores.values())
    return fmean(player == out for player, score in scores.items() if score == highest)
