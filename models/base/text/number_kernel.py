"""Tells a seat's number, as in "7 sus", from a count, as in "day 3" and "2 wolves"."""

import numpy as np

from ..compiled import kernel
from .token_kernel import BREAK, LOWERED, NUMBER, WORD
from .word_kernel import look_up, word_hash, word_table

_NUMBERS_IT, _COUNTS_IT, _UNIT, _SAID_OF_PLAYERS, _NOT_PLURAL, _JOINS_DIGITS, _ENDS_ITEM = (
    1 << bit for bit in range(7)
)
_WORDS = word_table(
    (words.split(), flag)
    for words, flag in [
        ("day night nite n d l page post round turn quest mission game level phase rule step part $", _NUMBERS_IT),
        (
            """have has had got need needs only about around than least most last first next top these those the all a
            my our your their every another other took takes days nights""",
            _COUNTS_IT,
        ),
        (
            """of people ppl men more left other shot x % v min minute sec second hour hr am pm day week year time thing
            vote kill point person player alive dead remaining mafia maf scum coven cov town wolf werewolf evil good bad
            real different""",
            _UNIT,
        ),
        (
            """is isnt was wasnt has sus suss sussy inno ns seems looks sounds says said claims claimed needs knows
            thinks lies lied goes dies gets keeps visits wants""",
            _SAID_OF_PLAYERS,
        ),
        ("as yes its his this thats whats whos hes shes lets pls guys us plus does thanks perhaps always", _NOT_PLURAL),
        (". :", _JOINS_DIGITS),
        (". )", _ENDS_ITEM),
    ]
)
_HASH, _AT = word_hash("#"), word_hash("@")
_S = ord("s")


@kernel
def _touch(line: np.ndarray, left: int, right: int) -> bool:
    return left >= 0 and right < len(line) and line[left]["end"] == line[right]["start"]


@kernel
def is_count(text: bytes, before: np.ndarray, rest: np.ndarray) -> bool:
    """Whether the number that opens `rest` counts or numbers something."""
    last = len(before) - 1
    marked = last >= 0 and before[last]["word"] in (_HASH, _AT)
    previous = look_up(_WORDS, before[last - marked]["word"]) if last - marked >= 0 else 0
    if marked:
        return before[last]["word"] == _HASH and previous & _NUMBERS_IT != 0
    if previous & _NUMBERS_IT:
        return True
    if previous & _JOINS_DIGITS and _touch(before, last - 1, last) and before[last - 1]["kind"] == NUMBER:
        return before[last]["end"] == rest[0]["start"]
    if len(rest) == 1:
        return previous & _COUNTS_IT != 0
    following = look_up(_WORDS, rest[1]["word"])
    if len(rest) > 2 and _touch(rest, 0, 1):
        if following & _JOINS_DIGITS and rest[2]["kind"] == NUMBER and _touch(rest, 1, 2):
            return True
        if following & _ENDS_ITEM and (last < 0 or before[last]["kind"] == BREAK):
            return True
    if following & _SAID_OF_PLAYERS:
        return False
    plural = rest[1]["kind"] == WORD and LOWERED[text[rest[1]["end"] - 1]] == _S and not following & _NOT_PLURAL
    return plural or following & _UNIT != 0 or previous & _COUNTS_IT != 0
