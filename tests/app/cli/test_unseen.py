"""`evaluate --leave-out` and `--learning-curve`, on simulated communities whose wolves have different habits."""

import pytest
from support.archives import run
from support.simulated import community_game
from support.training import archive, tables_of

BEFORE = "Suspicion, before any learning"


def community(path, games, habit="by moonrise", honest=True):
    played = [community_game(f"{path.stem}-{number}", honest) for number in range(games)]
    for event in (event for game in played for event in game if "text" in event):
        event["text"] = event["text"].replace("by moonrise", habit)
    return archive(path, played)


def test_a_left_out_community_gains_only_from_the_habits_of_others(tmp_path):
    habits = {"north": "by moonrise", "south": "by moonrise", "east": "forsooth then"}
    files = [community(tmp_path / f"{name}.jsonl", 30, habit) for name, habit in habits.items()]
    options = ["--leave-out", "--judge", "north", "--judge", "east", "--save-folds", tmp_path / "models"]
    auc = {row["Source"]: row["AUC"]["value"] for row in tables_of(*files, *options)[BEFORE]}
    assert list(auc) == ["north", "east"]
    assert auc["north"] > auc["east"] + 0.1
    (again,) = tables_of(files[2], "--as-is", "--model", tmp_path / "models" / "without-east")["Suspicion"]
    assert again["AUC"]["value"] == auc["east"]


def test_the_curve_rises_where_there_is_something_to_learn_and_only_then(tmp_path):
    files = [community(tmp_path / "club.jsonl", 35), community(tmp_path / "noise.jsonl", 35, honest=False)]
    tables = tables_of(*files, "--learning-curve", "--orders", 2, "--plot", tmp_path / "curve.svg")
    first, _, last = tables["Learning curve: club"]
    assert (first["Games"], first["AUC"], first["Promoted"]) == ("1 to 10", first["Without learning"], 0)
    assert (last["Games"], last["Promoted"]) == ("26 to 35", 1)
    assert last["AUC"] > last["Without learning"] + 0.1
    assert [row["Promoted"] for row in tables["Learning curve: noise"]] == [0, 0, 0]
    assert "club: AUC of suspicion" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--leave-out"], "another file of games"),
        (["--leave-out", "--as-is"], "just one of"),
        (["--learning-curve", "--judge", "clubs"], "no source is called 'clubs'; they are club"),
    ],
)
def test_what_cannot_be_judged_says_why(tmp_path, options, message):
    result = run("evaluate", community(tmp_path / "club.jsonl", 2), *options)
    assert (result.exit_code, message in result.stderr) == (2, True)
