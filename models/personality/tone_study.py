"""Judges the learned tones on lines that the model has not seen."""

import numpy as np

from ..base.corpus import TrainingData
from ..base.scratch import scratch
from ..base.text.lines import tokens_of
from ..experiments.counting import rank_auc
from ..experiments.results import Cell, ResultTable
from ..experiments.significance import bootstrap
from .tone_data import emotion_targets, read_emotions, tone_folder, training_examples
from .tone_fit import fit_tones
from .tone_kernel import FUNNY, KIND, TONE_NAMES, score_tones

_ROUNDS = 400
_TITLE = "Tones on GoEmotions' development set"


def study(data: TrainingData) -> list[ResultTable]:
    folder = tone_folder(data)
    if folder is None:
        return [ResultTable(_TITLE, note="Not run: it needs the corpora's tone/ folder.")]
    tones, comments = fit_tones(training_examples(folder, data.games), [KIND, FUNNY]), read_emotions(folder, "dev")
    scores = np.array([score_tones(tones, *tokens_of(text), scratch.work) for text, _ in comments])

    def row(tone: int) -> list[Cell]:
        truth = np.array([emotion_targets(emotions)[tone] > 0 for _, emotions in comments])
        auc = bootstrap(lambda rows: rank_auc(truth[rows], scores[rows, tone]), np.arange(len(comments)), _ROUNDS)
        return [TONE_NAMES[tone], len(comments), auc]

    return [ResultTable(_TITLE, ["tone", "lines", "AUC"], [row(KIND), row(FUNNY)])]
