"""`tellstream oneshot` on a simulated study, and on the paper's own when it is there."""

import csv
import io
import json

import numpy as np
import pytest
from support.archives import run
from support.corpora import SHARED, needs_shared

from tellstream.streams.tables import table_writer

PEOPLE = 40
BOLD = "I travelled abroad and climbed a wild mountain. It was an exciting adventure and I loved the risk! " * 4
WARY = "I am afraid that I will fail. I do not like to go out, and I worry alone in my room at night. " * 4
PAPER = SHARED / "corpora" / "oneshot"


def write(path, columns, rows):
    with table_writer(path, columns) as write_row:
        for row in rows:
            write_row(row)
    return path


def ratings(person):
    return [round(1 + 3 * (person % 2) + person / 200, 3), round(4 - 3 * (person % 2) + person % 7 / 50, 3)]


def choice(person):
    return "" if person < 2 else ["Stay", "Enter"][person % 2]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    people = [[person, [WARY, BOLD][person % 2], choice(person)] for person in range(PEOPLE)]
    write(folder / "people.csv", ["id", "text", "entry"], people)
    rated = [[person, *ratings(person)] for person in reversed(range(PEOPLE))]
    write(folder / "traits.xlsx", ["ID", "daring_mean", "insecure_mean"], rated)
    noise = np.random.default_rng(0).random((PEOPLE, 3)).tolist()
    write(folder / "noise.tsv", ["id", "a", "b", "c"], [[person, *row] for person, row in enumerate(noise)])
    return folder


