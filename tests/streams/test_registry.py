"""Which model serves, across promotions, rollbacks and restarts."""

import time

import pytest

from tellstream.models.base.model import Model, ModelError
from tellstream.streams.registry import ModelRegistry

BASE = Model({"acts.npz": b"acts" * 1000, "deception.npz": b"one"})
PROMOTED = BASE.with_parts({"deception.npz": b"two"})
UPGRADE = BASE.with_parts({"acts.npz": b"better"})


@pytest.fixture
def store():
    store = {}
    registry = ModelRegistry(store)
    assert registry.adopt(BASE) is BASE
    registry.put(PROMOTED)
    registry.activate(PROMOTED.version, "promoted")
    return store


def test_a_restart_keeps_a_promotion_and_a_rollback(store):
    assert ModelRegistry(store).adopt(BASE).parts == PROMOTED.parts
    ModelRegistry(store).activate(BASE.version, "rolled back")
    assert ModelRegistry(store).adopt(BASE).version == BASE.version
    assert [it.previous for it in ModelRegistry(store).activations()] == [
        None,
        BASE.version,
        PROMOTED.version,
    ]


def test_coders_come_from_the_options_and_keep_what_was_learned(store):
    coder = {"weights.npz": b"coder"}
    served = ModelRegistry(store).adopt(BASE.with_folder("coders/topic", coder))
    assert served.version == PROMOTED.with_folder("coders/topic", coder).version
    assert ModelRegistry(store).adopt(BASE).version == PROMOTED.version


def test_another_model_serves_at_once_and_the_old_line_is_kept(store):
    old = ModelRegistry(store)
    old.adopt(BASE)
    assert ModelRegistry(store).adopt(UPGRADE) is UPGRADE
    assert (old.serving(), ModelRegistry(store).serving()) == (PROMOTED.version, UPGRADE.version)
    assert ModelRegistry(store).get(BASE.version).parts == BASE.parts
    assert ModelRegistry(store).adopt(BASE).version == PROMOTED.version


def test_a_shared_part_is_stored_once(store):
    assert sum(value == BASE.parts["acts.npz"] for value in store.values()) == 1


def test_unknown_damaged_and_newer_things_are_refused(store):
    with pytest.raises(ModelError, match="no model version 'typo'"):
        ModelRegistry(store).activate("typo", "rolled back")
    with pytest.raises(ModelError, match="damaged"):
        ModelRegistry({name: b"x" if value == b"two" else value for name, value in store.items()}).get(PROMOTED.version)
    with pytest.raises(ModelError, match="format 2"):
        ModelRegistry(store | {"format": b"2"})


def test_only_versions_that_no_rollback_wants_retire_and_their_parts_go_with_them(store, monkeypatch):
    registry = ModelRegistry(store)
    later = [BASE.with_parts({"deception.npz": b"refit %d" % number}) for number in range(8)]
    for model in later:
        registry.put(model)
        registry.activate(model.version, "promoted")
    assert registry.retired_versions() == set()
    monkeypatch.setattr(time, "time", lambda now=time.time(): now + 7200)  # noqa: B008
    assert registry.retired_versions() == {PROMOTED.version, later[0].version, later[1].version}

    registry.activate(later[1].version, "rolled back")
    registry.remove({PROMOTED.version, later[1].version, BASE.version})
    kept = [BASE, *later]
    assert {it.version for it in registry.activations()} == set(registry.versions()) == {it.version for it in kept}
    assert [ModelRegistry(store).get(it.version).parts for it in kept] == [it.parts for it in kept]
    assert b"two" not in store.values()


@pytest.mark.parametrize("coder", [{}, {"weights.npz": b"coder"}])
def test_a_new_shipped_model_inherits_what_was_taught_and_no_other_model_does(coder, monkeypatch):
    store, release_2 = {}, Model({"acts.npz": b"acts 2", "deception.npz": b"deception 2", "harm.npz": b"new"})
    release_3 = release_2.with_parts({"acts.npz": b"acts 3", "deception.npz": b"deception 3"})
    taught = {"deception.npz": b"one", "deception-community.npz": b"ours"}

    def start(model, shipped):
        monkeypatch.setattr(Model, "shipped", lambda: shipped)
        registry = ModelRegistry(store)
        return registry, registry.adopt(model.with_folder("coders/topic", coder)).with_folder("coders/topic", {})

    registry, _ = start(BASE, BASE)
    registry.put(promoted := registry.get(registry.serving()).with_parts(taught))
    registry.activate(promoted.version, "promoted")
    assert start(UPGRADE, release_2)[1].version == UPGRADE.version
    for release in (release_2, release_2, release_3):
        registry, served = start(release, release)
        assert served.parts == release.parts | taught | {"trained-on.json": b"[]"}
        assert registry.founder().version == release.with_folder("coders/topic", coder).version
    assert registry.activations()[-1].previous == registry.founder().version


def test_a_forgotten_games_example_goes_at_once(store):
    registry = ModelRegistry(store)
    registry.save_learner({"state": b"s", "example/deception/1/a/b": b"words", "example/deception/2/b": b"kept"}, [])
    registry.forget_games(["a/b"])
    assert registry.learner_state() == {"state": b"s", "example/deception/2/b": b"kept"}
    assert (registry.is_forgotten("a/b"), registry.is_forgotten("b")) == (True, False)
