"""Finds players' names as people type them: whole, by first or last name, by prefix, by initials, by number or by @."""

from pathlib import Path
from typing import Any

import numpy as np

from ..compiled import kernel
from .number_kernel import is_count
from .token_kernel import KINDS, LOWER, LOWERED, MARK, NOBODY, NUMBER, WORD, extend_hash, split
from .word_kernel import SEED, look_up, mix, word_hash, word_table

KEY = np.dtype([("key", "u4"), ("seat", "i2"), ("rank", "u1"), ("flags", "u1")])
MAX_NAME_LENGTH = 40
MAX_NAME_BYTES = 4 * MAX_NAME_LENGTH
"""Of a prepared name, in which one character may have become eighteen."""
NAME = word_hash("\x01")

# A better rank wins a key, and a tie between two players leaves it to neither.
_INITIALS, _PREFIX, _PART, _WHOLE = range(1, 5)
_COMMON, _GRAMMAR, _CONTINUES, _NUMERAL, _BEFORE_NOUN, _BEFORE_NAME, _AFTER_NAME = (1 << bit for bit in range(7))
_MIN_PREFIX = 3
_MAX_NAME_TOKENS = 6
_MAX_MENTION_TOKENS = 16
_LONGEST_ID = 256
_APOSTROPHE, _S, _BANG, _BAR, _CLOSE = b"'s!|>"
_AT, _DOT, _OPEN, _MENTION = map(word_hash, ("@", ".", "<", "<@"))

_GRAMMAR_WORDS = """a an the i me my you your he him his she her it its we us our they them their this that these those
    is am are was were be do did does have has had will would can could may might must should not no yes and or but if
    so as at by for from in of on to up with who what why how when where all one some any just now then here there"""
_WORDS = word_table(
    [
        ((Path(__file__).parent / "common_words.txt").read_text(encoding="utf-8").split(), _COMMON),
        (_GRAMMAR_WORDS.split(), _COMMON | _GRAMMAR),
        ("a an the my your our their am im i we they claim claimed claiming as real fake no".split(), _BEFORE_NOUN),
        ("vote voting voted lynch kill suspect trust".split(), _BEFORE_NAME),
        ("is isnt was has seems looks said voted , :".split(), _AFTER_NAME),
    ]
)


def empty_keys(name_bytes: int) -> np.ndarray:
    """A table with room for the keys of names that are this long in all."""
    return np.zeros(1 << (4 * name_bytes + 8).bit_length(), KEY)


def personal_words(keys: np.ndarray) -> np.ndarray:
    """The hashes of the names and parts of names in `keys` that are not also ordinary words."""
    return keys["key"][(keys["rank"] >= _PART) & (keys["flags"] & (_COMMON | _NUMERAL) == 0)].astype(np.int64)


@kernel
def _class_of(word: int) -> int:
    return look_up(_WORDS, word)


@kernel
def _slot(keys: np.ndarray, key: int) -> int:
    mask = len(keys) - 1
    slot = key & mask
    while keys[slot]["key"] != 0 and keys[slot]["key"] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _add(keys: np.ndarray, key: int, seat: int, rank: int, flags: int) -> None:
    entry = keys[_slot(keys, key)]
    entry["key"] = key
    entry["flags"] |= flags | _class_of(key) & (_COMMON | _GRAMMAR)
    if rank > entry["rank"]:
        entry["rank"] = rank
        entry["seat"] = seat
    elif rank == entry["rank"] and seat != entry["seat"]:
        entry["seat"] = NOBODY


@kernel
def _add_part(keys: np.ndarray, name: bytes, start: int, end: int, seat: int) -> None:
    for stop in range(start + _MIN_PREFIX, min(end, start + MAX_NAME_LENGTH)):
        _add(keys, extend_hash(SEED, name, start, stop), seat, _PREFIX, 0)
    if end - start >= 2:
        _add(keys, extend_hash(SEED, name, start, end), seat, _PART, 0)


@kernel
def _starts_part(before: int, byte: int) -> bool:
    """Whether a name such as DarkLord22 has a seam between these two bytes."""
    return KINDS[before] != KINDS[byte] or (byte != LOWERED[byte] and before == LOWERED[before])


@kernel
def add_name(keys: np.ndarray, name: bytes, seat: int, tokens: np.ndarray) -> None:
    whole = initials = SEED
    words = parts = 0
    for token in tokens[: split(name, tokens)]:
        if token["kind"] == MARK:
            continue
        start, end = int(token["start"]), int(token["end"])
        if words > 0:
            _add(keys, whole, seat, _PREFIX if words > 1 else 0, _CONTINUES)
        whole = extend_hash(whole, name, start, end)
        words += 1
        if token["kind"] == NUMBER:
            # "player 4" is also called "4" and "p4".
            _add(keys, token["word"], seat, _PART, _NUMERAL)
            initials = extend_hash(initials, name, start, end)
            parts += 1
            continue
        _add_part(keys, name, start, end, seat)
        first = start
        for position in range(start + 1, end + 1):
            if position == end or _starts_part(name[position - 1], name[position]):
                if KINDS[name[first]] == WORD:
                    _add_part(keys, name, first, position, seat)
                    initials = mix(initials, int(LOWERED[name[first]]))
                    parts += 1
                first = position
    if words > 0:
        _add(keys, whole, seat, _WHOLE, 0)
    if parts > 1:
        _add(keys, initials, seat, _INITIALS, 0)


