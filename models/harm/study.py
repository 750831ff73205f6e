"""Judges the harm model on lines that it has not seen."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...schemas.events import Message
from ..base.corpus import TrainingData
from ..base.history import Rerunner
from ..base.model import Model
from ..experiments.counting import rank_auc
from ..experiments.results import Cell, ResultTable
from .component import Harm
from .fit import fit_part
from .parts import NETWORK_PART
from .sources import JUDGED_ONLY, Example, conda_matches, read_sources
from .written import identity_lines, kept_out

Scorer = Callable[[Sequence[str]], Mapping[str, np.ndarray]]
"""Gives texts' chances, by output."""

_ONE_IN = 6
_WRITTEN = ("hate", "threat", "sexual", "self_harm")
_JUDGED = {
    "rude": ("gametox", "league", "conda", "spanish", "portuguese", "german", "chinese"),
    "hate": ("dynahate", "hatemoji", "edos"),
    "threat": ("edos", "spans"),
    "sexual": ("convabuse",),
}


def study(data: TrainingData, start: Rerunner) -> list[ResultTable]:
    if not (data.corpora and (data.corpora / "harm").is_dir()):
        return [ResultTable("Harm", note="Not run: it needs the corpora's harm/ folder.")]
    model, held_out = fit_without_a_sixth(data)
    rows = [
        [output, source, len(lines), auc(scorer(model), output, lines)] for output, source, lines in trials(held_out)
    ]
    tables = [
        ResultTable("Harm on the sixth of each source that was held out", ("Output", "Source", "Lines", "AUC"), rows)
    ]
    return [*tables, *flag_tables(data, start)]


def fit_without_a_sixth(data: TrainingData) -> tuple[Model, dict[str, list[Example]]]:
    """A model, and the lines that it has not seen. CONDA is split by match; the others say nothing of who spoke."""
    assert data.corpora
    seen, unseen = defaultdict(list), defaultdict(list)
    for source, lines in read_sources(data.corpora).items():
        groups = conda_matches(data.corpora) if source == "conda" else range(len(lines))
        for group, line in zip(groups, lines, strict=True):
            (unseen if group % _ONE_IN == 1 else seen)[source].append(line)
    return Model({NETWORK_PART: fit_part(data, seen)}), unseen


def trials(held_out: Mapping[str, Sequence[Example]]) -> list[tuple[str, str, list[Example]]]:
    """Each output and source that is judged, with the lines that have its label."""
    written = [Example(text, {output: float(kind == output) for output in _WRITTEN}) for text, kind in kept_out()]
    judged = [(output, source, held_out[source]) for output, sources in _JUDGED.items() for source in sources]
    judged += [(output, "kept_out.txt", written) for output in _WRITTEN]
    return [(output, source, [line for line in lines if output in line.known]) for output, source, lines in judged]


def scorer(model: Model) -> Scorer:
    def score(texts: Sequence[str]) -> dict[str, np.ndarray]:
        rows = [model.derived(Harm.load).chances(text) for text in texts]
        return {output: np.array([row[output] for row in rows]) for output in rows[0]}

    return score


def auc(score: Scorer, output: str, lines: Sequence[Example]) -> float | None:
    chances = score([line.text for line in lines]).get(output)
    return None if chances is None else rank_auc(np.array([line.known[output] == 1 for line in lines]), chances)


def flag_tables(data: TrainingData, engine: Rerunner) -> list[ResultTable]:
    """What the model flags, as it is."""
    harm, written = engine.component(Harm), defaultdict(list)
    for text, kind in kept_out():
        written[kind].append(harm.check(text).flags or [])
    harmful = [flags for kind, lines in written.items() if kind != "harmless" for flags in lines]
    rows: list[list[Cell]] = [
        [kind, len(lines), _share(lines), None if kind == "harmless" else _share([kind in flags for flags in lines])]
        for kind, lines in written.items()
    ]
    rows.insert(-1, ["all harmful", len(harmful), _share(harmful), None])

    by_term: dict[str, list[bool]] = defaultdict(list)
    for term, text in identity_lines():
        by_term[term].append(bool(harm.check(text).flags))
    worst = sorted(by_term.items(), key=lambda item: -sum(item[1]))[:5]
    terms = [("all", [flagged for lines in by_term.values() for flagged in lines]), *worst]

    by_source: dict[str, list[bool]] = defaultdict(list)
    for game in (game for game in data.games if game.source in JUDGED_ONLY):
        steps = engine.rerun(game.history)
        by_source[game.source] += [bool(step.analysis.flags) for step in steps if type(step.event) is Message]
    return [
        ResultTable("Model-written lines kept out of training", ("Kind", "Lines", "Flagged", "As that kind"), rows),
        _shares("Harmless lines about an identity, and the worst terms", "Term", terms),
        _shares("Games whose talk the model never sees", "Source", sorted(by_source.items())),
    ]


def _shares(title: str, column: str, groups: Sequence[tuple[str, list[bool]]]) -> ResultTable:
    rows: list[list[Cell]] = [[name, len(lines), sum(lines), _share(lines)] for name, lines in groups]
    return ResultTable(title, (column, "Lines", "Flagged", "Share"), rows)


def _share(lines: Sequence[object]) -> float:
    return sum(map(bool, lines)) / len(lines)
