"""Judges TAC on a study as the paper does, and again without the choices that flatter it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...experiments.results import Cell, Progress, ResultTable, no_progress
from ...oneshot.clusters import Range
from ...oneshot.hierarchy import cluster_counts, partitions
from ...oneshot.measures import Scores
from ..coding.findings import Finding, Findings
from .from_text import FromText, attribute_table, estimate_from_text
from .profiler import Profiler
from .published import Published, published
from .splits import Splits
from .study import Study
from .train import estimate_all
from .tsvm import transductive_svm

Sweep = Mapping[int, Scores]
"""Scores by the number of clusters or neighbours."""

_MEASURES = ("accuracy", "macro F1", "weighted F1")
_WORDS = "tf-idf"
_TIE = 0.001


class _Clustered(NamedTuple):
    """The people under one description, cut into each number of clusters."""

    scaled: np.ndarray
    cuts: dict[int, np.ndarray]

    @classmethod
    def of(cls, values: np.ndarray) -> "_Clustered":
        counts = cluster_counts(len(values))
        return cls(Range.of(values).scale(values), dict(zip(counts, partitions(values, counts), strict=True)))

    def sweep(self, splits: Splits) -> Sweep:
        return {count: splits.tac(clusters) for count, clusters in self.cuts.items()}

    def nested(self, splits: Splits) -> Scores:
        return splits.nested_tac(list(self.cuts.values()))


def evaluate(
    study: Study,
    clusters: int | None = None,
    splits: int = 5000,
    *,
    ablations: bool = True,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Findings:
    """The headline is TAC's with `clusters`, or else the nested figure; over several games, it is their mean."""
    attributes = study.rated or estimate_all(Profiler.shipped().traits, study.texts or ())
    if clusters and clusters > len(attributes.values):
        raise ValueError(f"{len(attributes.values)} people cannot form {clusters} clusters")
    progress(0, len(study.choices))
    main = _Clustered.of(attributes.values)
    others = _other_descriptions(study, attributes.values) if ablations else {}
    from_text = estimate_from_text(study, seed) if ablations else None

    games, details = {}, []
    for done, (game, choices) in enumerate(study.choices.items(), 1):
        judged = _Game(game, choices, Splits(choices, splits, seed), main, clusters)
        games[game] = judged.headline()
        details += [judged.against_baselines(), judged.by_action(), judged.by_clusters()]
        if ablations:
            details += judged.ablations(others)
        if from_text:
            details.append(judged.from_text(from_text))
        progress(done, len(study.choices))

    headline: dict[str, Any] = {
        measure: float(np.mean([figures[measure] for figures in games.values()])) for measure in Scores._fields[:3]
    }
    headline |= {"clusters": clusters, "splits": splits, "people": len(attributes.values), "games": games}
    headline["attributes"] = "rated" if study.rated else "estimated by the shipped model"
    if from_text:
        headline["attribute_r"] = float(from_text.correlations.mean())
        details.append(attribute_table(from_text))
    if not study.rated:
        note = "No rated attributes were given, so they are the shipped model's estimates from the texts."
        details.insert(0, Finding(ResultTable("Attributes", note=note)))
    return Findings(headline, details)


def _other_descriptions(study: Study, attributes: np.ndarray) -> dict[str, _Clustered]:
    described = {}
    for name, values in study.other_features.items():
        described[f"TAC on {name}"] = _Clustered.of(values)
        if name != _WORDS:  # Thousands of word columns would drown the attributes.
            described[f"TAC plus {name}"] = _Clustered.of(np.hstack([attributes, values]))
    return described


