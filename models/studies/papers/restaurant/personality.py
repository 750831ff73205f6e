"""The personality experiments: a row for each rated player, of their words and the study's two action features."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MaxAbsScaler

from .....schemas.events import GameEnd, Message
from ....base.corpus import LabelledGame
from ....base.history import Rerunner
from ....experiments import metrics
from ....experiments.folds import equal_priors
from ....experiments.results import ResultTable
from ....experiments.significance import bootstrap
from ....personality.actions import ActionFeatures, action_features
from ....personality.ratings import TRAITS, WEAK, buckets
from ..plan import MIN_GAMES, Experiment, not_run, sample_games
from .classifiers import BAYES, COMMONEST, LINEAR, Problem, count_words, full_comparison, selection

MOST_GAMES = 1000
"""As many as the study's personality experiments used."""
_MOST_A_TRAIT = 200
_TOP = 3
_FREQUENCY = "each trait's frequency"
_NO_DEEDS = ActionFeatures(0, 0)
_BASIC = {"commonest class": COMMONEST, "naive Bayes": BAYES, "linear SVM": LINEAR}


class Rated(NamedTuple):
    game: str
    text: str
    deeds: ActionFeatures
    strengths: dict[str, float]
    """Of each bucket that their ratings support."""

    @property
    def traits(self) -> list[str]:
        """Without a lone "polite" or "nice", which the study found to mean little."""
        return [trait for trait in TRAITS if self.strengths.get(trait, 0) > WEAK]


def experiments(games: Sequence[LabelledGame], model: Rerunner, folds: int) -> list[Experiment]:
    rated_games = [game for game in games if game.end and game.end.ratings]
    players = [player for game in sample_games(rated_games, MOST_GAMES) for player in _rated_players(game, model)]
    planned = _good_or_bad(players, folds) + _traits(players, folds)
    if len(rated_games) > MOST_GAMES:
        note = f"These experiments use a seeded sample of {MOST_GAMES:,} of the {len(rated_games):,} rated games."
        planned.insert(0, lambda: ResultTable("Personality", note=note))
    return planned


def _rated_players(game: LabelledGame, model: Rerunner) -> list[Rated]:
    said = defaultdict(list)
    for _, event in game.history:
        if isinstance(event, GameEnd):
            deeds = action_features(game.history, model)
            return [
                Rated(game.id, "\n".join(said[player]), deeds.get(player, _NO_DEEDS), buckets(tags))
                for player, tags in (event.ratings or {}).items()
            ]
        if isinstance(event, Message):
            said[event.player].append(event.text)
    return []


def _problem(title: str, players: Sequence[Rated], labels: Sequence[Any], folds: int) -> Problem:
    deeds = np.array([player.deeds for player in players], dtype=float)
    # Gains and losses get a column each, since naive Bayes takes no negative features.
    deeds = np.hstack([deeds.clip(min=0), -deeds.clip(max=0)])
    rows = sparse.hstack([sparse.csr_matrix(deeds), count_words([player.text for player in players])], "csr")
    weighting = make_column_transformer(
        (MaxAbsScaler(), slice(deeds.shape[1])), (TfidfTransformer(), slice(deeds.shape[1], None)), sparse_threshold=1
    )
    games = np.array([player.game for player in players])
    description = f"{len(players):,} players from {len(set(games)):,} games"
    description += ", by their words and actions." if deeds.any() else ", by their words: none has an action feature."
    return Problem(title, rows, np.array(labels), games, weighting, folds, description)


def _too_few(players: Sequence[Rated], labels: Sequence[str], classes: Sequence[str]) -> str:
    """Why these labels cannot be cross-validated, if they cannot."""
    games = Counter(label for label, _ in {(label, p.game) for label, p in zip(labels, players, strict=True)})
    if all(games[name] >= MIN_GAMES for name in classes):
        return ""
    found = ", ".join(f"{name} in {games[name]:,}" for name in classes)
    return f"each class needs `ratings` in {MIN_GAMES} games; found {found}"


def _good_or_bad(players: Sequence[Rated], folds: int) -> list[Experiment]:
    title = "Good or bad"
    players = [player for player in players if ("good" in player.strengths) != ("bad" in player.strengths)]
    labels = ["good" if "good" in player.strengths else "bad" for player in players]
    if reason := _too_few(players, labels, ("good", "bad")):
        return not_run(title, reason)
    return full_comparison(_problem(title, players, labels, folds))


def _traits(players: Sequence[Rated], folds: int) -> list[Experiment]:
    players = [player for player in players if player.traits]
    # A player with several traits stands for the rarest, which keeps the classes as large as they can be.
    holders = Counter(trait for player in players for trait in player.traits)
    labels = [min(player.traits, key=holders.__getitem__) for player in players]
    if reason := _too_few(players, labels, TRAITS):
        return not_run("Five traits, their combinations and the top three", reason)
    natural = _problem("Five traits", players, labels, folds)
    drawn = equal_priors(labels, min(_MOST_A_TRAIT, *Counter(labels).values()))
    equal = _problem("Five traits", [players[row] for row in drawn], [labels[row] for row in drawn], folds)
    held = np.array([[trait in player.traits for trait in TRAITS] for player in players])
    combined = replace(natural, title="Trait combinations", labels=np.array(["+".join(p.traits) for p in players]))
    return [
        partial(natural.compare, "as often as they were given", _BASIC, natural.description),
        partial(
            equal.compare,
            "equal priors",
            {"naive Bayes": BAYES, "linear SVM": LINEAR},
            f"{equal.description} Chance is 0.2.",
        ),
        partial(selection, replace(equal, title="Five traits, equal priors")),
        partial(combined.compare, "each as one class", _BASIC, f"{len(set(combined.labels))} combinations occur."),
        partial(_one_versus_all, natural, held),
    ]


def _one_versus_all(problem: Problem, held: np.ndarray) -> ResultTable:
    rows = []
    for name, model in {
        _FREQUENCY: DummyClassifier(),
        "naive Bayes": BAYES,
        "logistic regression": LogisticRegression(C=10),
    }.items():
        results = [replace(problem, labels=column).test(model) for column in held.T]
        posteriors = np.column_stack([result.scores[:, result.classes].sum(axis=1) for result in results])
        ranked = np.take_along_axis(held, np.argsort(-posteriors, axis=1, kind="stable"), axis=1)
        found = ranked[:, :_TOP].sum(axis=1) / held.sum(axis=1)
        top = bootstrap(lambda chosen, found=found: found[chosen].mean(), problem.games)
        aucs = [None if name == _FREQUENCY else metrics.auc(result) for result in results]
        rows.append([name, ranked[:, 0].mean(), top, *aucs])
    columns = ("Model", "First is right", "Traits in top three", *(f"{trait} AUC" for trait in TRAITS))
    note = "A classifier for each trait ranks the five by posterior probability, which an SVM does not give."
    return ResultTable("Five traits: one versus all", columns, rows, note)
