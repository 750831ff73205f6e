"""The model registry: every model that has served, which one serves now, and what the learner knows.

The rules are written here once, over any mapping of names to bytes. SQLite and Kafka each provide one.

**Which model serves.** A process is started with a model: the shipped one or `--model`, plus any `--coder`,
`--policy` and `--profile-model`. Without those attachments, that model founds a *line*. Promotions and rollbacks move
the line's head, and the head serves, with the attachments of the latest start. So a restart keeps what was learned, and
so does a new coder. Another `--model` starts its own line; going back resumes the old line. A release with a new
shipped model starts a line too, which inherits the components that had been taught on the last shipped one.

**Which versions stay.** Every line's founder and head, the last few that served, and any that a game still needs.
"""

import time
from collections.abc import Iterable, Mapping, MutableMapping
from itertools import groupby
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec

from ..models.base.model import Model, ModelError
from ..schemas.learning import Standing

REGISTRY_FORMAT = 1
_KEPT_FOR_ROLLBACK = 5
# Far longer than a worker takes to hear that a version has been replaced.
_RETIRES_AFTER_SECONDS = 3600.0
# Release 0.1.0 did not record which line was the shipped model's.
_SHIPPED_LINE_0_1_0 = "f046683dcca4"
_FOUNDED = "started with it"
_EXAMPLES = "learner/example/"
_ATTACHMENTS = ("coders/", "policy/", "profile/")

T = TypeVar("T")


class Activation(msgspec.Struct, frozen=True):
    """`version` began to serve at Unix time `at`, in place of `previous`."""

    version: str
    previous: str | None
    reason: str
    at: float


