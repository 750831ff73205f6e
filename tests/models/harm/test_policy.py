"""A community's own rules."""

import json

import pytest
from click.testing import CliRunner
from support.harm import flags, play, said

from tellstream.app.cli import main
from tellstream.models import Model
from tellstream.models.harm.evidence import offending_spans
from tellstream.models.harm.policy import with_policy

WORDS = """
[words]
flag = ["frobnitz", "Gold Seller", "moby", "外挂", "boot"]
allow = ["idiot", "moby dick", "help@example.com"]
"""


@pytest.fixture
def under(tmp_path):
    def model(policy):
        (tmp_path / "policy.toml").write_bytes(policy if isinstance(policy, bytes) else policy.encode())
        return with_policy(Model.shipped(), tmp_path / "policy.toml")

    return model


def test_listed_words_are_flagged_in_any_disguise(under):
    model = under(WORDS)
    for text in ["frobnitz", "a FR0BN1TZ!", "f r o b n i t z", "frooobnitz", "frob.nitz", "gold  seller", "他开外挂了"]:
        assert "listed" in flags(text, model), text
    for text in ["frobnitzer", "gold for the seller", "a bot", "bo ot"]:
        assert "listed" not in flags(text, model), text
    assert offending_spans("buy from a gold seller now", "listed", model) == [(11, 22)]
    assert play([{"type": "alias", "player": "ana", "name": "Frobnitz77"}], model)[0]["flags"] == ["listed"]


def test_allowed_words_excuse_only_themselves(under):
    model = under(WORDS)
    for text in ["you are an idiot", "you are an 1d10t", "read moby dick", "ask help@example.com"]:
        assert flags(text, model) == [], text
    assert flags("idiot, go kill yourself", model) == ["self_harm"]


def test_thresholds_move_flags_and_no_probability(under):
    model = under('[thresholds]\ninsult = "off"\nthreat = 0.05\nspam = false')
    assert flags("you stupid moron", model) == flags("spam " * 50, model) == []
    assert said("you stupid moron", model)["harm"] == said("you stupid moron")["harm"]
    assert (flags("i will kill you", model), flags("i will kill you")) == (["threat"], [])
    assert not any("flags" in row for row in play(["again"] * 6, model))


def test_the_version_follows_the_rules_and_not_their_layout(under):
    saved_on_windows = b"\xef\xbb\xbf# ours\r\n[words]\r\nflag = [\r\n 'B', # newer\r\n 'a',\r\n]\r\n"
    assert under(saved_on_windows).version == under('[words]\nflag = ["a", "b"]').version
    assert len({Model.shipped().version, under(WORDS).version, under("[thresholds]\nhate = 0.3").version}) == 3


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("[thresholds]\n# insults\n\ninsults = 0.5", "line 4: .*did you mean insult"),
        ("[thresholds]\nhate = 0.5\nthreat = 70", "line 3: threat must be from"),
        ("[thresholds]\nthreat = nan", "line 2: threat must be from"),
        ("[thresholds]\nhate = 0,5", "not TOML.*line 2"),
        ("[thresholds]\nspam = 0.5", "line 2: spam has no probability"),
        ("\nflag = ['a']", r"line 2: .*\[thresholds\], \[words\]"),
        ("[words]\nflag = 'a'", "line 2: flag must be a list"),
        ("[words]\nflag = [\n'a',\n'?!',\n]", "line 4: .*letters"),
        ("[words]\nflag = ['noob*']", "line 2: .*wildcard"),
        ("[words]\nflag = ['a', 'b']\nallow = [\n'b']", "line 4: 'b' is both"),
        ("[words]\nflag = ['a'", "line 2"),
        (b"[words]\nflag = ['\xe9']", "line 2: .*UTF-8"),
    ],
)
def test_a_bad_policy_is_refused_with_its_line(under, policy, message):
    with pytest.raises(ValueError, match=f"policy.toml: .*{message}"):
        under(policy)


def test_the_option(tmp_path, under):
    events, policy = tmp_path / "events.jsonl", tmp_path / "policy.toml"
    events.write_text(json.dumps({"game": "g", "player": "ana", "text": "frobnitz"}))
    version = under(WORDS).version
    row = json.loads(CliRunner().invoke(main, ["replay", str(events), "--policy", str(policy)]).stdout)
    assert (row["flags"], row["model"]) == (["listed"], version)
    policy.write_text("[thresholds]\nhate = 2")
    refused = CliRunner().invoke(main, ["replay", str(events), "--policy", str(policy)])
    assert (refused.exit_code, refused.stdout, "line 2" in refused.stderr) == (2, "", True)
