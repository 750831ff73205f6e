"""What every component must do. A new one is checked as soon as it is in COMPONENTS."""

import io
import json
import random

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import strategies
from support.simulated import as_bytes, community_game, interleave, werewolf_game

from tellstream.app.demo import GAMES
from tellstream.models import Analyzer, Model
from tellstream.models.analyzer.components import COMPONENTS
from tellstream.models.base.features import aligned
from tellstream.models.base.model import pack_arrays
from tellstream.models.history import read_history
from tellstream.models.training.learner import Learner
from tellstream.schemas.events import ACTS
from tellstream.schemas.predictions import Analysis

each_component = pytest.mark.parametrize("component", COMPONENTS, ids=lambda component: component.name)
SAMPLES = [
    *([json.loads(line) for line in file.read_bytes().splitlines()] for file in sorted(GAMES.iterdir())),
    [{"game": "profiled", "type": "profile", "player": "ana", "text": "I like puzzles and quiet evenings."}],
]
EVENTS = interleave(SAMPLES, 0)


@pytest.fixture(scope="module")
def model(release):
    """With a coder, so that every component that needs no extra has something to say."""
    return Model.shipped().with_folder("coders/kind", Model.load(release.folder / "coder").parts)


def outputs(component, outcomes):
    rows = [json.loads(outcome) for outcome in outcomes if isinstance(outcome, bytes)]
    public = [row for row in rows if row["type"] != "private"]
    # Private events take up an `n`, so what a contradiction cites is compared by `seq`.
    seqs = {(row["game"], row["n"]): row["seq"] for row in public}
    for row in public:
        for contradiction in row.get("contradictions", ()):
            contradiction["because"] = [seqs[row["game"], n] for n in contradiction["because"]]
    return [{name: row.get(name) for name in component.outputs} for row in public]


def run(events, model):
    return list(map(Analyzer(model).process, as_bytes(events)))


def test_every_field_of_a_prediction_has_one_component():
    declared = [name for component in COMPONENTS for name in component.outputs]
    assert sorted(declared) == sorted(set(Analysis.__struct_fields__) - {"n", "model"})


@each_component
def test_the_samples_exercise_it(component, model):
    assert not component.outputs or any(any(row.values()) for row in outputs(component, run(EVENTS, model)))


@each_component
def test_games_in_one_batch_equal_games_one_by_one(component, model):
    together = sorted(zip(EVENTS, run(EVENTS, model), strict=True), key=lambda pair: pair[0]["game"])
    apart = [outcome for game in sorted(SAMPLES, key=lambda game: game[0]["game"]) for outcome in run(game, model)]
    assert outputs(component, [outcome for _, outcome in together]) == outputs(component, apart)


@each_component
def test_a_restored_game_equals_the_original(component, model):
    saved, outcomes = {}, []
    for event in EVENTS:
        analyzer = Analyzer(model)
        analyzer.restore(saved.get(event["game"], []))
        outcomes += map(analyzer.process, as_bytes([event]))
        saved[event["game"]] = analyzer.save()
    assert outputs(component, outcomes) == outputs(component, run(EVENTS, model))


@each_component
@given(secrets=st.lists(st.tuples(st.integers(1, 60), strategies.events), min_size=5))
def test_private_events_change_nothing(component, model, secrets):
    game = werewolf_game("g")
    game[0] |= {"moderated": ["den"]}
    noisy = list(game)
    for place, secret in secrets:
        noisy.insert(place, {**secret, "game": "g", "channel": "den", "of_seq": -1})
    assert outputs(component, run(noisy, model)) == outputs(component, run(game, model))


@each_component
def test_its_state_is_bounded(component, model):
    """Its fields have fixed sizes, so only its notes could grow."""
    rng, analyzer, sizes = random.Random(0), Analyzer(model), []
    for sample in SAMPLES:
        analyzer.analyze(sample[0])
    lines = [event for event in EVENTS if event.get("type", "message") in ("message", "action", "vote")]
    for _ in range(2):
        for number, event in enumerate(rng.choices(lines, k=4000)):
            analyzer.analyze(event | {"seq": None, "text": f"{event.get('text')} word{number}"})
        notes = [game.table.notes.get(component.name) for game in analyzer.games.values()]
        sizes.append(len(msgspec.msgpack.encode(notes)))
    assert sizes[1] <= 1.25 * sizes[0]


@each_component
def test_a_saved_model_loads(component, model, tmp_path):
    model.save(tmp_path)
    assert outputs(component, run(EVENTS, Model.load(tmp_path))) == outputs(component, run(EVENTS, model))


@pytest.mark.parametrize("component", [each for each in COMPONENTS if each.is_compiled()], ids=lambda each: each.name)
def test_a_model_from_before_it_gets_the_shipped_parts(component):
    older = Model({name: data for name, data in Model.shipped().parts.items() if not component.owns(name)})
    assert older.version != Model.shipped().version
    assert outputs(component, run(EVENTS, older)) == outputs(component, run(EVENTS, Model.shipped()))


@pytest.mark.parametrize("component", [each for each in COMPONENTS if each.features], ids=lambda each: each.name)
def test_its_weights_are_read_by_feature_name(component):
    def stored_as(order):
        """As another release might store them: in another order, and beside a feature that this one lacks."""
        parts = {}
        for part in filter(component.owns, Model.shipped().parts):
            arrays = aligned(dict(np.load(io.BytesIO(Model.shipped().parts[part]))), part, component.features)
            for name in component.features.keys() & arrays.keys():
                names, axis = component.features[name]
                places = order(list(range(len(names))))
                arrays[name] = np.insert(arrays[name].take(places, axis), 0, 7, axis)
                arrays[f"{name}_features"] = np.array(["from another release", *(names[place] for place in places)])
            parts[part] = pack_arrays(**arrays)
        return outputs(component, run(EVENTS, Model.shipped().with_parts(parts)))

    assert stored_as(lambda places: places[::-1]) == stored_as(list) != stored_as(lambda places: [])


def test_challengers_taught_noise_are_not_promoted():
    rng, learner = random.Random(0), Learner(Model.shipped())
    for number in range(40):
        *events, end = community_game(f"g{number}", honest=False)
        end["ratings"] = {player: [rng.choice(["good", "bad"])] for player in end["teams"]}
        history = read_history(run([*events, end], Model.shipped()))
        n = rng.choice([n for n, event in history if hasattr(event, "text")])
        label = {"type": "label", "of": n, "act": rng.choice(ACTS), "flags": rng.sample(["insult"], rng.randint(0, 1))}
        for lesson in (history, read_history(run([*events, end, {"game": end["game"], **label}], Model.shipped()))):
            assert learner.study(lesson) is None
    taught = {standing.task for standing in learner.standings() if standing.lessons >= 20}
    assert taught >= {"deception", "acts", "harm", "personality"}
