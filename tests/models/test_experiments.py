import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tellstream.app.cli.printing import print_tables, progress_bar
from tellstream.models.experiments import metrics
from tellstream.models.experiments.folds import balanced_folds, equal_priors, folds_from, grouped_folds
from tellstream.models.experiments.results import Interval, ResultTable
from tellstream.models.experiments.runner import OutOfFold, cross_validate, learning_curve
from tellstream.models.experiments.selection import TopInformationGain, information_gain
from tellstream.models.experiments.significance import bootstrap, permutation_test, with_interval

columns = st.lists(st.integers(0, 6), min_size=2, max_size=60)


def noisy_rows(count=120, signal=1.5):
    labels = np.arange(count) % 2
    return np.random.default_rng(0).normal(size=(count, 4)) + signal * labels[:, None], labels


@given(columns.filter(lambda groups: len(set(groups)) > 1), st.integers(2, 10))
def test_grouped_folds_test_each_row_once_and_never_split_a_group(groups, count):
    folds, groups = grouped_folds(groups, count), np.array(groups)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(groups)))
    assert all(not set(groups[train]) & set(groups[test]) for train, test in folds)


@given(columns, st.integers(2, 10))
def test_balanced_folds_spread_each_value_evenly(column, count):
    folds, column = balanced_folds(column, count), np.array(column)
    for value in set(column):
        assert np.ptp([np.sum(column[fold.test] == value) for fold in folds]) <= 1


def test_one_group_cannot_be_cross_validated():
    with pytest.raises(ValueError, match="at least 2 groups; found 1"):
        grouped_folds(["g", "g"])


def test_equal_priors_draws_as_many_of_each_class():
    labels = np.array(list("aaaaaabb"))
    assert sorted(labels[equal_priors(labels, 4, replace=True)]) == list("aaaabbbb")


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC(random_state=0), Ridge()])
def test_predictions_equal_scikit_learns(estimator):
    rows, labels = noisy_rows()
    folds = balanced_folds(labels, 5)
    result = cross_validate(estimator, rows, labels, folds)
    assert result.predicted == pytest.approx(cross_val_predict(estimator, rows, labels, cv=folds))
    assert (metrics.auc if len(result.classes) else metrics.correlation)(result) > 0.7


def test_texts_a_lone_class_and_an_unseen_class():
    texts, labels = ["yes sir", "yes", "no way", "no sir", "hello"], ["y", "y", "n", "n", "hi"]
    model = make_pipeline(CountVectorizer(), LinearSVC())
    result = cross_validate(model, texts, labels, folds_from([0, 1, 0, 1, 2]))
    assert result.scores[4].argmin() == list(result.classes).index("hi")
    assert list(cross_validate(model, texts, labels, folds_from([0, 0, 1, 1, 1])).predicted[2:]) == ["y"] * 3


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=30))
def test_metrics_equal_scikit_learns(rows):
    truth, predicted, score = np.array(rows).T
    result = OutOfFold(truth, predicted, score[:, None], np.arange(4))
    expected = reference.precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)[:3]
    assert [metrics.macro_precision(result), metrics.macro_recall(result), metrics.macro_f1(result)] == pytest.approx(
        expected
    )
    assert metrics.kappa(result) == pytest.approx(reference.cohen_kappa_score(truth, predicted), nan_ok=True)
    if 0 < np.mean(truth == 3) < 1:
        assert metrics.auc(result) == pytest.approx(reference.roc_auc_score(truth == 3, score))
    else:
        assert math.isnan(metrics.auc(result))


def test_an_interval_is_wider_when_rows_come_in_groups():
    values = np.repeat(np.random.default_rng(0).normal(size=20), 25)
    by_row = bootstrap(lambda rows: values[rows].mean(), np.arange(500), 300)
    by_group = bootstrap(lambda rows: values[rows].mean(), np.arange(500) // 25, 300)
    assert by_group.value == by_row.value == values.mean()
    assert (by_group.high - by_group.low) / (by_row.high - by_row.low) == pytest.approx(5, rel=0.3)


def test_the_learning_curve_rises():
    rows, labels = noisy_rows()
    (few, first), (many, last) = learning_curve(
        LogisticRegression(), rows, labels, balanced_folds(labels, 4), [0.02, 1]
    )
    assert (few, many) == (2, 90)
    assert metrics.accuracy(first) < with_interval(metrics.accuracy, last).low


def test_the_permutation_test_tells_signal_from_noise():
    steps = []

    def p(signal):
        rows, labels = noisy_rows(signal=signal)
        folds = balanced_folds(labels, 3)
        return permutation_test(
            GaussianNB(), rows, labels, folds, metrics.accuracy, 19, progress=lambda *step: steps.append(step)
        ).p

    assert p(1.5) == 1 / 20
    assert steps[-1] == (20, 20)
    assert p(0) > 0.1


def test_information_gain_is_in_bits():
    rows, labels = np.array([[1, 1, 0, 1], [2, 0, 0, 1], [0, 1, 0, -1], [0, 0, 0, -1]]), list("aabb")
    assert information_gain(rows, labels) == pytest.approx([1, 0, 0, 1])
    assert TopInformationGain(2).fit_transform(rows, labels).tolist() == rows[:, [0, 3]].tolist()


def test_tables_show_users_text_as_text(capsys):
    hostile = "[bold]x[/] :smile: \x1b[2J\u202e"
    table = ResultTable(hostile, [hostile, "AUC"], [[hostile, Interval(0.5, 0.25, 0.75)], ["b", math.nan]], hostile)
    with progress_bar(hostile) as step:
        step(1, 2)
    print_tables([table])
    out, err = capsys.readouterr()
    assert out.count(r"[bold]x[/] :smile: \x1b[2J\u202e") == 4
    assert "0.500 (0.250 to 0.750)" in out
    assert not err.strip()


def test_tables_as_json(capsys):
    print_tables([ResultTable("t", "abc", [[np.int64(3), np.float32("nan"), Interval(0.5, 0.25, 1.0)]])], as_json=True)
    (table,) = json.loads(capsys.readouterr().out)["tables"]
    assert table["rows"] == [[3, None, {"value": 0.5, "low": 0.25, "high": 1.0}]]
