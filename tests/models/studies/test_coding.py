"""The coders' parts, as a library user calls them."""

import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from tellstream.models.base.model import Model, pack_arrays
from tellstream.models.studies.coding.coder import Coder
from tellstream.models.studies.coding.forest import ForestClassifier, ForestRegressor
from tellstream.models.studies.coding.messages import Messages, Settings
from tellstream.models.studies.coding.tokens import Stems, recognise_language
from tellstream.models.studies.coding.train import CodingTask

TEXTS = [f"{who} {verb} the {what}" for who in ("we", "they") for verb in ("take", "fear") for what in "abcdefgh"]
LABELS = ["10" if text.startswith("they") else "9" if "take" in text else "-1" for text in TEXTS]


@cache
def lesson(method, stop_words=()):
    return CodingTask(Messages(TEXTS, LABELS), Settings("english", stop_words, method, min_count=3, trees=20))


@cache
def files(method):
    return lesson(method).coder().files()


@pytest.mark.parametrize(
    ("text", "language", "stems"),
    [
        ("I think that the Teams aren’t choosing X!", "english", ["think", "team", "choos"]),
        ("Ich wähle die weißen Felder, nicht X", "german", ["wahl", "weiss", "feld"]),
        ("Ich wa\u0308hle das", "german", ["wahl"]),
        ("gg wp x", "none", ["gg", "wp"]),
    ],
)
def test_tokens_are_stemmed_in_the_texts_language(text, language, stems):
    assert recognise_language([text]) == language
    assert Stems(language, ["x"])(text) == stems


def test_the_default_coder_ignores_every_form_of_the_users_stop_words():
    coder = lesson("blend", ("fears",)).coder()
    assert coder.probabilities("we Fear the a").tolist() == coder.probabilities("we the a").tolist()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ForestClassifier(300), RandomForestClassifier(100, random_state=0)),
        (ForestRegressor(300), RandomForestRegressor(100, max_features=1 / 3, min_samples_split=6, random_state=0)),
    ],
)
def test_the_forests_agree_with_scikit_learns(ours, theirs):
    counts = np.random.default_rng(0).poisson(0.8, (600, 16))
    levels = (counts[:, 0] >= 2).astype(int) + ((counts[:, 1] > 0) & (counts[:, 2] == 0))
    ours.fit(sparse.csr_array(counts[:400]), levels[:400])
    theirs.fit(counts[:400], levels[:400])
    assert np.abs(ours.predict(sparse.csr_array(counts[400:])) - theirs.predict(counts[400:])).mean() < 0.06
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_, abs=0.04)


@given(arrays(int, (12, 4), elements=st.integers(0, 40)), arrays(float, 12, elements=st.integers(-3, 3)))
def test_a_forest_stays_within_its_labels_and_ignores_rare_tokens(counts, levels):
    rows = sparse.csr_array(counts)
    forest = ForestRegressor(5, min_count=30).fit(rows, levels)
    predicted = forest.predict(rows)
    assert levels.min() - 1e-9 <= predicted.min() <= predicted.max() <= levels.max() + 1e-9
    assert not forest.feature_importances_[counts.sum(axis=0) < 30].any()
    assert ForestClassifier(5).fit(rows, levels).predict_proba(rows).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("method", ["blend", "forest"])
def test_a_saved_coder_equals_the_estimator_that_was_evaluated(method):
    estimator, rows = lesson(method).classifier(method)
    expected = estimator.fit(rows, lesson(method).messages.truth).predict_proba(rows)
    coder = Coder.from_files(files(method))
    assert coder.codes == ["-1", "9", "10"]
    assert np.array([coder.probabilities(text) for text in TEXTS]) == pytest.approx(expected, abs=1e-6)
    assert lesson(method).coder().files() == files(method)


def test_a_held_out_message_teaches_nothing():
    def held_out_chances(last):
        taught = CodingTask(Messages([*TEXTS, "they take a", last], [*LABELS, "9", "9"]), Settings("english"))
        estimator, rows = taught.classifier("blend")
        return estimator.fit(rows[:-2], taught.messages.truth[:-2]).predict_proba(rows[[-2]])

    assert held_out_chances("aardvark they fear fear a") == pytest.approx(held_out_chances("zebra"), abs=1e-9)


@given(st.text())
def test_any_text_gets_the_same_probabilities_each_time(text):
    coder = Coder.from_files(files("blend"))
    chances = coder.probabilities(text)
    assert chances.sum() == pytest.approx(1)
    assert chances.tolist() == coder.probabilities(text).tolist()


def damaged_files():
    good = files("blend")
    about, forest = json.loads(good["coder.json"]), Model(good).arrays("forest.npz")
    yield {}, "not written by `tellstream code train`"
    yield good | {"coder.json": json.dumps(about | {"format": 99}).encode()}, "format 99"
    yield good | {"coder.json": json.dumps(about | {"weighted": []}).encode()}, "damaged"
    yield good | {"blend.npz": b"junk"}, "damaged"
    for name in ("no_child", "question", "roots", "value"):
        yield good | {"forest.npz": pack_arrays(**forest | {name: forest[name] + 10**6})}, "damaged"


def test_files_that_are_not_a_coders_are_refused():
    for parts, message in damaged_files():
        with pytest.raises(ValueError, match=message):
            Coder.from_files(parts)
