"""Compiles `data/grammar.txt` into the tables that the kernels match with.

A section is a meaning, and each of its lines a pattern. A pattern is a row of places, and a place is words or
`<classes>` joined by `|`. After a place, `?` makes it optional and `*` lets it repeat. Where several patterns match,
the longest wins, and then the first listed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from ...schemas.roles import Role, roles_in, well_known
from ..base.text.word_kernel import combine, hash_table, word_hash
from .match_kernel import LOOK_AHEAD, MEANINGS, PATTERN, Grammar, next_places
from .symbol_kernel import BUILT_IN, CONTINUES, EVERYDAY, ROLE_SHIFT, SECOND_SHIFT, TRAITS

_SOURCE = Path(__file__).parent / "data" / "grammar.txt"


@cache
def grammar() -> Grammar:
    sections = _sections()
    classes = dict(_definition(line) for line in sections.pop("classes"))
    contractions = dict(_definition(line) for line in sections.pop("contractions"))
    symbols = {f"<{name}>": number for number, name in enumerate(BUILT_IN)}

    @cache
    def members(word: str) -> list[int]:
        if (name := word[1:-1]) in classes and word == f"<{name}>":
            built_in = [symbols[word]] if name in BUILT_IN else []
            return built_in + [symbol for part in classes[name] for symbol in members(part)]
        return [symbols.setdefault(word, len(symbols))]

    patterns = [(MEANINGS.index(meaning), line.split()) for meaning, lines in sections.items() for line in lines]
    shapes = np.zeros(len(patterns), PATTERN)
    accepted: list[tuple[list[int], int, int]] = []
    for number, (meaning, places) in enumerate(patterns):
        optional = repeats = 0
        for place, text in enumerate(places):
            words, mark = (text[:-1], text[-1]) if len(text) > 1 and text[-1] in "?*" else (text, "")
            accepted += [(members(word), number, 1 << place) for word in words.split("|")]
            optional |= bool(mark) << place
            repeats |= (mark == "*") << place
        shapes[number] = optional, repeats, 1 << len(places), meaning
    marked = [(members(f"<{name}>"), 1 << bit) for bit, name in enumerate(TRAITS)]
    pairs = {
        word: members(first)[0] | members(second)[0] << SECOND_SHIFT for word, (first, second) in contractions.items()
    }

    accepts, traits = np.zeros((len(symbols), len(patterns)), np.uint32), np.zeros(len(symbols), np.uint32)
    for found, number, bit in accepted:
        accepts[found, number] |= bit
    for found, bit in marked:
        traits[found] |= bit
    words = {word_hash(word): entry for word, entry in (symbols | pairs).items() if not re.fullmatch(r"<\w+>", word)}
    for key, entry in _role_entries(enumerate(well_known())).items():
        # A word of the grammar's own, such as "jk", is a role only where an everyday word would be.
        words[key] = entry | (EVERYDAY if entry >> ROLE_SHIFT and key in words else 0) | words.get(key, 0)
    return Grammar(
        words=hash_table(words),
        traits=traits,
        accepts=accepts,
        patterns=shapes,
        allows=_allows(accepts, shapes),
        well_known=len(well_known()),
    )


def _allows(accepts: np.ndarray, patterns: np.ndarray) -> np.ndarray:
    # A pattern can begin at any of its places up to the first that is not optional.
    places, finished = patterns["optional"] ^ (patterns["optional"] + 1), np.zeros(len(patterns), bool)
    allowed = np.zeros((len(accepts), LOOK_AHEAD, -(-len(patterns) // 64) * 64), bool)
    for distance in range(LOOK_AHEAD):
        allowed[:, distance, : len(patterns)] = (accepts & places != 0) | finished
        places = next_places(places & (patterns["done"] - 1), patterns["optional"], patterns["repeats"])
        finished |= places & patterns["done"] != 0
    return np.packbits(allowed, axis=2, bitorder="little").view("<i8")


@lru_cache(maxsize=256)
def setup_words(setup: bytes) -> np.ndarray:
    """The table of a setup's own spellings, which the kernel tries before the grammar's."""
    roles = roles_in(setup)
    numbered = enumerate(roles.listed, len(well_known()))
    entries = _role_entries(numbered, lambda spelling, role: roles.named(spelling) is role)
    for number, role in enumerate(roles.listed, len(well_known())):
        for deed in map(word_hash, role.deeds):
            entries.setdefault(deed, (number + 1) << ROLE_SHIFT | BUILT_IN.index("deed") << SECOND_SHIFT)
    return hash_table(entries)


def _role_entries(
    roles: Iterable[tuple[int, Role]], means: Callable[[str, Role], bool] = lambda _spelling, _role: True
) -> dict[int, int]:
    """A spelling of several words is a chain of keys, in which each but the last says that it continues."""
    entries: dict[int, int] = defaultdict(int)
    for number, role in roles:
        entry = (number + 1) << ROLE_SHIFT | _symbol_of(role) << SECOND_SHIFT
        for spelling in role.spellings:
            if means(spelling, role):
                *starts, whole = accumulate(map(word_hash, spelling.split()), combine)
                everyday = "everyday" in role.traits and spelling == role.name
                entries[whole] = entries[whole] & CONTINUES | entry | EVERYDAY * everyday
                for key in starts:
                    entries[key] |= CONTINUES
    return entries


def _symbol_of(role: Role) -> int:
    if role.team != "village":
        return BUILT_IN.index("wolf" if role.team == "wolf" and "plain" in role.traits else "rogue")
    kinds = (("plain", "plain"), ("investigates", "seer"), ("partners", "mason"))
    return BUILT_IN.index(next((name for trait, name in kinds if trait in role.traits), "power"))


def _sections() -> dict[str, list[str]]:
    text = re.sub(r"\n +", " ", _SOURCE.read_text(encoding="utf-8"))
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text.splitlines():
        if line.startswith("["):
            lines = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def _definition(line: str) -> tuple[str, list[str]]:
    name, _, words = line.partition(": ")
    return name, words.split()
