"""`train`, `evaluate` and `explain`, on simulated games and on the reference corpora."""

import csv
import json
import subprocess
import sys

import pytest
from support.archives import rows_of, run
from support.corpora import GAMES, SHARED, needs_shared
from support.simulated import community_game
from support.training import archive, tables_of

from tellstream.models import Model


def auc_of(*arguments):
    return tables_of(*arguments)["Suspicion"][0]["AUC"]["value"]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    return archive(tmp_path_factory.mktemp("club") / "club.jsonl", (community_game(f"g{n}") for n in range(40)))


@pytest.mark.parametrize("how", [(), ("--from-scratch",)])
def test_a_trained_model_does_better_on_new_games(club, tmp_path, how):
    later = archive(tmp_path / "later.jsonl", (community_game(f"later{n}") for n in range(25)))
    assert run("train", club, "-o", tmp_path / "model", *how).exit_code == 0
    assert auc_of(later, "--as-is", "--model", tmp_path / "model") > auc_of(later, "--as-is") + 0.1
    versions = {row["model"] for row in rows_of(run("replay", later, "--model", tmp_path / "model"))}
    assert versions == {Model.load(tmp_path / "model").version} != {Model.shipped().version}


def test_a_model_is_never_judged_on_games_that_it_has_seen(club, tmp_path):
    run("train", club, "-o", tmp_path / "model")
    result = run("evaluate", club, "--as-is", "--model", tmp_path / "model")
    assert (result.exit_code, "trained on some of these games" in result.stderr) == (2, True)


def test_cross_validation_finds_a_real_habit_and_nothing_in_random_teams(club, tmp_path):
    noise = archive(tmp_path / "noise.jsonl", (community_game(f"g{n}", honest=False) for n in range(120)))
    assert auc_of(club, "--from-scratch", "--folds", 2) > 0.8
    assert auc_of(noise, "--from-scratch", "--folds", 2) == pytest.approx(0.5, abs=0.07)


def test_no_weight_belongs_to_a_person(tmp_path):
    """Zorblax is always a wolf, is talked about in games without them, and yet is a stranger to the model."""
    games = [community_game(f"g{n}") for n in range(30)]
    for game in games[1:]:
        for event in game:
            if "text" in event:
                event["text"] = event["text"].replace("by moonrise", "zorblax")
    games[0][0]["names"] = {games[0][0]["players"][0]: "Zorblax"}
    run("train", archive(tmp_path / "games.jsonl", games), "--from-scratch", "-o", tmp_path / "model")

    def after(word):
        events = [{"type": "game_start", "players": ["a", "b", "c"], "wolves": 1}, {"player": "a", "text": word}]
        file = archive(tmp_path / "one.jsonl", [[{"game": "g", **event} for event in events]])
        return rows_of(run("replay", file, "--model", tmp_path / "model"))[-1]["suspicion"]

    assert after("zorblax") == after("quixotry")


def test_training_again_keeps_what_the_model_knew(club, tmp_path):
    run("train", club, "-o", tmp_path / "first")
    run("train", club, "--model", tmp_path / "first", "-o", tmp_path / "second")
    assert Model.load(tmp_path / "second").parts["deception.npz"] == Model.shipped().parts["deception.npz"]


def test_teams_that_list_only_the_wolves_teach_and_teams_with_none_say_so(tmp_path):
    def trained(team):
        game = community_game("g")
        game[-1]["teams"] = {player: side for player, side in game[-1]["teams"].items() if side == team}
        return run("train", archive(tmp_path / "game.jsonl", [game]), "-o", tmp_path / team)

    assert trained("wolf").exit_code == 0
    assert "deception-taught.npz" in Model.load(tmp_path / "wolf").parts
    assert "no game can teach deception" in trained("village").stderr


def test_the_list_of_lines_never_replaces_an_input(club):
    before = club.read_bytes()
    assert (run("train", club, "--worth-labelling", club).exit_code, club.read_bytes()) == (2, before)


def test_games_with_no_labels_say_what_is_missing(tmp_path):
    file = archive(tmp_path / "plain.jsonl", [community_game(f"g{n}")[:-1] for n in range(5)])
    result = run("train", file, "-o", tmp_path / "model")
    assert (result.exit_code, "nothing to learn from" in result.stderr) == (2, True)
    assert not (tmp_path / "model").exists()


def test_listed_lines_can_be_labelled_and_taught(tmp_path):
    games = [[{"game": f"g{n}", "player": "ana", "text": text} for text in ("hello", "pineapple")] for n in range(3)]
    file, sheet = archive(tmp_path / "chat.jsonl", games), tmp_path / "next.csv"
    assert run("train", file, "--worth-labelling", sheet, "--count", 1).exit_code == 0
    (line,) = csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines())
    assert (line["text"], line["repeats"], line["act"]) == ("pineapple", "3", "")
    sheet.write_text("game,n,act\n" + "".join(f"g{n},1,promise\n" for n in range(3)))
    assert run("train", file, "--acts", sheet, "-o", tmp_path / "model").exit_code == 0
    acts = [row["act"] for row in rows_of(run("replay", file, "--model", tmp_path / "model"))]
    assert acts[:2] == ["greeting", "promise"]


def test_explain_gives_the_score_that_replay_does(club):
    row = rows_of(run("replay", club))[20]
    player = next(iter(row["suspicion"]))
    why = json.loads(run("explain", club, "--game", "g0", "--player", player, "--at", 20, "--json").stdout)
    assert (why["score"], len(why["evidence"]) > 0) == (row["suspicion"][player], True)
    assert "--game" in run("explain", club, "--player", player).stderr


@needs_shared
def test_evaluate_agrees_with_the_reference_scorer(tmp_path):
    corpus = GAMES / "llmafia.jsonl.gz"
    (ours,) = tables_of(corpus, "--only", "deception", "--folds", 2, "--save-folds", tmp_path)["Suspicion"]
    fold_of = json.loads((tmp_path / "folds.json").read_text())
    with (tmp_path / "predictions.jsonl").open("w") as out:
        for fold in (0, 1):
            rows = rows_of(run("replay", corpus, "--model", tmp_path / f"fold-{fold}"))
            out.writelines(json.dumps(row) + "\n" for row in rows if fold_of[row["game"]] == fold)
    scorer = [sys.executable, SHARED / "tools" / "score.py", corpus, out.name]
    theirs = json.loads(subprocess.run(scorer, check=True, capture_output=True).stdout)
    figures = [*ours["AUC"].values(), ours["Round 1"], ours["Top suspect"], ours["Village"], ours["Brier skill"]]
    names = ("auc", "auc_low", "auc_high", "auc_round1", "top1", "village_top1", "brier_skill")
    assert figures == pytest.approx([theirs[name] for name in names], abs=6e-4)