class ModelRegistry:
    """`store` is written in a safe order. If it has transactions, commit after each call that changes the registry."""

    def __init__(self, store: MutableMapping[str, bytes]) -> None:
        self._store = store
        self._line: str | None = None
        self._loaded: WeakValueDictionary[str, Model] = WeakValueDictionary()
        if (found := self._read("format", int)) not in (None, REGISTRY_FORMAT):
            raise ModelError(f"the stored model versions have format {found}; this release reads {REGISTRY_FORMAT}")

    def adopt(self, configured: Model) -> Model:
        """Call it at the start with the model from the options. Returns the model to serve.

        From then on this registry follows that model's line. A registry that adopts nothing follows the latest start's.
        """
        attachments = {name: data for name, data in configured.parts.items() if name.startswith(_ATTACHMENTS)}
        line = self._line = _bare(configured).version
        is_shipped = line == _bare(Model.shipped()).version
        if self.serving() is None:
            self.put(configured)
            self.activate(configured.version, _FOUNDED)
            if is_shipped:
                self._inherit(configured, self._read("shipped-line", str) or _SHIPPED_LINE_0_1_0)
        model = _bare(self.get(head := self.serving() or "")).with_parts(attachments)
        self.put(configured if model.version == configured.version else model)
        if model.version != head:
            self.activate(model.version, "started with other coders, policy or profile model")
        for name in ("line", "shipped-line") if is_shipped else ("line",):
            if self._read(name, str) != line:
                self._write(name, line)
        return self.get(model.version)

    def _inherit(self, shipped: Model, earlier_line: str) -> None:
        from ..models.training.provenance import upgrade

        if earlier_line == self._line or not (head := self._read(f"head/{earlier_line}", str)):
            return
        model, kept = upgrade(_bare(self.get(head)), _bare(self._founder_of(earlier_line)), shipped)
        if kept:
            self.put(model)
            self.activate(model.version, f"upgraded, keeping what {head} had learned of {' and '.join(kept)}")

    def founder(self) -> Model:
        """The model with which the serving line began."""
        return self._founder_of(self._current_line())

    def _founder_of(self, line: str | None) -> Model:
        return next(model for model in map(self.get, self._founders()) if _bare(model).version == line)

    def _founders(self) -> list[str]:
        """The latest first."""
        return [it.version for it in reversed(self._all("activation/", Activation).values()) if it.reason == _FOUNDED]

    def put(self, model: Model) -> None:
        """Keeps a version. A part that several versions share is stored once."""
        self._loaded[model.version] = model
        for name, digest in model.digests.items():
            if f"part/{digest}" not in self._store:
                self._store[f"part/{digest}"] = model.parts[name]
        if f"version/{model.version}" not in self._store:
            self._write("format", REGISTRY_FORMAT)
            self._write(f"version/{model.version}", model.digests)

    def get(self, version: str) -> Model:
        """Give this to the analyzer as `versions`. While a model is in use, every call returns the same object."""
        if model := self._loaded.get(version):
            return model
        digests = self._digests_or_fail(version)
        in_memory = {
            digest: other.parts[name] for other in list(self._loaded.values()) for name, digest in other.digests.items()
        }
        model = Model(
            {name: in_memory.get(key) or self._store.get(f"part/{key}", b"") for name, key in digests.items()}
        )
        if model.version != version:
            raise ModelError(f"the stored model {version} is damaged")
        self._loaded[version] = model
        return model

    def serving(self) -> str | None:
        """The version that new games get. None until some process has adopted a model."""
        return self._read(f"head/{self._current_line()}", str)

    def activate(self, version: str, reason: str) -> None:
        """Makes a kept version serve: a promotion or a rollback. Running games keep theirs."""
        self._digests_or_fail(version)
        # Later than any other, even if the clock is coarse or was set back.
        now = max([time.time_ns(), *(int(name) + 1 for name in self._names("activation/"))])
        self._write(f"activation/{now:020}", Activation(version, self.serving(), reason, now / 1e9))
        self._write(f"head/{self._current_line()}", version)

    def activations(self) -> list[Activation]:
        """Every change of the serving model, oldest first."""
        logged = self._all("activation/", Activation).values()
        # Workers that start together all log the same change.
        return [next(same) for _, same in groupby(logged, key=lambda activation: activation.version)]

    def versions(self) -> list[str]:
        return self._names("version/")

    def digests(self, version: str) -> dict[str, str] | None:
        """Those of a version's parts, without reading the parts. None if it is not kept."""
        return self._read(f"version/{version}", dict[str, str])

    def retired_versions(self) -> set[str]:
        """Those that no new game can get and no rollback is likely to want."""
        activations, recently = self.activations(), time.time() - _RETIRES_AFTER_SECONDS
        kept = {*self._all("head/", str).values(), *self._founders()}
        kept |= {version for it in activations[-_KEPT_FOR_ROLLBACK:] for version in (it.version, it.previous)}
        kept |= {it.previous for it in activations if it.at > recently}
        return set(self.versions()) - kept

    def remove(self, versions: set[str]) -> None:
        """Removes those of these that are still retired, with the parts that only they have."""
        versions = versions & self.retired_versions()
        for name, activation in self._all("activation/", Activation).items():
            if activation.version in versions:
                del self._store[f"activation/{name}"]
        for version in versions:
            del self._store[f"version/{version}"]
        needed = {digest for digests in self._all("version/", dict[str, str]).values() for digest in digests.values()}
        for digest in set(self._names("part/")) - needed:
            del self._store[f"part/{digest}"]

    def forget_games(self, games: Iterable[str]) -> None:
        """Removes these games' examples, and keeps them from the learner for good."""
        new = {game for game in games if not self.is_forgotten(game)}
        for game in sorted(new):
            self._store[f"forgotten/{game}"] = b"1"
        for name in self._names(_EXAMPLES) if new else ():
            if name.split("/", 2)[2] in new:
                del self._store[_EXAMPLES + name]

    def is_forgotten(self, game: str) -> bool:
        return f"forgotten/{game}" in self._store

    def forgotten_games(self) -> list[str]:
        return self._names("forgotten/")

    def learner_state(self) -> dict[str, bytes]:
        """What to give `Learner` as `saved`."""
        names = ["learner/state", *(_EXAMPLES + name for name in self._names(_EXAMPLES))]
        return {name.removeprefix("learner/"): data for name in names if (data := self._store.get(name))}

    def standings(self) -> list[Standing]:
        return self._read("learner/standings", list[Standing]) or []

    def save_learner(self, saved: Mapping[str, bytes], standings: list[Standing]) -> None:
        """Writes only the examples that are new, and removes those that are gone."""
        stored = {_EXAMPLES + name for name in self._names(_EXAMPLES)}
        wanted = {f"learner/{name}": data for name, data in saved.items()}
        for name in sorted(stored - wanted.keys()):
            del self._store[name]
        self._store.update({name: data for name, data in wanted.items() if name not in stored})
        self._write("learner/standings", standings)

    def _current_line(self) -> str | None:
        return self._line or self._read("line", str)

    def _digests_or_fail(self, version: str) -> dict[str, str]:
        if (digests := self.digests(version)) is None:
            raise ModelError(f"there is no model version {version!r}; `tellstream models` lists them")
        return digests

    def _names(self, prefix: str) -> list[str]:
        return sorted(name.removeprefix(prefix) for name in self._store if name.startswith(prefix))

    def _all(self, prefix: str, kind: type[T]) -> dict[str, T]:
        # Another process may remove one between the listing and the reading.
        found = ((name, self._read(prefix + name, kind)) for name in self._names(prefix))
        return {name: value for name, value in found if value is not None}

    def _read(self, name: str, kind: type[T]) -> T | None:
        data = self._store.get(name)
        return None if data is None else msgspec.json.decode(data, type=kind)

    def _write(self, name: str, value: object) -> None:
        self._store[name] = msgspec.json.encode(value)


def _bare(model: Model) -> Model:
    return Model({name: data for name, data in model.parts.items() if not name.startswith(_ATTACHMENTS)})
