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
