"""Lines written and labelled by a language model, for what the public corpora lack.

Each file holds one tone. `{slot}` stands for each of that slot's words, and `@` for a player's name. The rude and the
ordinary lines, and the slots that are not in slots.txt, are the harm model's.
"""

import random
import re
from pathlib import Path
from typing import Literal

from ...harm.written import languages

Tone = Literal["rude", "ordinary", "kind", "funny", "crazy"]

_FOLDER = Path(__file__).parent
_SLOT = re.compile(r"\{(\w+)\}")


def examples(tone: Tone) -> list[tuple[str, float]]:
    """Each line with its weight, which is lower the more lines its pattern gives."""
    manners, rng = languages()["manners"], random.Random(0)
    own_slots = (line.split(": ", 1) for line in _read("slots"))
    words = manners.slots | {name: entries.split(", ") for name, entries in own_slots} | {"name": ["@"]}
    shared = [text for text, labels in manners.patterns if ("rude" in labels) == (tone == "rude")]
    lines = []
    for pattern in shared if tone in ("rude", "ordinary") else _read(tone):
        choices = {name: rng.sample(words[name], len(words[name])) for name in _SLOT.findall(pattern)}
        count = max(map(len, choices.values()), default=1)
        for turn in range(count):
            line = pattern.format_map({name: choice[turn % len(choice)] for name, choice in choices.items()})
            lines.append((line, count**-0.3))
    return lines


def _read(name: str) -> list[str]:
    return (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
