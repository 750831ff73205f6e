"""The paper's bag of words: lower case, without stop words or punctuation, stemmed."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import snowballstemmer

from ....schemas.text import normalised

NO_LANGUAGE = "none"
_LISTS = Path(__file__).with_name("data") / "stop_words"
_SHORT_NAMES = {"en": "english", "de": "german", "fr": "french", "es": "spanish", "it": "italian", "nl": "dutch"}
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_LONGEST_STEMMED = 40
_SAMPLE = 2000
# Stop words make up about 40% of running text.
_LEAST_STOP_SHARE = 0.15


def plain(text: str) -> str:
    """Lower case, with one spelling of each accent and apostrophe."""
    return normalised("NFKC", text.replace("\u00b4", "'").replace("\u2019", "'")).lower()


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


@cache
def stop_words(language: str) -> frozenset[str]:
    """This project's own list. It is empty for a language that has only a stemmer."""
    file = _LISTS / f"{language}.txt"
    return frozenset(file.read_text(encoding="utf-8").split() if file.is_file() else ())


def language_called(name: str) -> str:
    return _SHORT_NAMES.get(name.lower(), name.lower())


def recognise_language(texts: Iterable[str]) -> str:
    """The language whose stop words the texts use most."""
    used = Counter(word for _, text in zip(range(_SAMPLE), texts, strict=False) for word in words(text))
    hits = {file.stem: sum(used[word] for word in stop_words(file.stem)) for file in sorted(_LISTS.glob("*.txt"))}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_STOP_SHARE * used.total() else NO_LANGUAGE


class Stems:
    """A stop word of the user's is dropped in all its forms."""

    def __init__(self, language: str, own_stop_words: Iterable[str] = ()) -> None:
        if language not in (known := [NO_LANGUAGE, *snowballstemmer.algorithms()]):
            raise ValueError(f"{language!r} is not one of the languages {', '.join(known)}")
        self._language = language
        self._stop_words = stop_words(language)
        self._own = {_stem(language, word) for entry in own_stop_words for word in words(entry)}

    def __call__(self, text: str) -> list[str]:
        stems = (_stem(self._language, word) for word in words(text) if word not in self._stop_words)
        return [stem for stem in stems if stem not in self._own]

    def without_own_stop_words(self, text: str) -> str:
        """`text` must be `plain`."""
        if not self._own:
            return text
        return _WORD.sub(lambda word: "" if _stem(self._language, word[0]) in self._own else word[0], text)


@lru_cache(maxsize=50_000)
def _stem(language: str, word: str) -> str:
    if language == NO_LANGUAGE or len(word) > _LONGEST_STEMMED:
        return word
    # A stemmer has state, so threads cannot share one.
    return snowballstemmer.stemmer(language).stemWord(word)
