"""The Werewolf paper's psycholinguistic measures that need no parser. The word lists are this project's own."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import filterfalse, pairwise
from pathlib import Path

import numpy as np
import snowballstemmer

# Function words are matched as written, since stemming would turn "likely" into "like".
_AS_WRITTEN = (
    "self references",
    "pronouns",
    "negations",
    "hedges",
    "hesitations",
    "exclusions",
    "conjunctions",
    "prepositions",
)
_BY_STEM = ("negative emotions", "cognitive words", "motion words", "sense words")
_COUNTED = ("long words", *_AS_WRITTEN, "connectors", *_BY_STEM)
# Chat drops apostrophes, so they are dropped everywhere but where that would make another word.
_KEEP_APOSTROPHE = frozenset(("i'd", "i'll", "he'd", "he'll", "she'd", "she'll", "we'd", "we'll", "we're"))
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_LINK = re.compile(r"https?://\S+")
_STRETCH = re.compile(r"([a-z])\1{2,}")
_LONGEST_WORD = 40
_LONG = 6
_VARIETY_SAMPLE = 20


class Speech:
    """One person's lines, which can be measured as they stood after any of them."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._entries: dict[str | tuple[str, str], int] = {}
        """Numbers each word, and each listed phrase."""
        self._stems: dict[str | None, int] = {None: 0}
        self._stem_of, self._kinds_of = array("i"), array("B")
        self._used, self._line_ends = array("i"), [0]
        for line in lines:
            self.add(line)

    def add(self, line: str) -> None:
        words = _words(line)
        used = [*words, *filter(_kinds()[0].__contains__, pairwise(words))]
        for entry in filterfalse(self._entries.__contains__, used):
            self._learn(entry)
        self._used.extend(map(self._entries.__getitem__, used))
        self._line_ends.append(len(self._used))

    def cues(self, lines: int) -> dict[str, float]:
        """Of the first `lines`: measures that do not grow with the amount of talk, so that players can be compared."""
        stems, counts = self.count(lines)
        words = int(stems.sum())
        return {
            "words per line": words / max(lines, 1),
            f"different words in {_VARIETY_SAMPLE}": _expected_variety(stems),
        } | {f"{name} per 100 words": 100 * count / max(words, 1) for name, count in counts.items()}

    def count(self, lines: int) -> tuple[np.ndarray, dict[str, int]]:
        """How often each stem that occurs, and each kind of word, is in the first `lines`."""
        times = np.bincount(np.frombuffer(self._used, np.intc, self._line_ends[lines]), minlength=len(self._entries))
        stems = np.bincount(self._stem_of, times, minlength=1)[1:].astype(int)
        kinds = times @ np.reshape(self._kinds_of, (-1, len(_COUNTED)))
        return stems[stems > 0], dict(zip(_COUNTED, kinds.tolist(), strict=True))

    def _learn(self, entry: str | tuple[str, str]) -> None:
        as_written, by_stem = _kinds()
        if isinstance(entry, str):
            stem = _stem(entry)
            kinds = [*as_written.get((entry,), ()), *by_stem.get(stem, ()), *["long words"] * (len(entry) > _LONG)]
        else:
            stem, kinds = None, [*as_written[entry]]
        kinds += ["connectors" for kind in kinds if kind in ("conjunctions", "prepositions")]
        self._entries[entry] = len(self._entries)
        self._stem_of.append(self._stems.setdefault(stem, len(self._stems)))
        self._kinds_of.extend(map(kinds.count, _COUNTED))


def cue_counts(lines: list[str]) -> dict[str, float]:
    """The measures as the paper takes them: totals over all of a player's lines."""
    stems, counts = Speech(lines).count(len(lines))
    words = int(stems.sum())
    return {
        "type-token ratio": len(stems) / max(words, 1),
        "words": words,
        "words per line": words / max(len(lines), 1),
        **counts,
    }


def _words(line: str) -> list[str]:
    plain = _STRETCH.sub(r"\1\1", _LINK.sub(" ", line.lower().replace("\u2019", "'")))
    return [
        word if word in _KEEP_APOSTROPHE else word.replace("'", "")[:_LONGEST_WORD] for word in _WORD.findall(plain)
    ]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer has state, so threads cannot share one.
    return snowballstemmer.stemmer("english").stemWord(word)


@cache
def _kinds() -> tuple[dict[tuple[str, ...], set[str]], dict[str, set[str]]]:
    """The kinds of each listed word or two-word phrase, and of each listed stem."""
    as_written, by_stem = defaultdict(set), defaultdict(set)
    for kind in (*_AS_WRITTEN, *_BY_STEM):
        listed = Path(__file__).parent / "cue_words" / f"{kind.replace(' ', '_')}.txt"
        for entry in listed.read_text(encoding="utf-8").split(","):
            if kind in _BY_STEM:
                by_stem[_stem(entry.strip())].add(kind)
            else:
                as_written[tuple(_words(entry))].add(kind)
    return dict(as_written), dict(by_stem)


def _expected_variety(stems: np.ndarray) -> float:
    """The type-token ratio falls as talk grows; the different words expected in a sample of fixed size do not."""
    total = int(stems.sum())
    left = total - np.arange(min(total, _VARIETY_SAMPLE))
    times, kinds = np.unique(stems, return_counts=True)
    never_drawn = ((left - times[:, None]).clip(min=0) / left).prod(axis=1)
    return float(kinds @ (1 - never_drawn)) * _VARIETY_SAMPLE / max(len(left), 1)
