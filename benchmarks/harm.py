"""The harm model beside unitary/toxic-bert, on the same held-out lines and one core. It needs the `teacher` extra."""

import random
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from tellstream.models.base.corpus import TrainingData
from tellstream.models.harm import study
from tellstream.models.harm.component import Harm
from tellstream.models.harm.pretrained import ToxicBert
from tellstream.streams.corpora import read_games
from tests.support.corpora import GAMES

from .commands import Row

_PEERS_LABELS = {"rude": "toxic", "hate": "identity_hate", "threat": "threat", "sexual": "obscene"}


def measure(quick: bool) -> list[Row]:
    import_module("torch").set_num_threads(1)
    games = [game for name in ("mafiascum", "onuw", "salem") for game in read_games(GAMES / f"{name}.jsonl.gz")]
    model, held_out = study.fit_without_a_sixth(TrainingData(games, GAMES.parent))
    ours, peer, rows = study.scorer(model), ToxicBert(), []

    def theirs(texts: Any) -> dict[str, Any]:
        scores = peer.scores(texts)
        return {output: scores[label] for output, label in _PEERS_LABELS.items()}

    for output, source, lines in study.trials(held_out):
        # The peer is too slow for them all.
        sample = random.Random(0).sample(lines, min(len(lines), 100 if quick else 600))
        whole, mine, peers = (
            study.auc(*trial) for trial in ((ours, output, lines), (ours, output, sample), (theirs, output, sample))
        )
        beside = "toxic-bert has no such label" if peers is None else f"toxic-bert {peers:.3f} on those {len(sample)}"
        rows.append(
            (f"AUC of `{output}` on {source}", f"{whole:.3f} on {len(lines):,}; {mine:.3f} on {len(sample)}", beside)
        )
    harm = model.derived(Harm.load)
    for source in ("gametox", "dynahate"):
        texts = [line.text for line in held_out[source]]
        speeds = _speed(lambda texts: list(map(harm.check, texts)), texts * 10), _speed(peer.scores, texts[:400])
        rows.append((f"{source} lines per CPU-second", f"{speeds[0]:,.0f}", f"toxic-bert {speeds[1]:,.0f}, in batches"))
    return rows


def _speed(score: Callable[[list[str]], object], texts: list[str]) -> float:
    started = time.process_time()
    score(texts)
    return len(texts) / (time.process_time() - started)