class _Game:
    def __init__(
        self, name: str, choices: Sequence[str], splits: Splits, main: _Clustered, clusters: int | None
    ) -> None:
        self.name, self.choices, self.splits, self.main, self.clusters = name, choices, splits, main, clusters
        self.paper: Published | None = published(name, choices)
        self.sweep, self.nested = main.sweep(splits), main.nested(splits)
        self.best = _ranked(self.sweep)[0]
        self.asked = splits.tac(partitions(main.scaled, [clusters])[0]) if clusters else self.nested
        shares = splits.shares()
        self.baselines = {
            "majority": splits.guess(np.eye(len(shares))[shares.argmax()]),
            "random guess": splits.guess(np.ones(len(shares))),
            "weighted guess": splits.guess(shares),
        }

    def headline(self) -> dict[str, Any]:
        def named(scores: Scores) -> dict[str, Any]:
            return scores._asdict() | {"class_f1": dict(zip(self.splits.actions, scores.class_f1, strict=True))}

        best = named(self.sweep[self.best]) | {"clusters": self.best}
        baselines = {name.replace(" ", "_"): named(scores) for name, scores in self.baselines.items()}
        return named(self.asked) | {"nested": named(self.nested), "best": best} | baselines

    def against_baselines(self) -> Finding:
        methods = {f"TAC, {self.clusters} clusters": self.asked} if self.clusters else {}
        methods["TAC, nested"] = self.nested
        methods[f"TAC, best on the test people ({self.best} clusters)"] = self.sweep[self.best]
        note = (
            f"Means over {len(self.splits.tests):,} random splits that each test a tenth of the people. Nested: each "
            "split picks its number of clusters from its training people alone, so expect that figure on new people. "
            "The baselines are expected scores, given everyone's choices."
        )
        return Finding(self._measures("TAC and the baselines", methods | self.baselines, note))

    def by_action(self) -> Finding:
        methods = {"TAC": self.sweep[self.best]} | self.baselines
        rows = [[name, *_percent(scores.class_f1)] for name, scores in methods.items()]
        columns = ["method", *self.splits.actions]
        if self.paper:
            columns += [f"paper: {action}" for action in self.splits.actions]
            rows = [[*row, *map(float, self.paper.class_f1[name])] for name, row in zip(methods, rows, strict=True)]
        note = f"TAC has {self.best} clusters, the best number by macro F1."
        return Finding(self._table("F1 of each choice", columns, rows, note))

    def by_clusters(self) -> Finding:
        majority = _percent(self.baselines["majority"][:2])
        rows = [[count, *_percent(scores[:3]), *majority] for count, scores in self.sweep.items()]
        columns = ["clusters", *_MEASURES, "majority's accuracy", "majority's macro F1"]
        return Finding(self._table("TAC by number of clusters", columns, rows), "lines")

    def ablations(self, others: Mapping[str, _Clustered]) -> list[Finding]:
        sweeps = {
            "TAC": self.sweep,
            "k-NN": self.splits.nearest_neighbours(self.main.scaled),
            "transductive SVM": {0: transductive_svm(self.splits, self.main.scaled)},
        } | {name: clustered.sweep(self.splits) for name, clustered in others.items()}
        columns = ["method", "setting", *_MEASURES, *(f"paper: {measure}" for measure in _MEASURES if self.paper)]
        note = "The setting is the number of clusters or neighbours, ranked by macro F1 on the test people."
        tables = []
        for place, which in enumerate(("best", "median")):
            rows = []
            for name, sweep in sweeps.items():
                setting = _ranked(sweep)[len(sweep) // 2 if place else 0]
                row: list[Cell] = [name, setting or None, *_percent(sweep[setting][:3])]
                if self.paper:
                    printed = self.paper.ablations.get(name)
                    row += map(float, printed[place]) if printed else [None] * len(_MEASURES)
                rows.append(row)
            ties = self._median_ties() if place else ""
            tables.append(Finding(self._table(f"ablations at the {which} setting", columns, rows, note + ties)))
        return tables

    def _median_ties(self) -> str:
        """Which of several close settings is the median is chance, though their accuracies can differ."""
        median = self.sweep[_ranked(self.sweep)[len(self.sweep) // 2]].macro_f1
        close = [
            f"{count} clusters (accuracy {100 * scores.accuracy:.1f})"
            for count, scores in self.sweep.items()
            if abs(scores.macro_f1 - median) < _TIE
        ]
        return f" For TAC's median these tie within 0.1: {', '.join(close)}." if len(close) > 1 else ""

    def from_text(self, text: FromText) -> Finding:
        estimated = _Clustered.of(text.estimates)
        sweep = estimated.sweep(self.splits)
        best = _ranked(sweep)[0]
        methods = {
            "rated attributes, nested": self.nested,
            "estimated attributes, nested": estimated.nested(self.splits),
            f"estimated attributes, best on the test people ({best} clusters)": sweep[best],
            "a trained model on a newcomer's text": text.newcomers(self.choices, self.clusters),
            **self.baselines,
        }
        note = (
            "Each person's attributes are estimated by a model that had not seen them. The newcomer's figure is from "
            "10-fold cross-validation of the model that `oneshot train` writes: the nearest of its frozen clusters."
        )
        return Finding(self._measures("choices from text alone", methods, note))

    def _measures(self, title: str, methods: Mapping[str, Scores], note: str) -> ResultTable:
        rows = [[name, *_percent(scores[:3])] for name, scores in methods.items()]
        return self._table(title, ["method", *_MEASURES], rows, note)

    def _table(self, title: str, columns: list[str], rows: Sequence[Sequence[Cell]], note: str = "") -> ResultTable:
        return ResultTable(f"{self.name}: {title} (%)", columns, rows, note, decimals=1)


def _ranked(sweep: Sweep) -> list[int]:
    return sorted(sweep, key=lambda setting: -sweep[setting].macro_f1)


def _percent(shares: Sequence[Any]) -> list[Cell]:
    return [100 * float(share) for share in shares]
