"""Chooses the words that get a vector of their own, and the misspellings that are read as them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .lexicon import Lexicon, words_in
from .speller import Speller, key
from .spelling_kernel import NUMBER
from .teachers import Teachers
from .vocabulary_kernel import BASIC_ROWS, COMMON_ROWS, NUMBERS, spellings_of

_MIN_COUNT = 4
_OFTEN_MISSPELLED = (
    "insult",
    "scorn",
    "identity",
    "vermin",
    "loathing",
    "violence",
    "anatomy",
    "lewd",
    "despair",
    "slur",
)
_SWAPS = [swap.split(":") for swap in "l:i i:l u:v s:z c:k f:ph er:a ck:cc".split()]
_ALSO_MISSPELLED = ("fuck", "fucking", "shit", "yourself", "myself", "people")


class Vocabulary:
    def __init__(self, speller: Speller, texts: Iterable[str], lexicon: Lexicon, extra: Sequence[str]) -> None:
        """`extra` words are kept even if no text has them."""
        self._speller = speller
        counts, self.spellings = self._count(texts)
        english = lexicon.languages["english"]
        slots = (
            entries for name, entries in english.slots.items() if name not in ("innocent", "first", "last", "name")
        )
        plain_english = " ".join([*(pattern.text for pattern in english.patterns), *map(" ".join, slots)])
        basic = self.keys_of([*words_in(plain_english), *sorted(lexicon.classes["slur"])])
        listed = self.keys_of(sorted(lexicon.words_of(*lexicon.classes)))
        order = sorted({*basic, *listed, *self.keys_of(extra), *(k for k, n in counts.items() if n >= _MIN_COUNT)})
        basic, listed = set(basic), set(listed)
        order.sort(key=lambda each: (each not in basic, -counts[each] - 30 * (each in listed)))
        # Rows that the basic words leave over stay empty, so that no other word counts as basic.
        self.keys = [0, *order[: len(basic)], *NUMBERS.tolist()]
        self.keys += [0] * (BASIC_ROWS - len(self.keys)) + order[len(basic) :]
        self.rows = {each: row for row, each in enumerate(self.keys) if each}
        self.aliases = self._aliases([*sorted(lexicon.words_of(*_OFTEN_MISSPELLED)), *_ALSO_MISSPELLED])
        spellings = self.rows | self.aliases
        self.table = spellings_of(np.array([*spellings]), np.array([*spellings.values()]))

    def traits(self, lexicon: Lexicon, teachers: Teachers) -> np.ndarray:
        """For each row, its pretrained vector and its classes, scaled to count about equally."""
        vectors = np.zeros((len(self.keys), teachers.vectors.shape[1]), np.float32)
        # Backwards, so that of words with one plain spelling the commonest wins.
        for word, vector in zip(teachers.words[::-1], teachers.vectors[::-1], strict=True):
            vectors[self.rows.get(self.key_of(word), 0)] = 0.3 * vector
        vectors[0] = 0
        classes = np.zeros((len(self.keys), len(lexicon.classes)), np.float32)
        for place, words in enumerate(lexicon.classes.values()):
            classes[[self.rows[each] for each in self.keys_of(words)], place] = 2
        return np.hstack([vectors, classes])

    def keys_of(self, words: Iterable[str]) -> list[int]:
        """Of those that are read as one word."""
        return [each for word in words if (each := self.key_of(word))]

    def key_of(self, word: str) -> int:
        plain = self._speller.plain(word)
        if len(plain) != 1 or not plain[0]:
            return 0
        self.spellings.setdefault(each := key(plain[0]), plain[0])
        return each

    def _count(self, texts: Iterable[str]) -> tuple[Counter[int], dict[int, str]]:
        counts: Counter[int] = Counter()
        spellings: dict[int, str] = {}
        for text in texts:
            for words in self._speller.stretches(text):
                for each, _, _, _, first, last, _, kind, stretched in words.tolist():
                    if kind != NUMBER and not stretched:
                        counts[each] += 1
                        if counts[each] == _MIN_COUNT:
                            spellings[each] = self._speller.spelling(first, last)
        return counts, spellings

    def _aliases(self, words: Iterable[str]) -> dict[int, int]:
        aliases: dict[int, int] = {}
        for each in self.keys_of(words):
            aliases.setdefault(key(self.spellings[each], squeezed=True), self.rows[each])
        for row, each in enumerate(self.keys[:COMMON_ROWS]):
            if len(self.spellings.get(each, "")) > 1:
                aliases.setdefault(key(self.spellings[each], squeezed=True), row)
        for each in sorted(self.keys_of(words), key=self.rows.__getitem__):
            for misspelling in _misspellings(self.spellings[each]):
                aliases.setdefault(key(misspelling), self.rows[each])
        return {each: row for each, row in aliases.items() if each and each not in self.rows}


def _misspellings(word: str) -> Iterator[str]:
    if len(word) < 4:
        return
    yield word[0] + "**" + word[-1]
    yield from (word.replace(right, wrong) for right, wrong in _SWAPS)
    for place in range(1, len(word)):
        start, letter, rest = word[:place], word[place], word[place + 1 :]
        if rest:
            yield from (f"{start}*{rest}", f"{start}**{rest[1:] or rest}")
            if len(word) > 4:
                yield start + rest[0] + letter + rest[1:]
        if len(word) > 5:
            yield start + rest
