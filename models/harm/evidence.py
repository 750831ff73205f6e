"""Which words got a line its flag."""

import re

from ..base.model import Model
from .component import Harm
from .kernel import log_odds

Span = tuple[int, int]

_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]{1,80}")
_SENTENCE_END = re.compile(r"[.!?。]\W*$")
_LONGEST, _STEP = 48, 32
_SHARE_OF_STRONGEST = 0.3


def offending_spans(text: str, flag: str, model: Model | None = None) -> list[Span]:
    """The (start, end) of the characters that most earn `text` that flag, in order. Spam is the whole line's doing.

    They are the words that are flagged by themselves, or without which their sentence would score much lower.
    """
    harm = (model or Model.shipped()).derived(Harm.load)
    words = [match.span() for match in _WORD.finditer(text)]
    if flag == "spam" or not words:
        return []

    def weight(spans: list[Span]) -> float:
        checked = harm.check(_without_the_rest(text, spans))
        chances: dict = checked.harm or {}
        return log_odds(float(flag in (checked.flags or ())) if flag == "listed" else chances.get(flag, 0.005))

    passage = max(_passages(text, words), key=weight)
    whole = weight(passage)
    losses = [whole - weight(passage[:at] + passage[at + 1 :]) for at in range(len(passage))]
    needed = max(_SHARE_OF_STRONGEST * max(losses), 0.1)
    found: list[Span] = []
    for (start, end), loss in zip(passage, losses, strict=True):
        if loss >= needed or flag in (harm.check(text[start:end]).flags or ()):
            adjoins = found and not text[found[-1][1] : start].strip()
            found.append((found.pop()[0] if adjoins else start, end))
    return found or ([(passage[0][0], passage[-1][1])] if whole > 0 else [])


def _passages(text: str, words: list[Span]) -> list[list[Span]]:
    """Overlapping runs of words, which start where a sentence does if they can."""
    passages, start = [], 0
    while start + _LONGEST < len(words):
        passages.append(words[start : start + _LONGEST])
        ends = (at for at in range(start + _STEP, start + _STEP // 2, -1) if _SENTENCE_END.search(text, *words[at - 1]))
        start = next(ends, start + _STEP)
    return [*passages, words[start:]]


def _without_the_rest(text: str, spans: list[Span]) -> str:
    return "".join(text[start:end] + re.sub(r"\S", "", text[end : end + 1]) for start, end in spans)
