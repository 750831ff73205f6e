"""The Werewolf paper's psycholinguistic measures that need no parser. The word lists are this project's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from math import prod
from pathlib import Path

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


def cues(lines: list[str]) -> dict[str, float]:
    """Measures that do not grow with the amount of talk, so that players can be compared.

    >>> cues(["maybe not", "I hate this"])["hedges per 100 words"]
    20.0
    """
    stems, counts = _read(lines)
    words = max(stems.total(), 1)
    return {
        "words per line": stems.total() / max(len(lines), 1),
        f"different words in {_VARIETY_SAMPLE}": _expected_variety(stems),
    } | {f"{name} per 100 words": 100 * counts[name] / words for name in _COUNTED}


def cue_counts(lines: list[str]) -> dict[str, float]:
    """The measures as the paper takes them: totals over all of a player's lines."""
    stems, counts = _read(lines)
    return {
        "type-token ratio": len(stems) / max(stems.total(), 1),
        "words": stems.total(),
        "words per line": stems.total() / max(len(lines), 1),
        **{name: counts[name] for name in _COUNTED},
    }


def _read(lines: Iterable[str]) -> tuple[Counter[str], Counter[str]]:
    """How often each stem, and each kind of word, occurs."""
    as_written, by_stem = _kinds()
    written: Counter[str] = Counter()
    stems: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for line in lines:
        words = _words(line)
        written.update(words)
        for pair in pairwise(words):
            if pair in as_written:
                counts.update(as_written[pair])
    for word, times in written.items():
        stems[_stem(word)] += times
        counts["long words"] += times * (len(word) > _LONG)
        for kind in (*as_written.get((word,), ()), *by_stem.get(_stem(word), ())):
            counts[kind] += times
    counts["connectors"] = counts["conjunctions"] + counts["prepositions"]
    return stems, counts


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


def _expected_variety(stems: Counter[str]) -> float:
    """The type-token ratio falls as talk grows; the different words expected in a sample of fixed size do not."""
    total = stems.total()
    drawn = min(total, _VARIETY_SAMPLE)
    expected = sum(
        kinds * (1 - prod(max(total - times - draw, 0) / (total - draw) for draw in range(drawn)))
        for times, kinds in sorted(Counter(stems.values()).items())
    )
    return expected * _VARIETY_SAMPLE / max(drawn, 1)
