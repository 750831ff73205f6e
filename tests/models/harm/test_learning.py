"""Moderators' flags teach the model."""

import gzip
import itertools
import json
import random

import pytest
from click.testing import CliRunner
from support.components import engine
from support.harm import flags
from support.simulated import as_bytes

from tellstream.app.cli import main
from tellstream.models import Analyzer, Model
from tellstream.models.base.corpus import TrainingData
from tellstream.models.harm import curriculum, study
from tellstream.models.harm.challenger import FlaggedLine
from tellstream.models.harm.component import Harm
from tellstream.models.harm.written import languages
from tellstream.models.history import read_history
from tellstream.models.training.learner import Learner

FRAMES = [
    "you are a {}",
    "what a {}",
    "bo is such a {}",
    "go away {}",
    "{} like you never learn",
    "ok {}",
    "typical {}",
]
ENDINGS = ["", " lol", " again", " honestly", " mate", " today"]
LESSONS = [
    (frame.format(word) + ending, right)
    for ending, frame in itertools.product(ENDINGS, FRAMES)
    for word, right in [("snorkel", ["insult"]), ("wanker", [])]
]


def labelled(text, right, model):
    events = [{"player": "ana", "text": text}, {"type": "label", "of": 0, "flags": right}]
    return read_history(list(map(Analyzer(model).process, as_bytes([{"game": "g"} | event for event in events]))))


def has_learned(model):
    assert "insult" in flags("kai plays like a snorkel", model)
    assert flags("cheers, you old wanker", model) == flags("what a game", model) == flags("you are a wolf", model) == []
    assert flags("shut up you moron", model) == ["insult"]
    return True


def test_labels_promote_a_challenger_that_knows_the_communitys_words():
    assert (flags("kai plays like a snorkel"), flags("cheers, you old wanker")) == ([], ["insult"])
    learner = Learner(Model.shipped())
    for text, right in LESSONS * 2:
        learner.study(labelled(text, right, learner.serving))
    assert has_learned(learner.serving)


def test_a_restarted_challenger_learns_the_same_and_keeps_no_words():
    steady = restarted = None
    for text, right in LESSONS[:6]:
        steady = steady or Harm.challenger(engine())
        restarted = Harm.challenger(engine(), restarted and restarted.save())
        history = labelled(text, right, Model.shipped())
        assert steady.study(history) == restarted.study(history) is not None
    assert steady.parts() == restarted.parts()
    assert b"snorkel" not in steady.save()


def test_a_challenger_taught_that_nothing_is_harmful_fails_the_reference():
    challenger = Harm.challenger(engine())
    for text, right in LESSONS:
        challenger.study(labelled(text, right, Model.shipped()))
    assert challenger.keeps_reference()
    english, rng = languages(["x"])["english"], random.Random(1)
    challenger.study_lines([FlaggedLine(english.fill(pattern, rng), []) for pattern, _ in english.patterns * 2])
    assert not challenger.keeps_reference()


@pytest.mark.parametrize(
    "table",
    [
        ["text,flags", *(f"{text},{' '.join(right)}" for text, right in LESSONS)],
        ["Our lines", "", "Self-harm;Message;INSULT", *(f"no;{text};{len(right)}" for text, right in LESSONS)],
    ],
    ids=["listed", "a column for each kind"],
)
def test_train_takes_a_table_of_lines(table, tmp_path):
    (tmp_path / "lines.csv").write_text("\n".join(table))
    result = CliRunner().invoke(main, ["train", "--flags", str(tmp_path / "lines.csv"), "-o", str(tmp_path / "model")])
    assert result.exit_code == 0, result.output
    assert has_learned(Model.load(tmp_path / "model"))


def test_evaluate_judges_a_table_of_lines(tmp_path):
    (tmp_path / "lines.csv").write_text("text,flags\nyou moron,insult\nkys,Self Harm\nhello,\nnice hat,insult\n")
    result = CliRunner().invoke(main, ["evaluate", "--as-is", "--json", "--flags", str(tmp_path / "lines.csv")])
    assert result.exit_code == 0, result.output
    [[_, lines, _, found, false_flags]] = json.loads(result.stdout)["tables"][0]["rows"]
    assert (lines, found, false_flags) == (4, pytest.approx(2 / 3), 0)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,flags\nhi,\nbye,rudeness", "lines.csv:3: 'rudeness' is no flag"),
        ("text,hate\nhi,maybe", "lines.csv:2: `hate` must be 1 or 0"),
        ("text,score\nhi,1", "no column is called 'flags'"),
    ],
)
def test_a_bad_table_is_refused(table, message, tmp_path):
    (tmp_path / "lines.csv").write_text(table)
    result = CliRunner().invoke(main, ["train", "--flags", str(tmp_path / "lines.csv"), "-o", str(tmp_path / "model")])
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_the_kernel_scores_what_the_fit_learned(tmp_path, monkeypatch):
    """In this made-up source only the order of two words tells abuse, and other words come between them."""
    rng, (harm, tone) = random.Random(0), (tmp_path / "harm", tmp_path / "tone")
    rows = ["text,abusive"]
    for abusive in rng.choices([0, 1], k=6000):
        first, second = ["zib", "quon"][:: 1 if abusive else -1]
        rows.append(f"so {first} {rng.choice(['we', 'it', 'on'])} {second} so,{abusive}")
    harm.mkdir(), tone.mkdir()
    (harm / "made-up.csv.gz").write_bytes(gzip.compress("\n".join(rows).encode()))
    (harm / "spellings-en.csv").write_text(
        "text,canonical_form_1,category_1,severity_rating,severity_description\n"
        "zzyx,zzyx,racial / ethnic slurs,3,Severe"
    )
    (harm / "wordlists.json").write_text("{}")
    (tone / "conda.csv.gz").write_bytes(gzip.compress(b"matchId,utterance,intentClass\n0,gg,O"))
    (tone / "goemotions-train.tsv.gz").write_bytes(gzip.compress(b"nice weather\t0\tid"))
    monkeypatch.setattr(curriculum, "_DRAWS", {})
    monkeypatch.setattr(curriculum, "_OTHER_DRAWS", 1)
    model, held_out = study.fit_without_a_sixth(TrainingData([], tmp_path))
    abusive, harmless = study.scorer(model)(["so zib we quon so", "so quon we zib so"])["rude"]
    assert (len(held_out["made-up"]), abusive > 0.9, harmless < 0.1) == (1000, True, True)
