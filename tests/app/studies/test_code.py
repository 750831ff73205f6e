"""`tellstream code` on simulated sheets, and on the paper's own when it is there."""

import csv
import io
import json
import random
import subprocess
import sys
import zipfile

import pytest
from support.archives import run
from support.corpora import SHARED, needs_shared

from tellstream.streams.tables import open_table, table_writer

PHRASES = {
    "0": ["no idea so just a lucky pick", "it is all random to me", "my gut says this one"],
    "1": ["they will take the big prize", "the others are choosing the big prize", "they will go for the money"],
    "2": ["they think that we want the prize", "they expect us to be greedy", "they believe we will go for it"],
}
FILLER = ["well", "okay", "hmm", "right", "listen", "partner", "today", "again", "quickly", "honestly"]
COLUMNS = ["id", "subject", "game", "message", "level", "second"]
CODE = ["--text", "message", "--label", "level"]
SMALL = ["--trees", 30, "--folds", 3]
COORDINATION = SHARED / "corpora" / "coding" / "coordination.csv"


def simulated_rows(count=60):
    rng = random.Random(1)
    levels = [str(row % 3) for row in range(count)]
    texts = [f"{rng.choice(FILLER)} {rng.choice(PHRASES[level])} {rng.choice(FILLER)}" for level in levels]
    return [[str(row), f"s{row // 5}", "AB"[row % 2], texts[row], level, level] for row, level in enumerate(levels)]


def write(path, rows, columns=COLUMNS):
    with table_writer(path, columns) as write_row:
        for row in rows:
            write_row(row)
    return path


