"""Which games a model has learned from, which of its weights are a user's own, and their fate in an upgrade."""

import hashlib
from collections.abc import Iterable, Mapping

import msgspec

from ..analyzer.components import COMPONENTS
from ..base.component import Component
from ..base.model import Model, Parts
from ..deception.component import Deception

_SEEN_PART = "trained-on.json"
_DISTINCTIVE_TALK = 100
_DECEPTION_0_1_0 = "eb9deb33820ebeccd6ddaeb5e72626f8af248d3e0d16e6d5d1cec40ab2451813"


def fingerprint(texts: Iterable[str]) -> str | None:
    """From a game's talk, so that a renamed copy is recognised. Two games of a few words could match by chance."""
    talk = "\n".join(texts)
    return hashlib.sha256(talk.encode()).hexdigest()[:12] if len(talk) >= _DISTINCTIVE_TALK else None


def seen_by(model: Model) -> set[str]:
    """The fingerprints of the games that `train` fitted it on."""
    return msgspec.json.decode(model.parts.get(_SEEN_PART, b"[]"), type=set[str])


def having_seen(model: Model, fingerprints: set[str]) -> Model:
    return model.with_parts({_SEEN_PART: msgspec.json.encode(sorted(fingerprints))})


def was_trained_on(model: Model, texts: Iterable[str]) -> bool:
    """`texts` are a game's public messages."""
    return fingerprint(texts) in model.derived(seen_by)


def parts_of(model: Model, component: type[Component]) -> Parts:
    return {name: data for name, data in model.parts.items() if component.owns(name)}


def replacing(model: Model, component: type[Component], parts: Mapping[str, bytes]) -> Model:
    """A model in which `parts` are all that the component has."""
    return Model({name: data for name, data in model.parts.items() if not component.owns(name)} | dict(parts))


def lessons_in(model: Model, component: type[Component]) -> int:
    """How many of a user's games or labels the component has learned from. Release 0.1.0 kept no count."""
    return int(model.parts.get(f"{component.name}-lessons.txt", b"0"))


def counting(component: type[Component], lessons: int) -> Parts:
    """The part that `lessons_in` reads. It is the component's own, so it goes wherever the weights go."""
    return {f"{component.name}-lessons.txt": b"%d" % lessons}


def is_stranger(model: Model) -> bool:
    """Whether its suspicion comes from shipped weights alone, which know nothing of the user's community."""
    return are_strangers(model.digests)


def are_strangers(digests: Mapping[str, str]) -> bool:
    """The same, from a model's `digests`."""
    shipped = {digest for name, digest in Model.shipped().digests.items() if Deception.owns(name)}
    return {digest for name, digest in digests.items() if Deception.owns(name)} <= {*shipped, _DECEPTION_0_1_0}


def upgrade(taught: Model, before: Model, after: Model) -> tuple[Model, list[str]]:
    """`after`, but for the components in which `taught` differs from `before`; and their names.

    Corrections fit only the weights that they were learned on, so a taught component is kept whole.
    """
    kept = [component for component in COMPONENTS if parts_of(taught, component) != parts_of(before, component)]
    for component in kept:
        after = replacing(after, component, parts_of(taught, component))
    if kept:
        after = having_seen(after, seen_by(after) | seen_by(taught))
    return after, [component.name for component in kept]
