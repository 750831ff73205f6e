"""Machine coding beside scikit-learn doing the same work, and TAC, in CPU time, on simulated data."""

import random
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer

import tellstream.models.base.text
from tellstream.models.oneshot.hierarchy import CLUSTER_COUNTS, partitions
from tellstream.models.studies.coding.forest import ForestClassifier, ForestRegressor
from tellstream.models.studies.coding.messages import Messages, Settings
from tellstream.models.studies.coding.train import CodingTask
from tellstream.models.studies.oneshot.profiler import Profiler
from tellstream.models.studies.oneshot.splits import Splits

Row = tuple[str, str, str]
SPLITS = 5000


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _texts(count: int, length: int) -> list[str]:
    """Words drawn by Zipf's law."""
    rng = random.Random(0)
    words = Path(tellstream.models.base.text.__file__).with_name("common_words.txt").read_text().split()
    rng.shuffle(words)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(rng.choices(words, weights, k=rng.randint(length // 4, 2 * length))) for _ in range(count)]


def _coding(count: int) -> list[Row]:
    texts, rng = _texts(count, 20), random.Random(1)
    levels = [min(3, text.count("ing") // 2 + (rng.random() < 0.3)) for text in texts]
    lesson = CodingTask(Messages(texts, list(map(str, levels))), Settings("english"))
    counts = lesson.counts[:, np.flatnonzero(lesson.counts.sum(axis=0) >= 5)]
    ForestClassifier(1).fit(counts, levels).predict(counts)
    rows = []
    for kind, ours, peer in (
        ("classifier", ForestClassifier(), RandomForestClassifier(100)),
        ("regressor", ForestRegressor(), RandomForestRegressor(100, max_features=1 / 3, min_samples_split=6)),
    ):
        ours_took = _seconds(lambda ours=ours: ours.fit(counts, levels))
        peer_took = 5 * _seconds(lambda peer=peer: peer.fit(counts, levels))
        what = f"500-tree forest {kind}, {count:,} messages"
        rows.append((what, f"{ours_took:.2f} s", f"scikit-learn {peer_took:.2f} s (5 times 100 trees)"))

    coder, lines = lesson.coder(), _texts(2 * count, 12)[count:][:300]
    vectorizer = CountVectorizer(min_df=5)
    forest = RandomForestClassifier(500, max_samples=min(count, 1000)).fit(vectorizer.fit_transform(texts), levels)
    each = _seconds(lambda: [coder.code(line) for line in lines]) / len(lines)
    peer_each = _seconds(lambda: [forest.predict(vectorizer.transform([line])) for line in lines[:10]]) / 10
    what = f"code one line, coder trained on {count:,} messages"
    return [*rows, (what, f"{1000 * each:.2f} ms", f"scikit-learn's forest {1000 * peer_each:.1f} ms")]


def _sweep() -> Row:
    rng = np.random.default_rng(0)
    attributes, choices = rng.random((271, 24)), rng.integers(2, size=271)

    def ours() -> None:
        splits = Splits(choices.astype(str).tolist(), SPLITS)
        for clusters in partitions(attributes, CLUSTER_COUNTS):
            splits.tac(clusters)

    what = f"TAC's sweep of one game: 29 cluster counts, {SPLITS:,} splits"
    return what, f"{_seconds(ours):.2f} s", "none"


def _profile() -> Row:
    profiler, texts = Profiler.shipped(), _texts(200, 220)
    each = _seconds(lambda: [profiler.predict(text) for text in texts]) / len(texts)
    return "traits and choices from a 250-word profile", f"{1000 * each:.2f} ms", "none"


def measure(quick: bool) -> list[Row]:
    sizes = (850,) if quick else (850, 5000)
    return [*(row for size in sizes for row in _coding(size)), _sweep(), _profile()]


if __name__ == "__main__":
    for row in measure(quick=False):
        print(*row, sep=" | ")
