"""What each of the paper's attributes sounds like, which gives a first estimate before any rating is seen.

`sketches.txt` holds, for each attribute, sentences that a writer high or low in it might write, and typical words.
A language model wrote them for this project.
"""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

Embed = Callable[[str], np.ndarray]
_LOW_WEIGHT = 0.7


@cache
def _sketches() -> dict[tuple[str, str], str]:
    lines = Path(__file__).with_name("sketches.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.partition(": ") for line in lines if line)
    return {(head.split()[0], head.split()[1]): text for head, _, text in entries}


def sketched_attributes() -> list[str]:
    return list(dict.fromkeys(name for name, _ in _sketches()))


def directions(names: Sequence[str], embed: Embed) -> tuple[np.ndarray, np.ndarray]:
    """Two rows of the embedding's space for each attribute: by its sentences, and by its words.

    An attribute without a sketch has only its own name to go by.
    """

    def part(name: str, kind: str) -> np.ndarray:
        return embed(_sketches().get((name.lower(), kind), "" if kind == "low" else name))

    usual = np.mean([part(name, "words") for name in sketched_attributes()], axis=0)
    by_sentences = [part(name, "high") - _LOW_WEIGHT * part(name, "low") for name in names]
    return np.array(by_sentences), np.array([part(name, "words") - usual for name in names])
