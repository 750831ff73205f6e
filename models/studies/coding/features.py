"""What the default coder reads in a message.

Unlike the paper's bag of words it keeps the small words and their order, since "they think we will" and "we think
they will" are different levels of reasoning. Words of one kind, such as "think", "believe" and "assume", also count as
one, which lets a few hundred messages teach such patterns.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from .tokens import Stems, plain

_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")
_KINDS = Path(__file__).with_name("data") / "word_kinds"
_WORD_START = 5
_LONGEST_WORD = 40
_CHUNK = re.compile(rf"\S{{1,{_LONGEST_WORD}}}")
_SPELLING_LENGTHS = range(2, 6)
_PAIR_REACH, _TRIPLE_REACH = 3, 6
_USUAL_LENGTH, _LENGTH_POWER = 25, 0.15


class Reading(NamedTuple):
    weighted: dict[str, float]
    """For the linear models."""
    counted: Counter[str]
    """For the forest."""


class Reader:
    """The user's own stop words are dropped from everything."""

    def __init__(self, language: str, own_stop_words: Iterable[str] = ()) -> None:
        self._language = language
        self._stems = Stems(language, own_stop_words)

    def __call__(self, text: str) -> Reading:
        kept = self._stems.without_own_stop_words(plain(text))
        chunks, pieces = _CHUNK.findall(kept), _PIECE.findall(kept)
        starts = [piece[:_WORD_START] for piece in pieces]
        kinds = [kind for kind, _ in groupby(filter(None, (_kind(self._language, piece) for piece in pieces)))]

        words = Counter(f"w {word}" for word in (*starts, *map(" ".join, pairwise(starts))))
        spellings = Counter(part for chunk in chunks for part in _spellings(chunk))
        patterns = Counter(f"k {kind}" for kind in kinds)
        triples: dict[str, int] = {}
        for place, kind in enumerate(kinds, 1):
            patterns.update(f"k {kind}>{later}" for later in kinds[place : place + _PAIR_REACH])
            for second, third in combinations(kinds[place : place + _TRIPLE_REACH], 2):
                triples[f"t {kind}>{second}>{third}"] = 1

        weighted = {}
        gain = (len(pieces) / _USUAL_LENGTH) ** _LENGTH_POWER
        for counts, share in ((words, 1.0), (spellings, 1.0), (patterns, 0.8), (triples, 0.7)):
            damped = [1 + math.log(count) if count > 1 else 1.0 for count in counts.values()]
            scale = share * gain / (math.hypot(*damped) or 1)
            weighted.update(zip(counts, [value * scale for value in damped], strict=True))
        counted = Counter({**words, **patterns, "length": round(math.sqrt(len(pieces)))})
        # The paper's stems carry a small sheet. Two copies make a tree twice as likely to try one.
        counted.update(f"{copy} {stem}" for stem in self._stems(text) for copy in "12")
        return Reading(weighted, counted)


@lru_cache(maxsize=10_000)
def _spellings(chunk: str) -> list[str]:
    padded = f" {chunk} "
    return [f"s {padded[at : at + size]}" for size in _SPELLING_LENGTHS for at in range(len(padded) - size + 1)]


def _kind(language: str, piece: str) -> str | None:
    return "number" if piece.isdigit() else _listed_kind(language, piece[:_LONGEST_WORD])


@lru_cache(maxsize=50_000)
def _listed_kind(language: str, word: str) -> str | None:
    kinds = _kinds(language)
    entries = (word, *(f"{word[:size]}*" for size in range(len(word), 2, -1)))
    return next((kinds[entry] for entry in entries if entry in kinds), None)


@cache
def _kinds(language: str) -> dict[str, str]:
    """An entry that ends in * is the start of a word. Chat in a language without a list often borrows from English."""
    file = _KINDS / f"{language}.txt"
    lines = (file if file.is_file() else _KINDS / "english.txt").read_text(encoding="utf-8").splitlines()
    return {entry: kind for kind, _, entries in (line.partition(":") for line in lines) for entry in entries.split()}
