"""`replay --learn`: which games get a promoted model, and going on from a saved one."""

from itertools import groupby

from support.archives import rows_of, run
from support.simulated import as_bytes, werewolf_game

from tellstream.models import Model


def season(path, numbers, extra=()):
    games = [event for number in numbers for event in werewolf_game(f"g{number}", lines_a_day=1)]
    path.write_bytes(b"\n".join(as_bytes([*extra, *games, *extra])))
    return path


def test_only_games_that_start_after_a_promotion_get_the_new_model(tmp_path, tally):
    running = [{"game": "long", "player": "ana", "text": "hi"}]
    hidden_end = {"game": "long", "type": "game_end", "teams": {"ana": "wolf"}, "channel": "mods"}
    path = season(tmp_path / "in.jsonl", range(25), [*running, hidden_end])
    result = run("replay", path, "--learn", "--report", tmp_path / "out.html")
    models = [pair for pair, _ in groupby((row["game"], row["model"]) for row in rows_of(result))]
    shipped = Model.shipped().version
    assert [model == shipped for _, model in models] == [True] * 11 + [False] * 15 + [True]
    assert f"New games now get model {models[-2][1]}" in result.stderr


def test_a_saved_run_goes_on_as_if_it_had_not_stopped(tmp_path, tally):
    whole = run("replay", season(tmp_path / "all.jsonl", range(45)), "--learn").stdout
    saving = ["--learn", "--save-model", tmp_path / "model"]
    first = run("replay", season(tmp_path / "a.jsonl", range(30)), *saving).stdout
    second = run("replay", season(tmp_path / "b.jsonl", range(30, 45)), *saving, "--model", tmp_path / "model").stdout
    assert first + second == whole


def test_a_damaged_learner_is_refused(tmp_path):
    Model.shipped().save(tmp_path / "model")
    (tmp_path / "model" / "learner.msgpack").write_bytes(b"\x01")
    result = run("replay", season(tmp_path / "in.jsonl", [1]), "--learn", "--model", tmp_path / "model")
    assert result.exit_code == 2
    assert "learner.msgpack cannot be resumed" in result.stderr


def test_the_real_challengers_learn_from_games_and_labels(tmp_path):
    path = season(tmp_path / "in.jsonl", range(3))
    path.write_bytes(path.read_bytes() + b'\n{"game": "g0", "type": "label", "of": 2, "act": "denial"}')
    result = run("replay", path, "--learn", "--save-model", tmp_path / "model")
    assert result.stdout == run("replay", path).stdout
    assert "deception 3, acts 1" in result.stderr
    assert Model.load(tmp_path / "model").version == Model.shipped().version
