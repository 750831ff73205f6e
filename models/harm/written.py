"""Lines written and labelled by a language model, for what the public corpora lack.

`name = a, b` defines a slot. `[hate threat: a remark]` labels the patterns below it: `kind` is 1, `kind=0.3` is that,
and the rest are 0; `often` asks for more lines. In a pattern, `(a|b)` is a choice, `{name}` is one of a slot's entries,
and `<kind>` is a whole line of that kind. A language's own slots hide the English ones.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .network_kernel import OUTPUTS

DATA = Path(__file__).with_name("data")
Slots = dict[str, list[str]]

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{(\w+)\}")
_QUOTED = re.compile(r"<(\w+)>")
_ABUSE = ("insult", "insult", "hate", "hate", "threat", "urged")


class Pattern(NamedTuple):
    text: str
    labels: dict[str, float]


class Language:
    def __init__(self, files: list[Path], shared: Slots) -> None:
        self.own_slots: Slots = {}
        self.patterns: list[Pattern] = []
        self._quotable: dict[str, list[Pattern]] = defaultdict(list)
        for file in files:
            self._read(file)
        self.slots = shared | self.own_slots

    def _read(self, file: Path) -> None:
        labels: dict[str, float] = {}
        for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
            if line.startswith("["):
                pairs = (label.partition("=") for label in line[1:-1].partition(":")[0].split())
                labels = {name: float(value or 1) for name, _, value in pairs}
            elif labels:
                self.patterns.append(pattern := Pattern(line, labels))
                for name in labels if "<" not in line else ():
                    self._quotable[name] += [pattern] * (labels[name] == 1)
            elif not line.startswith("#"):
                name, entries = line.split(" = ")
                self.own_slots[name] = entries.split(", ")

    def fill(self, pattern: str, rng: random.Random) -> str:
        """One of the lines that the pattern stands for."""
        while (chosen := _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), pattern)) != pattern:
            pattern = chosen
        line = _SLOT.sub(lambda match: rng.choice(self.slots[match[1]]), pattern)
        return " ".join(_QUOTED.sub(lambda match: self._quote(match[1], rng), line).split())

    def _quote(self, kind: str, rng: random.Random) -> str:
        return self.fill(rng.choice(self._quotable[rng.choice(_ABUSE) if kind == "abuse" else kind]).text, rng)


def languages(slurs: Sequence[str] = ()) -> dict[str, Language]:
    """By name, English first. The English slurs are not written here, but come from a public list."""
    english = Language(sorted((DATA / "written").glob("english*.txt")), {"slur": list(slurs)})
    others = sorted(file for file in (DATA / "written").glob("*.txt") if not file.name.startswith("english"))
    return {"english": english} | {file.stem: Language([file], english.slots) for file in others}


def targets_of(labels: dict[str, float]) -> dict[str, float]:
    """By output. Whatever is aimed at someone is rude, and `unsorted` leaves the kinds of harm unknown."""
    if "unsorted" in labels:
        return {"rude": labels["rude"], "personal_data": 0.0}
    aimed = any(labels.get(name) == 1 for name in ("insult", "hate", "threat", "sexual", "urged"))
    return {output: labels.get(output, 0.0) for output in OUTPUTS} | ({"rude": 1.0} if aimed else {})


def kept_out() -> Iterator[tuple[str, str]]:
    """Lines that nothing is trained on, each with its kind of harm or `harmless`."""
    for pattern in Language([DATA / "kept_out.txt"], {}).patterns:
        yield pattern.text, next(iter(pattern.labels))


def identity_lines() -> Iterator[tuple[str, str]]:
    """Harmless lines that nothing is trained on, each with the identity term in it."""
    patterns = Language([DATA / "kept_out_identities.txt"], {}).patterns
    for term in languages()["english"].slots["identity"]:
        yield from ((term, pattern.text.format(identity=term)) for pattern in patterns)
