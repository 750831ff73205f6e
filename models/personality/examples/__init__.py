"""Lines written and labelled by a language model, for what the public corpora lack.

Each file holds one tone. `{slot}` stands for each of that slot's words in slots.txt, and `@` for a player's name.
"""

import random
import re
from pathlib import Path
from typing import Literal

Tone = Literal["rude", "coarse", "ordinary", "kind", "funny", "crazy"]

_FOLDER = Path(__file__).parent
_SLOT = re.compile(r"\{(\w+)\}")


def slots() -> dict[str, list[str]]:
    rows = (line.split(": ", 1) for line in _read("slots"))
    return {name: words.split(", ") for name, words in rows}


def examples(tone: Tone) -> list[tuple[str, float]]:
    """Each line with its weight, which is lower the more lines its pattern gives."""
    words, rng = slots(), random.Random(0)
    lines = []
    for pattern in _read(tone):
        choices = {name: rng.sample(words[name], len(words[name])) for name in _SLOT.findall(pattern)}
        count = max(map(len, choices.values()), default=1)
        for turn in range(count):
            line = pattern.format_map({name: choice[turn % len(choice)] for name, choice in choices.items()})
            lines.append((line, count**-0.3))
    return lines


def held_out() -> list[tuple[str, bool]]:
    """Lines that nothing is trained on, and whether each is rude."""
    return [(text, tone == "rude") for tone, text in (line.split("\t") for line in _read("held_out"))]


def _read(name: str) -> list[str]:
    return (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
