"""Models, coders and a learner's state from release 0.1.0 open whole, and go on."""

import re
from contextlib import closing

import pytest
from support.archives import rows_of, run
from support.release import assert_close
from support.simulated import as_bytes, community_game

from tellstream.models import Model
from tellstream.streams.sqlite.registry import FolderRegistry


def probed(release, *options):
    result = run("replay", release / "probe.jsonl", *options)
    assert result.exit_code == 0, result.stderr
    return rows_of(result)


@pytest.mark.parametrize("name", ["shipped", "trained", "trained-from-scratch", "learned"])
def test_a_model_folder_predicts_as_it_did(release, name):
    now, then = probed(release, "--model", release / name), release.said["probe"][name]
    assert_close(now, then)
    assert [row.get("act") for row in now] == [row.get("act") for row in then]


def test_a_model_folder_can_be_trained_further(release, tmp_path):
    result = run("train", release / "taught.jsonl", "--model", release / "trained-from-scratch", "-o", tmp_path / "new")
    assert result.exit_code == 0, result.stderr
    assert len(probed(release, "--model", tmp_path / "new")) == len(release.events("probe"))


def test_a_learner_goes_on_counting(release, tmp_path):
    (tmp_path / "more.jsonl").write_bytes(b"\n".join(as_bytes(community_game("one-more"))))
    saving = ["--learn", "--save-model", tmp_path / "next"]
    result = run("replay", tmp_path / "more.jsonl", *saving, "--model", release / "learned")
    assert {"deception 46", "acts 1", "personality 1"} <= set(re.findall(r"\w+ \d+", result.stderr))


def test_a_coder_gives_the_same_codes(release):
    now = probed(release, "--coder", f"why={release / 'coder'}")
    assert [row.get("codes") for row in now] == [row.get("codes") for row in release.said["probe"]["coder"]]
    assert [row["codes"]["why"] for row in now[-4:-2]] == ["luck", "greed"]


def test_a_one_shot_model_gives_the_same_choices(release):
    now, then = probed(release, "--profile-model", release / "oneshot")[-2:], release.said["probe"]["oneshot"][-2:]
    assert [row["choices"] for row in now] == [{"entry": "Enter"}, {"entry": "Stay"}]
    assert [row["traits"] for row in now] == [pytest.approx(row["traits"], abs=2e-3) for row in then]


def test_a_new_shipped_model_keeps_the_communitys_deception_and_brings_the_rest(release, tmp_path, monkeypatch):
    newer = Model(dict.fromkeys(Model.load(release / "shipped").parts, b"newer") | {"trained-on.json": b"[]"})
    monkeypatch.setattr(Model, "shipped", lambda: newer)
    with closing(FolderRegistry(release.copy("serve", tmp_path / "data"))) as registry, registry.writing():
        taught = registry.get(release.said["serve"]["models"]["serving"])
        served = registry.adopt(newer)
    kept = {name for name, part in served.parts.items() if part == taught.parts[name]}
    assert kept == {"deception.npz", "deception-taught.npz", "trained-on.json"}
    assert served.parts["acts.npz"] == b"newer"
