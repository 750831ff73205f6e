"""TAC, its baselines and the shipped profiler, as a library user calls them."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import accuracy_score, f1_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.utils.estimator_checks import check_estimator

from tellstream.models import Analyzer, Model
from tellstream.models.oneshot.hierarchy import cluster_counts, partitions
from tellstream.models.oneshot.tac import TAC
from tellstream.models.studies.oneshot.profiler import Profiler
from tellstream.models.studies.oneshot.splits import Splits
from tellstream.models.studies.oneshot.tsvm import transductive_svm

RNG = np.random.default_rng(0)
ATTRIBUTES = RNG.random((60, 3)) * [1, 10, 100]
NOISY = np.where(ATTRIBUTES[:, 0] + RNG.normal(0, 0.2, 60) > 0.5, "go", "stop")
SHIPPED = Profiler.shipped()


def refitted(splits, predict):
    """The three measures, by scikit-learn, with a model fitted afresh on each split."""
    scores = []
    for test in splits.tests:
        truth, predicted = splits.choices[test], predict(test)
        f1 = [
            f1_score(truth, predicted, labels=[0, 1], average=kind, zero_division=0) for kind in ("macro", "weighted")
        ]
        scores.append([accuracy_score(truth, predicted), *f1])
    return np.mean(scores, axis=0)


def test_tac_passes_scikit_learns_checks():
    check_estimator(TAC(unlabelled=-99), on_skip=None)


def test_tac_clusters_the_scaled_attributes_by_wards_method():
    ours = TAC(5).fit(ATTRIBUTES, NOISY).labels_
    theirs = AgglomerativeClustering(5).fit_predict(minmax_scale(ATTRIBUTES))
    assert len(set(zip(ours, theirs, strict=True))) == 5


def test_tac_predicts_the_unlabelled_and_newcomers_by_their_cluster():
    tac = TAC(2, unlabelled="?").fit([[0], [1], [2], [3], [10], [11]], ["a", "a", "b", "?", "b", "?"])
    assert tac.transduction_.tolist() == ["a", "a", "b", "a", "b", "b"]
    assert tac.predict([[2], [-5], [8]]).tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("clusters", [3, None])
def test_all_splits_at_once_equal_refitting_tac_on_each(clusters):
    splits, untied = Splits(NOISY.tolist(), 40), []

    def fitted(test):
        hidden = splits.choices.copy()
        hidden[test] = -1
        return TAC(clusters).fit(ATTRIBUTES, hidden)

    for test in splits.tests:
        tac = fitted(test)
        if np.ptp(tac.votes_[tac.labels_[test]], axis=1).all():
            untied.append(test)
    assert len(untied) >= 10
    splits.tests = np.array(untied)
    cuts = partitions(ATTRIBUTES, [clusters] if clusters else cluster_counts(60))
    scores = splits.tac(cuts[0]) if clusters else splits.nested_tac(cuts)
    assert scores[:3] == pytest.approx(refitted(splits, lambda test: fitted(test).transduction_[test]))


def test_all_splits_at_once_equal_refitting_nearest_neighbours_on_each():
    splits, scaled = Splits(NOISY.tolist(), 10), minmax_scale(ATTRIBUTES)

    def predict(test, count):
        train = np.setdiff1d(np.arange(60), test)
        return KNeighborsClassifier(count).fit(scaled[train], splits.choices[train]).predict(scaled[test])

    for count, scores in splits.nearest_neighbours(scaled).items():
        assert scores[:3] == pytest.approx(refitted(splits, lambda test, count=count: predict(test, count)))


def test_the_transductive_svm_finds_a_linear_rule_and_nothing_in_noise():
    rng = np.random.default_rng(1)
    points = rng.random((300, 3))
    by_rule, by_chance = points.argmax(axis=1), rng.integers(3, size=300)
    assert transductive_svm(Splits(by_rule.astype(str).tolist(), 30), points).accuracy > 0.8
    assert transductive_svm(Splits(by_chance.astype(str).tolist(), 30), points).accuracy < 0.45


@pytest.mark.parametrize(
    ("attribute", "high", "low"),
    [
        ("adventurous", "We hiked across Peru and rafted down a river.", "I revise for my algebra exam at home."),
        ("optimistic", "Every day is a gift and I feel lucky.", "Everything is awful and nobody cares."),
        ("competitive", "I race bicycles and came first in the league.", "My grandmother bakes bread for us."),
    ],
)
def test_the_shipped_model_tells_plain_cases_apart(attribute, high, low):
    assert SHIPPED.predict(high)[0][attribute] > SHIPPED.predict(low)[0][attribute]


@given(st.text())
def test_any_profile_event_yields_24_traits_and_three_choices(text):
    prediction = Analyzer().analyze({"game": "g", "type": "profile", "player": "ana", "text": text})
    assert (prediction["traits"], prediction["choices"]) == SHIPPED.predict(text)
    assert list(prediction["choices"]) == ["chicken", "box", "door"]
    assert len(prediction["traits"]) == 24
    assert all(0 <= value <= 5 for value in prediction["traits"].values())


def test_the_profiler_loads_without_scikit_learn_or_scipy():
    code = (
        "import sys; from tellstream.models.studies.oneshot.profiler import Profiler; Profiler.shipped().predict('hi');"
    )
    subprocess.run([sys.executable, "-c", code + "sys.exit(bool({'sklearn', 'scipy'} & set(sys.modules)))"], check=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (None, "not written by"),
        ({"format": 99}, "format 99"),
        ({"traits": ["one"]}, "damaged"),
        ({"words": []}, "damaged"),
    ],
)
def test_files_that_are_not_a_profilers_are_refused(change, message):
    files = Model.shipped().folder("profile")
    about = json.loads(files.pop("profile.json"))
    with pytest.raises(ValueError, match=message):
        Profiler.from_files(files | ({"profile.json": json.dumps(about | change).encode()} if change else {}))