def evaluate(path, *options):
    result = run("oneshot", "evaluate", path, "--json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def rows_by_name(report, title):
    return {row[0]: row[1:] for table in report["tables"] if table["title"].startswith(title) for row in table["rows"]}


def predicted(*options):
    result = run("oneshot", "predict", *options)
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_users_own_game_is_evaluated_with_ablations_plot_and_report(folder, tmp_path):
    plot, page = tmp_path / "sweep.png", tmp_path / "report.html"
    report = evaluate(folder, "--game", "Entry", "--clusters", 2, "--splits", 200, "--plot", plot, "--report", page)
    game = report["games"]["entry"]
    assert report["accuracy"] == game["nested"]["accuracy"] == 1
    assert game["majority"]["macro_f1"] == pytest.approx(1 / 3)
    assert game["random_guess"]["accuracy"] == game["weighted_guess"]["accuracy"] == 0.5
    assert report["attribute_r"] > 0.9
    best = rows_by_name(report, "entry: ablations at the best")
    assert list(best) == ["TAC", "k-NN", "transductive SVM", "TAC on noise", "TAC plus noise"]
    assert best["k-NN"][1] == 100
    assert best["TAC on noise"][1] < 80
    assert list(rows_by_name(report, "entry: TAC by number")) == list(range(2, 31))
    assert rows_by_name(report, "entry: choices from text")["a trained model on a newcomer's text"][0] == 100
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert page.read_text().count("<img") == 2


def test_one_table_with_ratings_and_no_texts_gives_the_same_scores(folder, tmp_path):
    lines = ["id;entry;r_daring;r_insecure"]
    for person in range(PEOPLE):
        cells = [person, choice(person).upper() if person > 30 else choice(person), *ratings(person)]
        lines.append(";".join(map(str, cells)).replace(".", ","))
    (tmp_path / "all.csv").write_text("\n".join([*lines, "Total;;104;102"]))
    options = ["--game", "entry", "--splits", 100, "--quick"]
    for columns in ("r_*", "r_daring,r_insecure"):
        assert evaluate(tmp_path / "all.csv", *options, "--attribute", columns) == evaluate(folder, *options)


def test_texts_alone_use_the_shipped_estimates(folder):
    report = evaluate(folder / "people.csv", "--game", "entry", "--splits", 100)
    assert (report["attributes"], report["accuracy"]) == ("estimated by the shipped model", 1)


@pytest.mark.parametrize(("data", "attributes"), [(".", 2), ("people.csv", 24)])
def test_a_trained_model_predicts_for_a_table_and_on_a_stream(folder, tmp_path, data, attributes):
    model = tmp_path / "model"
    assert run("oneshot", "train", folder / data, "--game", "entry", "-o", model).exit_code == 0
    new = write(tmp_path / "new.csv", ["name", "text"], [["a", BOLD], ["b", WARY], ["c", ""]])
    rows = predicted(new, "--model", model)
    assert [(row["name"], row["predicted_entry"]) for row in rows] == [("a", "Enter"), ("b", "Stay"), ("c", "")]

    events = tmp_path / "events.jsonl"
    events.write_text(json.dumps({"game": "g", "type": "profile", "player": "a", "text": BOLD}))
    prediction = json.loads(run("replay", events, "--profile-model", model).stdout)
    assert prediction["choices"] == {"entry": "Enter"}
    assert len(prediction["traits"]) == attributes
    assert prediction["traits"]["insecure"] == float(rows[0]["estimated_insecure"])


def test_rated_people_join_the_nearest_cluster(folder, tmp_path):
    run("oneshot", "train", folder, "--game", "entry", "-o", tmp_path / "model")
    new = write(tmp_path / "new.csv", ["insecure", "daring_mean"], [[1.2, 3.5], [3.9, 0]])
    rows = predicted(new, "--model", tmp_path / "model", "--rated")
    assert [row["predicted_entry"] for row in rows] == ["Enter", "Stay"]


@pytest.mark.parametrize(
    ("options", "extra", "message"),
    [
        ([], None, "found 'id', 'text', 'entry'; name the column of choices with --game"),
        (["--game", "trust"], None, "no column is called 'trust'; found 'id', 'text', 'entry'"),
        (["--game", "id"], None, "2 to 12 different choices; 'id' has 40"),
        (["--game", "entry", "--clusters", 41], None, "40 people cannot form 41 clusters"),
        (["--game", "entry"], "id,x\n0,1\n", "no row has id '1'"),
        (["--game", "entry"], "id,x\n0,1\n0,2\n", "x.csv:3: id '0' is on an earlier row too"),
        (["--game", "entry"], "id;x\n" + "".join(f"{n};{n or '1,250'}\n" for n in range(40)), "read in two ways"),
        (["--game", "entry"], "who,x\n0,1\n", "shares no id column"),
        (["--game", "entry"], "id,x\n" + "".join(f"{n},{n or 'high'}\n" for n in range(40)), "x.csv:2: 'x' needs a"),
    ],
)
def test_bad_input_names_its_cause(folder, options, extra, message):
    if extra:
        (folder / "x.csv").write_text(extra)
    result = run("oneshot", "evaluate", folder, *options)
    assert result.exit_code == 2
    assert message in result.stderr


@needs_shared
def test_the_papers_chicken_results_are_repeated():
    report = evaluate(PAPER, "--game", "chicken", "--clusters", 13)
    assert (report["accuracy"], report["macro_f1"]) == pytest.approx((0.612, 0.5782), abs=0.01)
    assert report["games"]["chicken"]["nested"]["macro_f1"] < report["macro_f1"]
    assert report["attribute_r"] > 0.25
    for method, row in rows_by_name(report, "chicken: ablations at the best").items():
        assert row[1:4] == pytest.approx(row[4:], abs=2 if "tf-idf" in method else 1), method


@needs_shared
def test_tacs_rows_of_the_papers_tables_are_within_a_point():
    report = evaluate(PAPER, "--quick")
    best = {game: figures["best"] for game, figures in report["games"].items()}
    assert {game: figures["clusters"] for game, figures in best.items()} == {"chicken": 13, "box": 30, "door": 26}
    for game, printed in {"box": (0.6526, 0.514, 0.6143), "door": (0.365, 0.3195, 0.3495)}.items():
        assert [best[game][key] for key in ("accuracy", "macro_f1", "weighted_f1")] == pytest.approx(printed, abs=0.01)
    for game in best:
        for row in rows_by_name(report, f"{game}: F1 of each choice").values():
            assert row[: len(row) // 2] == pytest.approx(row[len(row) // 2 :], abs=1)
