"""The words that say whom a line accuses and which role it claims."""

from pathlib import Path

import numpy as np

from ..base.compiled import kernel
from ..base.network.feature_kernel import token_read, tokens_read
from ..base.text.token_kernel import BREAK, MARK, NOBODY
from ..base.text.word_kernel import look_up, word_table

_FOLDER = Path(__file__).parent
# Three paragraphs, with a role and its other spellings on each line.
_HIDDEN, _OPEN, _VAGUE = (
    [line.split() for line in paragraph.splitlines()]
    for paragraph in (_FOLDER / "roles.txt").read_text(encoding="utf-8").split("\n\n")
)
ROLES = [spellings[0] for spellings in _HIDDEN + _OPEN + _VAGUE]
_HIDDEN_ROLES, _FIRST_VAGUE_ROLE = len(_HIDDEN), len(_HIDDEN + _OPEN)

_LISTS = dict(line.split(": ") for line in (_FOLDER / "words.txt").read_text(encoding="utf-8").splitlines())
_ROLE = 0xFF
_FLAGS = {name: 256 << bit for bit, name in enumerate(_LISTS)}
_SELF, _YOU, _THIRD, _NOT, _BLAMES, _GUILTY, _SIDES, _CLEARS, _JOINS, _TURNS, _IS, _IF = _FLAGS.values()
_WORDS = word_table(
    [
        *((spellings, number) for number, spellings in enumerate(_HIDDEN + _OPEN + _VAGUE, 1)),
        *((words.split(), _FLAGS[name]) for name, words in _LISTS.items()),
    ]
)
NONE = -2
_DEFENCE = -5
_SHORT_LINE = 12
_REACH = 6


@kernel
def _flags(line: np.ndarray, index: int) -> int:
    return look_up(_WORDS, line[index]["word"]) if 0 <= index < len(line) else 0


@kernel
def _ends_clause(line: np.ndarray, index: int) -> bool:
    return line[index]["kind"] == MARK or line[index]["kind"] == BREAK or _flags(line, index) & _TURNS != 0


@kernel
def _before(line: np.ndarray, index: int, reach: int) -> int:
    """The flags of the words just before this one, back to the start of the clause or another player's name."""
    flags = 0
    for earlier in range(index - 1, max(index - reach, 0) - 1, -1):
        flags |= _flags(line, earlier)
        if _ends_clause(line, earlier) or line[earlier]["seat"] != NOBODY:
            break
    return flags


@kernel
def claimed_role(line: np.ndarray) -> tuple[int, int]:
    """The index in ROLES of the role that the speaker gives themselves, or -1, and how plainly, from 0 to 7."""
    best, best_fit = -1, 0
    for place in range(tokens_read(line)):
        index = token_read(line, place)
        role = (_flags(line, index) & _ROLE) - 1
        if role < 0:
            continue
        near, before = _before(line, index, 3), _before(line, index, 5)
        about_another = near & (_YOU | _THIRD) or (near & _IS and not near & _SELF)
        if not near & _NOT and not about_another:
            fit = 2 if before & _IF else 7 if near & _SELF else 5 if before & _SELF else 3
            fit -= role >= _FIRST_VAGUE_ROLE
            if fit > best_fit:
                best, best_fit = role, fit
    return best, best_fit


@kernel
def _verdict(line: np.ndarray, index: int) -> int:
    """What the rest of the clause says about the person at `index`: above 0 for guilt, below for innocence."""
    sign = 1
    for later in range(index + 1, min(len(line), index + 1 + _REACH)):
        flags, joined = _flags(line, later), _flags(line, later - 1) & _JOINS
        if _ends_clause(line, later) or (line[later]["seat"] != NOBODY and not joined) or flags & _SELF:
            break
        if flags & _NOT:
            sign = -1
        elif flags & _GUILTY or 0 < flags & _ROLE <= _HIDDEN_ROLES:
            return 3 * sign
        elif flags & (_CLEARS | _ROLE):
            return -2 * sign
    return 0


@kernel
def _blame(line: np.ndarray, index: int) -> int:
    """How much the words around a name or a pronoun point at it."""
    close, before = _before(line, index, 2), _before(line, index, 4)
    blame = _verdict(line, index)
    if close & _SIDES:
        return blame + (3 if before & _NOT else -3)
    if before & _NOT and (blame > 0 or close & (_BLAMES | _NOT)):
        return -3
    return blame + (2 if close & _BLAMES else 0)


@kernel
def _called(line: np.ndarray, listener: int) -> int:
    """Who "you" is: a player whose name opens or closes the line, or else `listener`."""
    for index in (0, 1, len(line) - 1, len(line) - 2):
        if 0 <= index < len(line) and line[index]["seat"] != NOBODY and not _before(line, index, 1) & _SIDES:
            return int(line[index]["seat"])
    return listener


@kernel
def accused_in(line: np.ndarray, speaker: int, listener: int, topic: int) -> tuple[int, int]:
    """The likeliest target and a second one, each NOBODY if there is none.

    Without a better name in the line, "you" is `listener` and "he" or "she" is `topic`. The first is NONE
    if a short line only takes someone's side.
    """
    first = second = named = NOBODY
    best = previous = -1
    defends = False
    for place in range(tokens_read(line)):
        index = token_read(line, place)
        seat, flags = int(line[index]["seat"]), _flags(line, index)
        if seat != NOBODY:
            named = seat
            listed = index > 1 and _flags(line, index - 1) & _JOINS != 0 and line[index - 2]["seat"] != NOBODY
            blame = previous = previous if listed else 2 * _blame(line, index) + 1
        elif flags & (_YOU | _THIRD):
            seat = named if named != NOBODY else topic
            if flags & _YOU:
                seat = _called(line, listener)
            blame = 2 * _blame(line, index)
        else:
            continue
        if seat in (NOBODY, speaker):
            continue
        defends |= blame <= _DEFENCE
        if blame > best:
            first, second, best = seat, NOBODY, blame
        elif blame == best and seat != first and second == NOBODY and (blame > 1 or _flags(line, index - 1) & _JOINS):
            second = seat if first != NOBODY else NOBODY
    return NONE if defends and best < 1 and len(line) <= _SHORT_LINE else first, second
