import json

from click.testing import CliRunner
from support.talk import dies, play

from tellstream.app.cli.explain import command as explain
from tellstream.app.demo import GAMES
from tellstream.streams.views.annotated import Annotator
from tellstream.streams.views.claims import board_of

DAY = {"type": "phase", "phase": "day"}


def predictions(*steps, **start):
    return [json.dumps(prediction).encode() for prediction in play(*steps, **start)]


def board(*steps, **start):
    return board_of(predictions(*steps, **start))


def test_it_tells_in_sentences_with_the_day_and_the_names_then_in_use():
    steps = (DAY, DAY, "bo: im the seer. n1 dee inno, n2 kai wolf", {"type": "alias", "player": "bo", "name": "Bea"})
    entries = board(*steps, dies("kai", team="village"), names={"bo": "Bo", "kai": "Kai"})
    assert [entry.text for entry in entries] == [
        "Day 2: Bo claimed seer.",
        "Day 2: Bo reported Kai as a wolf.",
        "Day 2: Bo reported dee as a villager.",
        "Day 2: Bo reported Kai as a wolf, but Kai turned out to be a villager. So Bea cannot have told the truth.",
    ]
    assert [entry.true for entry in entries] == [None, False, None, None]
    assert entries[-1].because == [3, 5]


def test_repeats_the_dead_and_outsiders_add_nothing():
    claim = "im the seer and kai is a wolf"
    steps = (f"bo: {claim}", f"bo: {claim}", "bo: im town", dies("gus"), f"gus: {claim}", f"host: {claim}")
    assert [(entry.kind, entry.n) for entry in board(*steps)] == [("claim", 1), ("check", 1)]


def test_a_retraction_or_another_claim_withdraws_the_claim_and_its_results():
    for line in ("bo: i retract my claim", "bo: im the doctor"):
        assert [entry.withdrawn for entry in board("bo: im the seer and kai is a wolf", line)[:2]] == [2, 2]


def test_the_recap_marks_every_claim_and_check():
    talk = ("ana: im the cop. n1 bo sus, n2 eli sus", "bo: im town", "kai: VT", "dee: doc here")
    roles = {"ana": "Town 2-shot Cop", "bo": "Mafia Goon", "kai": "vanilla townie", "dee": "lamplighter", "eli": "VT"}
    entries = board(*talk, {"type": "game_end", "roles": roles})
    assert [entry.true for entry in entries if not entry.conflict] == [True, True, False, False, True, False]


def test_the_browser_is_sent_only_what_a_row_changed():
    rows = predictions("ana: im the seer", "bo: hello", dies("ana", role="seer"))
    views = [json.loads(row).get("view", {}).get("claims") for row in map(Annotator(), rows)]
    assert [view and [entry.get("true") for entry in view.values()] for view in views] == [None, [None], None, [True]]


def test_explain_shows_the_liar_in_the_demo_caught():
    arguments = [str(GAMES / "ashgrove.jsonl"), "--player", "tobias", "--at", "30"]
    why = json.loads(CliRunner().invoke(explain, [*arguments, "--json"]).stdout)
    assert why["score"] > 0.7
    assert (why["claims"][-1]["conflict"], why["claims"][-1]["players"]) == ("false_check", ["tobias"])
    assert "Tobias claimed seer" in CliRunner().invoke(explain, arguments).stdout
