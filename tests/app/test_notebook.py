"""The calls for notebooks."""

import doctest
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from support.archives import TALK, WRITERS, rows_of, run
from support.corpora import ROOT
from support.simulated import as_bytes, werewolf_game

from tellstream.app.notebook import ArchiveWarning, evaluate, predict, train
from tellstream.models import Analyzer, Model

EVENTS = [json.loads(raw) for raw in as_bytes(werewolf_game("g"))]
FIELDS = ("game", "n", "seq", "type", "player", "text", "act", "suspicion", "players", "teams")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(as_bytes(EVENTS)))
    return tmp_path / "in.jsonl"


@pytest.mark.parametrize(
    "given",
    [
        lambda path: path,
        lambda path: [str(path.parent)],
        lambda _: iter(EVENTS),
        lambda _: pd.DataFrame(EVENTS),
        lambda _: pd.DataFrame(EVENTS).convert_dtypes().set_index("seq"),
        lambda _: pd.DataFrame(EVENTS).to_dict("records"),
        lambda _: pa.Table.from_pandas(pd.DataFrame(EVENTS)),
        lambda _: pa.Table.from_pandas(pd.DataFrame(EVENTS)).to_pandas(),
    ],
    ids=["path", "folders", "records", "frame", "nullable frame", "frame's records", "arrow", "arrow's frame"],
)
def test_every_kind_of_input_gives_replays_predictions(path, given):
    table = predict(data := given(path))
    assert isinstance(table, pd.DataFrame if isinstance(data, pd.DataFrame) else pa.Table)
    if isinstance(table, pd.DataFrame):
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        rows = [row | {"players": None if row["players"] is None else list(row["players"])} for row in rows]
    else:
        rows = table.to_pylist(maps_as_pydicts="strict")
    expected = rows_of(run("replay", path))
    assert [[row[name] for name in FIELDS] for row in rows] == [[row.get(name) for name in FIELDS] for row in expected]


def test_the_analyzer_takes_numpys_and_pandas_values():
    plain = {"game": 7, "type": "game_start", "ts": "2026-03-14T21:05:00", "players": ["a", "b", "c"], "wolves": 2}
    typed = plain | {"game": np.int64(7), "players": np.array(["a", "b", "c"]), "wolves": np.float32(2)}
    typed |= {"names": float("nan"), "seq": pd.NA, "channel": pd.NaT}
    for ts in (pd.Timestamp("2026-03-14 21:05"), np.datetime64("2026-03-14T21:05", "ns")):
        assert Analyzer().analyze(typed | {"ts": ts}) == Analyzer().analyze(plain)


def test_a_frame_of_chat_is_read_as_a_table_is():
    chat = pd.DataFrame(
        {
            "Speaker": ["Ana", "bo", "ana", None],
            "Message": ["hi", 7, "psst", "who?"],
            "Channel": ["day", "day", "wolves", "day"],
            "Time": pd.date_range("2026-03-14 21:05", periods=4, freq="min", tz="Europe/Paris"),
        }
    )
    with pytest.warns(ArchiveWarning) as warned:
        table = predict(chat, players=["Ana", "bo", "cy"], wolves=np.float64(1), teams={"bo": "wolf"})
    assert list(table["type"]) == ["game_start", "message", "message", "private", "message", "game_end"]
    assert (table["text"][2], str(table["ts"][1])) == ("7", "2026-03-14 20:05:00+00:00")
    assert table["teams"][5] == {"Ana": "village", "bo": "wolf", "cy": "village"}
    assert any("'wolves' are private" in str(warning.message) for warning in warned)


def test_rejected_rows_are_an_error_unless_waived():
    rows = [{"game": "g", "player": "ana", "text": "hi"}, {"game": "g", "type": "phase", "phase": "teatime"}]
    with pytest.raises(ValueError, match=r"chat:2: `phase` takes"):
        predict(rows)
    with pytest.warns(ArchiveWarning, match="chat:2"):
        assert len(predict(rows, strict=False)) == 1


@pytest.mark.parametrize(
    ("data", "options", "problem"),
    [
        ("missing.csv", {}, "No such file"),
        ([], {}, "no chat"),
        (pd.DataFrame({"a": [1]}), {}, "no column is called 'player'"),
        (7, {}, "expected a DataFrame"),
        (EVENTS, {"wolfs": 2}, "no option 'wolfs'"),
        (EVENTS, {"kind": "poker"}, "kind takes"),
    ],
)
def test_mistakes_are_named(data, options, problem):
    with pytest.raises((ValueError, TypeError), match=problem):
        predict(data, **options)


def test_training_and_evaluation_are_the_commands(tmp_path):
    events = [event for number in range(8) for event in werewolf_game(f"g{number}")]
    (path := tmp_path / "chat.jsonl").write_bytes(b"\n".join(as_bytes(events)))
    frame = pd.DataFrame(events)
    run("train", path, "--only", "deception", "-o", tmp_path / "model")
    model = train(frame, only="deception")
    assert model.version == Model.load(tmp_path / "model").version != Model.shipped().version
    assert set(predict(frame, model=model)["model"]) == {model.version}
    printed = json.loads(run("evaluate", path, "--as-is", "--json").stdout)["tables"]
    tables = evaluate(frame, as_is=True)
    assert list(tables) == [table["title"] for table in printed]
    for table in printed:
        values = [[cell["value"] if isinstance(cell, dict) else cell for cell in row] for row in table["rows"]]
        assert tables[table["title"]][table["columns"]].to_numpy().tolist() == values
    with pytest.raises(ValueError, match="nothing to learn"):
        train([{"game": "g", "player": "ana", "text": "hi"}])


def test_the_manuals_examples_run(tmp_path):
    result = doctest.testfile(str(ROOT / "docs" / "notebooks.md"), module_relative=False)
    assert result.attempted and not result.failed
    (tmp_path / "den.zip").write_bytes(WRITERS["iphone.zip"][1](TALK))
    (tmp_path / "pandas.py").write_text("raise ImportError('pandas is optional')")
    script = shutil.copy(ROOT / "docs" / "examples" / "plot_suspicion.py", tmp_path)
    subprocess.run([sys.executable, script, "den.zip", "plot.svg"], cwd=tmp_path, check=True)
    assert all(f"<!-- {player} -->" in (tmp_path / "plot.svg").read_text() for player, _ in TALK)