def evaluate(path, *options):
    result = run("code", "evaluate", path, *CODE, "--json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def table(report, title):
    return next(found for found in report["tables"] if found["title"].startswith(title))


def applied(path, *options):
    result = run("code", "apply", path, *CODE, *options)
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    return write(tmp_path_factory.mktemp("code") / "chat.csv", simulated_rows())


@pytest.fixture(scope="module")
def coder(sheet):
    folder = sheet.parent / "coder"
    assert run("code", "train", sheet, *CODE, "-o", folder).exit_code == 0
    return folder


def test_evaluate_gives_every_analysis_and_a_report_in_which_text_stays_text(tmp_path):
    rows = simulated_rows()
    for row in rows:
        row[2] = {"A": "<script>alert(1)</script>", "B": "$\\frac{$ \x1b[2J"}[row[2]]
    page = tmp_path / "report.html"
    options = ["--treatment", "game", "--balance", "game", "--permutations", 19, "--report", page]
    report = evaluate(write(tmp_path / "chat.csv", rows), *SMALL, *options)

    assert report["accuracy"] > 0.9
    assert (report["language"], report["messages"], report["majority"]) == ("english", 60, pytest.approx(1 / 3))
    assert report["models"]["forest_classifier"]["permutation_p"] == 1 / 20
    assert report["r_squared"] == pytest.approx(report["correlation"] ** 2)
    assert [row[-1] for row in table(report, "Human by computer: forest regressor")["rows"]] == [20, 20, 20]
    assert [row[1:3] for row in table(report, "Mean code by treatment")["rows"]] == [[30, 1.0], [30, 1.0]]
    assert [row[0] for row in table(report, "Accuracy by training size")["rows"]] == [4, 10, 20, 40]
    assert table(report, "Token importance")["rows"][0][0] not in FILLER
    assert "prize" in table(report, "Commonest tokens")["rows"][1][2]
    assert table(report, "Single-token regressions")["rows"]
    html = page.read_text()
    assert html.count("<img") == 7
    assert "<script" not in html
    assert "&lt;script&gt;" in html


def test_codes_that_have_nothing_to_do_with_the_text_are_found_at_chance(tmp_path):
    rng = random.Random(2)
    rows = [[*row[:3], f"{row[3]} {rng.random()}", rng.choice(["yes", "no"]), ""] for row in simulated_rows(120)]
    report = evaluate(write(tmp_path / "chat.csv", rows), *SMALL, "--permutations", 19, "--treatment", "game")
    assert report["accuracy"] < 0.65
    assert report["models"]["forest_classifier"]["permutation_p"] > 0.05
    assert report["correlation"] is None
    assert "forest_regressor" not in report["models"]
    assert len(table(report, "Share coded yes")["rows"]) == 2


def test_grouping_stops_a_subjects_own_words_from_giving_the_code_away(tmp_path):
    names = [
        "anchor",
        "button",
        "candle",
        "dragon",
        "engine",
        "forest",
        "garden",
        "hammer",
        "island",
        "jungle",
        "kettle",
        "lemon",
    ]
    rows = [[row, name, "A", f"{name} here", place % 2, ""] for place, name in enumerate(names) for row in range(8)]
    path = write(tmp_path / "chat.csv", rows)
    forest = ["--quick", "--method", "forest", "--min-count", 1, "--trees", 50]
    assert evaluate(path, *forest)["accuracy"] > 0.9
    assert evaluate(path, *forest, "--group", "subject")["accuracy"] <= 0.5


def test_blank_unclassified_and_filtered_rows_are_counted_and_left_out(tmp_path):
    rows = simulated_rows()
    rows[0][4], rows[1][4], rows[2][4], rows[3][4], rows[4][3], rows[5][2] = "", "NA", "-1", "-2.0", "", "practice"
    options = ["--unclassified", "-1,-2", "--where", "game != Practice", "--where", "id<50"]
    report = evaluate(write(tmp_path / "chat.csv", rows), *SMALL, "--quick", *options)
    assert report["codes"] == ["0", "1", "2"]
    assert dict(table(report, "Rows")["rows"]) == {
        "coded": 44,
        "not coded yet": 2,
        "coded as unclassified": 2,
        "without a text": 1,
        "filtered out": 11,
    }


def test_the_second_coders_kappa_is_on_the_messages_that_both_coded(tmp_path):
    rows = simulated_rows()
    for row in rows[:30]:
        row[5] = "0.0" if row[4] == "2" else row[4]
    for row in rows[30:]:
        row[5] = ""
    report = evaluate(write(tmp_path / "chat.csv", rows), *SMALL, "--quick", "--second-coder", "second")
    assert report["second_coder_kappa"] == pytest.approx(0.5)
    assert [row[1] for row in table(report, "Agreement beside a second coder")["rows"]] == [30, 30, 30]


def test_a_sheet_as_a_german_excel_saves_it_gives_the_same_result(sheet, tmp_path):
    lines = ["Study 4", "", "ID;Subject;Game;Message;LEVEL;Second"]
    lines += [";".join([*row[:4], f" {row[4]},0" if int(row[0]) % 2 else row[4], row[5]]) for row in simulated_rows()]
    saved = tmp_path / "saved.csv"
    saved.write_text("\r\n".join([*lines, ";;;;;"]), encoding="utf-8-sig")
    workbook = write(tmp_path / "chat.xlsx", [[*row[:4], int(row[4]), row[5]] for row in simulated_rows()])
    clean = evaluate(sheet, *SMALL, "--quick")
    assert evaluate(saved, *SMALL, "--quick") == clean == evaluate(workbook, *SMALL, "--quick")


def test_apply_keeps_everything_adds_codes_and_marks_rows_to_check(tmp_path):
    rows = simulated_rows()
    rows[0][4] = "2"
    rows += [
        ["new", "s", "A", "okay they expect us to be greedy", "", ""],
        ["odd", "s", "A", "=1+1", "", ""],
        ["silent", "s", "A", "", "", ""],
        ["unclear", "s", "A", "my gut says this one", "-1", ""],
        ["practice", "s", "P", "it is all random to me", "", ""],
    ]
    options = ["--folds", 3, "--unclassified", "-1", "--where", "game=A,B", "--check-below", 0.8]
    out = {row["id"]: row for row in applied(write(tmp_path / "chat.csv", rows), *options)}

    assert [[row[name].lstrip("'") for name in COLUMNS] for row in out.values()] == rows
    assert out["odd"]["message"] == "'=1+1"
    added = {key: (row["level_machine"], row["level_final"], row["level_check"]) for key, row in out.items()}
    assert added["0"] == ("0", "2", "differs from the human code")
    assert added["new"] == ("2", "2", "")
    assert added["odd"][2] == "low confidence"
    assert added["unclear"] == ("0", "-1", "")
    assert added["silent"] == added["practice"] == ("", "", "")
    assert float(out["odd"]["level_confidence"]) < 0.8 < float(out["new"]["level_confidence"]) <= 1


def test_apply_with_a_saved_coder_needs_no_codes_and_never_replaces_a_column(coder, tmp_path):
    path = write(tmp_path / "new.csv", [["it is all random to me", "mine"]], ["message", "level_final"])
    assert run("code", "apply", path, *CODE, "--model", coder, "-o", tmp_path / "out.xlsx").exit_code == 0
    with open_table(tmp_path / "out.xlsx") as out:
        row = dict(zip(out.columns, next(iter(out)).cells, strict=True))
    assert (row["level_final"], row["level_final_2"]) == ("mine", "0")


def test_a_coder_puts_codes_in_a_replay_without_scikit_learn(coder, tmp_path):
    events = tmp_path / "events.jsonl"
    texts = ["no idea just a lucky pick", "they expect us to be greedy"]
    events.write_text("".join(json.dumps({"game": "g", "player": "a", "text": text}) + "\n" for text in texts))
    command = [sys.executable, "-X", "importtime", "-m", "tellstream.app", "replay", events, "--coder", f"k={coder}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [json.loads(line)["codes"] for line in done.stdout.splitlines()] == [{"k": "0"}, {"k": "2"}]
    assert " sklearn" not in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "lvl"], "found 'id', 'subject', 'game', 'message', 'level', 'second'"),
        (["--group", "session"], "no column is called 'session'"),
        (["--group", "subject", "--balance", "game"], "not both"),
        (["--where", "game"], "such as game=A,B"),
        (["--where", "id>many"], "not a number"),
        (["--where", "game=C"], "60 filtered out"),
        (["--where", "level=1"], "2 to 50 codes; found 1"),
        (["--label", "id"], "2 to 50 codes; found 60"),
        (["--language", "klingon"], "english"),
        (["--report", "missing/report.html"], "does not exist"),
    ],
)
def test_bad_input_names_its_cause(sheet, options, message):
    result = run("code", "evaluate", sheet, *CODE, *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_apply_never_overwrites_its_input_and_keeps_a_workbooks_numbers(coder, tmp_path):
    path = write(tmp_path / "new.xlsx", [["it is all random to me", 2.5, "007"]], ["message", "pay", "id"])
    before = path.read_bytes()
    assert "already an input" in run("code", "apply", path, *CODE, "--model", coder, "-o", path).stderr
    assert path.read_bytes() == before
    run("code", "apply", path, *CODE, "--model", coder, "-o", tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        cells = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<v>2.5</v>" in cells
    assert "<t>007</t>" in cells


def test_codes_from_a_numbered_code_book_stay_apart(tmp_path):
    rows = [[*row[:4], ["1.1", "1.10", "2"][int(row[4])], ""] for row in simulated_rows()]
    report = evaluate(write(tmp_path / "chat.csv", rows), *SMALL, "--quick", "--method", "forest")
    assert (report["codes"], report["correlation"]) == (["1.1", "1.10", "2"], None)


@pytest.mark.parametrize("text", ["?", "the same words"])
def test_messages_that_say_nothing_are_evaluated_and_coded(tmp_path, text):
    path = write(tmp_path / "chat.csv", [[row, "s", "A", text, int(row == 0), ""] for row in range(10)])
    assert evaluate(path, *SMALL, "--permutations", 3, "--report", tmp_path / "report.html")["accuracy"] == 0.9
    assert {row["level_machine"] for row in applied(path, *SMALL, "--method", "forest")} == {"0"}


def test_training_replaces_a_coder_but_no_other_model(sheet, tmp_path):
    train = ["code", "train", sheet, *CODE, "--method", "forest", "--trees", 5, "-o", tmp_path]
    assert run(*train).exit_code == run(*train).exit_code == 0
    (tmp_path / "manifest.json").write_text('{"format": 1, "parts": []}')
    assert "another kind of model" in run(*train).stderr


@needs_shared
def test_the_default_beats_the_papers_method_on_its_own_messages():
    assert evaluate(COORDINATION, "--label", "lower.lvl", "--quick", "--jobs", 1)["accuracy"] >= 0.74


@needs_shared
def test_the_papers_results_are_repeated():
    options = ["--label", "lower.lvl", "--method", "forest", "--trees", 10, "--permutations", 0, "--jobs", 1]
    rows = table(evaluate(COORDINATION, *options), "Beside the paper")["rows"]
    assert [round(row[1]) for row in rows] == [67, 63, 66, 70, 95]
    assert [row[3] for row in rows[:2]] == pytest.approx([row[1] for row in rows[:2]], abs=2)
    assert [row[3] for row in rows[2:]] == pytest.approx([row[1] for row in rows[2:]], abs=6)


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#NAME?", "#WERT!", "Err:502"])
def test_spreadsheet_errors_and_totals_are_no_codes_and_are_named(tmp_path, error):
    rows = [[text, level] for *_, text, level, _ in simulated_rows()]
    rows += [["average", "1"], ["Subtotal", "60"], ["they think so", error], ["Total", "2"]]
    path = write(tmp_path / "sheet.csv", rows, ["message", "level"])
    result = run("code", "train", path, *CODE, "-o", tmp_path / "coder")
    assert "from 61 messages. Codes: 1 (21), 0 (20), 2 (20)." in result.stderr
    assert f"{error} on line 64" in result.stderr
    assert "'Subtotal' on line 63, 'Total' on line 65" in result.stderr
