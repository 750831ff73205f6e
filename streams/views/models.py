"""The model versions and the learner's record, as the Models page and `tellstream models` show them."""

from collections.abc import Mapping

from ...models.training.provenance import are_strangers
from ...schemas.api import ModelList, Verdict, Version
from ..registry import Activation, ModelRegistry
from .verdicts import combined

_ENOUGH_GAMES = 50


def describe_models(registry: ModelRegistry | None, verdicts: Mapping[str, list[Verdict]]) -> ModelList:
    """Any registry's versions, each with how it did in the games that `verdicts` lists for it."""
    serving, activations = (registry.serving(), registry.activations()) if registry else (None, [])
    origins: dict[str, Activation] = {}
    for activation in activations:
        origins.setdefault(activation.version, activation)

    def describe(version: str) -> Version:
        origin, judged = origins.get(version), verdicts.get(version, [])
        at, reason = (origin.at, origin.reason) if origin else (None, "")
        digests = registry and registry.digests(version)
        stranger = bool(digests and are_strangers(digests))
        return Version(version, version == serving, at, reason, len(judged), combined(judged), stranger)

    # A version that was promoted a moment ago has no record yet, so those that served before it make up the number.
    latest: list[Verdict] = []
    for version in dict.fromkeys([*(activation.version for activation in reversed(activations)), *verdicts]):
        latest += verdicts.get(version, []) if len(latest) < _ENOUGH_GAMES else []
    versions = [describe(version) for version in dict.fromkeys([*reversed(origins), *verdicts])]
    return ModelList(serving, versions, registry.standings() if registry else [], combined(latest), len(latest))