@kernel
def add_id(keys: np.ndarray, player: bytes, seat: int) -> None:
    """Lets `<@id>` name the seat. It takes the room of a name of one byte."""
    _add(keys, _id_key(player, 0, len(player)), seat, _WHOLE, 0)


@kernel
def _id_key(text: bytes, start: int, end: int) -> int:
    key = _MENTION
    for position in range(start, end):
        key = mix(key, int(text[position]))
    return key


@kernel
def _mentioned(keys: np.ndarray, text: bytes, tokens: np.ndarray, first: int) -> tuple[int, int]:
    """The seat named by Discord's `<@id>` or `<@!id>`, or Slack's `<@id|name>`, and the mention's last token."""
    if first + 3 >= len(tokens) or tokens[first + 1]["word"] != _AT:
        return NOBODY, first
    start, end = tokens[first + 1]["end"] + (text[tokens[first + 2]["start"]] == _BANG), 0
    for last in range(first + 2, min(len(tokens), first + _MAX_MENTION_TOKENS)):
        mark = text[tokens[last]["start"]]
        if end == 0 and mark in (_BAR, _CLOSE):
            end = tokens[last]["start"]
        if mark == _CLOSE and end - start <= _LONGEST_ID:
            entry = keys[_slot(keys, _id_key(text, start, end))]
            return (int(entry["seat"]), last) if entry["rank"] > 0 and entry["seat"] != NOBODY else (NOBODY, first)
    return NOBODY, first


@kernel
def _means_player(flags: int, rank: int, case: int, previous: int, following: int) -> bool:
    """Whether a key that is also an ordinary word ("seer", "will") is a name here. A line's edge is word 0."""
    if previous == _AT:
        return True
    before, alone = _class_of(previous), previous == 0 and following == 0
    if rank < _PART or before & _BEFORE_NOUN:
        return False
    if flags & _GRAMMAR:
        placed = before & _BEFORE_NAME != 0 or (case != LOWER and previous not in (0, _DOT))
        subject = previous == 0 and _class_of(following) & _AFTER_NAME != 0
        return rank == _WHOLE and (alone or placed or subject)
    return rank == _WHOLE or alone or before & _BEFORE_NAME != 0 or (case != LOWER and previous not in (0, _DOT))


@kernel
def _stem_end(text: bytes, token: Any) -> int:
    """Where the token ends without a possessive, as in "sam's"."""
    end = int(token["end"])
    possessive = end - token["start"] > 2 and text[end - 2] == _APOSTROPHE and LOWERED[text[end - 1]] == _S
    return end - 2 if possessive else end


@kernel
def _named(keys: np.ndarray, text: bytes, tokens: np.ndarray, first: int, previous: int) -> tuple[int, int]:
    """The seat named by the longest run of tokens from `first`, and the last token of that run."""
    token = tokens[first]
    key = int(token["word"])
    entry = keys[_slot(keys, key)]
    end = _stem_end(text, token)
    if entry["key"] == 0 and end < token["end"] and not _class_of(key):
        key = extend_hash(SEED, text, token["start"], end)
        entry = keys[_slot(keys, key)]
    seat, last = NOBODY, first
    following = tokens[first + 1]["word"] if first + 1 < len(tokens) else 0
    if entry["rank"] > 0 and (
        not entry["flags"] & _COMMON or _means_player(entry["flags"], entry["rank"], token["case"], previous, following)
    ):
        seat = int(entry["seat"])
    index = first + 1
    while entry["flags"] & _CONTINUES and index < min(len(tokens), first + _MAX_NAME_TOKENS):
        token = tokens[index]
        if token["word"] != _DOT:
            key = extend_hash(key, text, token["start"], _stem_end(text, token))
            entry = keys[_slot(keys, key)]
            if entry["rank"] == _WHOLE and entry["seat"] != NOBODY:
                seat, last = int(entry["seat"]), index
        index += 1
    return seat, last


@kernel
def tokenize(text: bytes, keys: np.ndarray, tokens: np.ndarray) -> int:
    """Like `split`, but each player's name is one token."""
    line = tokens[: split(text, tokens)]
    kept = index = previous = 0
    while index < len(line):
        seat, last = NOBODY, index
        if line[index]["kind"] != MARK:
            seat, last = _named(keys, text, line, index, previous)
            if seat != NOBODY and last == index and line[index]["kind"] == NUMBER:
                seat = NOBODY if is_count(text, line[:kept], line[index:]) else seat
        elif line[index]["word"] == _OPEN:
            seat, last = _mentioned(keys, text, line, index)
        if kept != index:
            line[kept] = line[index]
        token = line[kept]
        if seat != NOBODY:
            token["word"] = NAME
            token["seat"] = seat
            token["kind"] = WORD
            token["end"] = line[last]["end"]
        previous = token["word"]
        kept += 1
        index = last + 1
    return kept
