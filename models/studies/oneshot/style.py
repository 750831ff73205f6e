"""How a text is written, apart from what it is about."""

from collections import Counter

import numpy as np

_KINDS = {
    "self": "i me my mine myself i'm i've i'd i'll",
    "we": "we us our ours ourselves we're we've together",
    "negation": """no not never nothing nobody none cannot can't don't didn't doesn't isn't wasn't won't wouldn't
        couldn't without""",
    "hedge": "maybe perhaps probably guess might somehow seems sometimes kinda unsure if or",
    "joy": """love loved loving happy happiness enjoy enjoyed enjoying fun great amazing wonderful beautiful good nice
        awesome excited exciting glad joy lucky smile perfect favorite incredible fantastic pleasure lovely proud
        grateful thankful interesting special like""",
    "distress": """bad sad hard difficult pain hurt cry crying died death lost lonely depressed terrible horrible awful
        worst unfortunately problem problems fail failed failure suffer suffering sick tired wrong worse disappointed
        afraid fear fears scared scary anxious anxiety nervous worried worry stress stressed stressful pressure panic
        hate angry annoying annoyed stupid mad ridiculous frustrating frustrated unfair boring waste""",
    "question": "?",
}
_COLUMN = {word: column for column, words in enumerate(_KINDS.values()) for word in words.split()}
_LONG_WORD = 7
SIZE = len(_KINDS) + 1


def style(counts: Counter[str]) -> np.ndarray:
    """The root of the share of each kind of word, and of long words."""
    kinds = [0] * SIZE
    for word, times in counts.items():
        if word in _COLUMN:
            kinds[_COLUMN[word]] += times
        if len(word) >= _LONG_WORD:
            kinds[-1] += times
    return np.sqrt(np.array(kinds) / max(counts.total(), 1))
