"""Reads a line's syntax. No feature holds a word, so none can hold a name."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

TAG, DEPENDENCY, RULE = "tag ", "dep ", "rule "
MAX_CHARACTERS = 600
"""Only this much of a line is parsed, which bounds an event's cost."""

_BATCH = 64
_PHRASES = {"NN": "NP", "PR": "NP", "CD": "NP", "VB": "VP", "MD": "VP", "JJ": "ADJP", "RB": "ADVP", "IN": "PP"}
_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
_SUBORDINATE = frozenset({"advcl", "ccomp", "relcl", "csubj", "csubjpass"})
# One pipeline serves every thread, and leaving a memory zone frees whatever any of them has in it.
_PARSING = threading.Lock()


class ParserMissing(ValueError):
    """spaCy or its English model is not installed. The message says how to get it."""


@cache
def load_parser() -> Any:
    """Raises `ParserMissing`."""
    for module, remedy in (
        ("spacy", "install tellstream's `syntax` extra, or run `pip install 'spacy>=3.8,<4'`, and then"),
        ("en_core_web_sm", "run"),
    ):
        try:
            import_module(module)
        except ModuleNotFoundError:
            raise ParserMissing(
                f"the syntax features need {module}: {remedy} `python -m spacy download en_core_web_sm`"
            ) from None
    return import_module("en_core_web_sm").load(exclude=["attribute_ruler", "lemmatizer", "ner", "senter"])


def clipped(text: str) -> str:
    """The part of a line that is parsed."""
    return " ".join(text[:MAX_CHARACTERS].split())


def parse(lines: Sequence[str]) -> list[Counter[str]]:
    """Each line's count of tags, dependency types and production rules."""
    nlp = load_parser()
    counts = []
    for start in range(0, len(lines), _BATCH):
        # Outside a memory zone, spaCy keeps every word it has ever seen.
        with _PARSING, nlp.memory_zone():
            counts += [_features(doc) for doc in nlp.pipe(map(clipped, lines[start : start + _BATCH]))]
    return counts


def _features(doc: Any) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token in doc:
        counts[TAG + token.tag_] += 1
        counts[DEPENDENCY + token.dep_] += 1
        if token.dep_ == "ROOT":
            counts[f"{RULE}ROOT -> {_phrase(token)}"] += 1
        if token.n_lefts or token.n_rights:
            parts = [*map(_phrase, token.lefts), token.tag_, *map(_phrase, token.rights)]
            counts[f"{RULE}{_phrase(token)} -> {' '.join(parts)}"] += 1
    return counts


def _phrase(token: Any) -> str:
    """spaCy gives no constituents, so a word with its dependents stands for one, named after the word's tag."""
    if not (token.n_lefts or token.n_rights):
        return token.tag_
    if any(child.dep_ in _SUBJECTS for child in token.children):
        return "SBAR" if token.dep_ in _SUBORDINATE else "S"
    return _PHRASES.get(token.tag_[:2], "X")
