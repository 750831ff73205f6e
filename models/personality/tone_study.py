"""Judges each line's `rude`, and the other learned tones, on lines that the model has not seen."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..base.corpus import TrainingData, split_by_game
from ..base.scratch import scratch
from ..base.text.lines import tokens_of
from ..experiments.counting import rank_auc
from ..experiments.results import Cell, Interval, ResultTable
from ..experiments.significance import bootstrap
from .examples import held_out
from .tone_data import (
    Line,
    emotion_targets,
    game_lines,
    is_offensive,
    read_conda,
    read_emotions,
    tone_folder,
    training_examples,
    written_line,
)
from .tone_fit import fit_tones
from .tone_kernel import FUNNY, KIND, RUDE, Tones, score_tones

_FOLDS = 5
_ROUNDS = 400
_KILLING_OR_LYING = re.compile(rb"\b(kill|lynch|murder|hang(ed)?\b|die[sd]?\b|dead\b|lie[sd]?\b|lying|liar)", re.I)


def study(data: TrainingData) -> list[ResultTable]:
    """Each fold holds out a fifth of CONDA's matches and a fifth of the games."""
    folder = tone_folder(data)
    if folder is None:
        return [ResultTable("Rudeness", note="Not run: it needs the corpora's tone/ folder.")]
    conda = read_conda(folder)
    matches = np.array([utterance.match for utterance in conda])
    rudeness = np.empty(len(conda))
    talk: dict[str, list[tuple[str, bool, bool]]] = defaultdict(list)
    others = []
    for fold, (seen, unseen) in enumerate(split_by_game(data.games, _FOLDS)):
        examples = training_examples(folder, [line for line in conda if line.match % _FOLDS != fold], seen)
        tones = fit_tones(examples, [RUDE] if fold else [RUDE, KIND, FUNNY])
        rows = np.flatnonzero(matches % _FOLDS == fold)
        rudeness[rows] = _scores(tones, [tokens_of(conda[row].text) for row in rows])[:, RUDE]
        for game in (game for game in unseen if game.teams):
            lines = [line for line in game_lines(game) if _KILLING_OR_LYING.search(line[0])]
            for line, score in zip(lines, _scores(tones, lines)[:, RUDE], strict=True):
                talk[game.source].append((game.id, is_offensive(line), score > 0.5))
        others = others or [_written_table(tones), _emotion_table(tones, folder)]
    toxic = np.array([utterance.toxic for utterance in conda])
    flagged = rudeness > 0.5
    conda_table = ResultTable(
        "Rudeness on CONDA's Dota 2 chat, split by match",
        ["lines", "AUC", "toxic lines over 0.5", "other lines over 0.5"],
        [[len(conda), _auc(toxic, rudeness, matches), *(_share(flagged[s], matches[s]) for s in (toxic, ~toxic))]],
    )
    return [conda_table, _false_alarm_table(talk), *others]


def _false_alarm_table(talk: dict[str, list[tuple[str, bool, bool]]]) -> ResultTable:
    rows: list[list[Cell]] = []
    every = [line for lines in talk.values() for line in lines]
    for source, lines in [*sorted(talk.items()), ("all", every)]:
        if lines:
            games, offensive, flagged = map(np.array, zip(*lines, strict=True))
            ordinary = _share(flagged[~offensive], games[~offensive])
            rows.append([source, int((~offensive).sum()), ordinary, len(lines), _share(flagged, games)])
    return ResultTable(
        "Werewolf lines about killing and lying with `rude` over 0.5, split by game",
        ["games", "ordinary lines", "over 0.5", "with swearing and insults", "over 0.5 of those"],
        rows,
        "A line is ordinary if it has no word from the lists of oaths and insults. Nobody has labelled these lines.",
    )


def _written_table(tones: Tones) -> ResultTable:
    texts, labels = zip(*held_out(), strict=True)
    rude, each = np.array(labels), np.arange(len(texts))
    scores = _scores(tones, [written_line(text) for text in texts])[:, RUDE]
    shares = (_share(scores[side] > 0.5, each[side]) for side in (rude, ~rude))
    return ResultTable(
        "Rudeness on everyday English",
        ["lines", "AUC", "rude lines over 0.5", "other lines over 0.5"],
        [[len(texts), _auc(rude, scores, each), *shares]],
        "Written and labelled by a language model, and kept out of training.",
    )


def _emotion_table(tones: Tones, folder: Path) -> ResultTable:
    comments = read_emotions(folder, "dev")
    scores, each = _scores(tones, [tokens_of(text) for text, _ in comments]), np.arange(len(comments))
    rows = []
    for name, tone in (("kind", KIND), ("funny", FUNNY)):
        truth = np.array([emotion_targets(emotions)[tone] > 0 for _, emotions in comments])
        rows.append([name, len(comments), _auc(truth, scores[:, tone], each)])
    return ResultTable("Other tones on GoEmotions' development set", ["tone", "lines", "AUC"], rows)


def _scores(tones: Tones, lines: Sequence[Line]) -> np.ndarray:
    return np.array([score_tones(tones, text, line, scratch.work) for text, line in lines]).reshape(-1, 4)


def _auc(truth: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> Interval:
    return bootstrap(lambda rows: rank_auc(truth[rows], scores[rows]), groups, _ROUNDS)


def _share(flags: np.ndarray, groups: np.ndarray) -> Interval | None:
    return bootstrap(lambda rows: float(flags[rows].mean()), groups, _ROUNDS) if len(flags) else None
