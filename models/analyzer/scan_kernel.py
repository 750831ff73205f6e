"""Tokenizes a chunk's lines, and has one component after another scan them all."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.native.memory import member
from ..base.text.name_kernel import tokenize
from ..base.text.quote_kernel import own_words
from ..base.text.token_kernel import MAX_TOKENS
from .chunk_kernel import Link, Memory, chained, fetch_all, game_ahead, game_of, note_if_scored, text_of, tokens_of


@kernel
def _no_fetch(weights: Any, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    pass


def _link(earlier: Link, component: Any, place: int, own: int) -> Link:
    fetch, scan = component.fetch_kernel or _no_fetch, component.scan_kernel

    def scan_lines(weights: Any, memory: Memory, texts: bytes, lines: np.ndarray) -> None:
        earlier(weights, memory, texts, lines)
        its = member(weights, place)
        for ahead in range(len(lines) + 1):
            if ahead < len(lines):
                line, work = memory.readings[lines[ahead]], memory.halves[ahead & 1]
                fetch(its, game_of(memory, line), text_of(texts, line), tokens_of(memory, line, own), line, work)
            if ahead > 0:
                line, work = memory.readings[lines[ahead - 1]], memory.halves[ahead - 1 & 1]
                scan(its, game_of(memory, line), text_of(texts, line), tokens_of(memory, line, own), line, work)

    return scan_lines


_scan_lines = chained("scan_kernel", _link)


@kernel
def scan_chunk(weights: Any, memory: Memory, texts: bytes) -> None:
    lines, used = memory.lines[: memory.cursor[0]["lines"]], 0
    for place in lines:
        if game_ahead(memory, place):
            ahead = game_of(memory, memory.readings[place + 1])
            fetch_all(ahead.keys)
            fetch_all(ahead.room)
        reading = memory.readings[place]
        game, text, tokens = game_of(memory, reading), text_of(texts, reading), memory.tokens[used : used + MAX_TOKENS]
        note_if_scored(game, reading)
        count = tokenize(text, game.keys, tokens)
        start, stop = own_words(text, tokens, count)
        spans = reading["tokens"]
        spans[0, 0], spans[0, 1], spans[1, 0], spans[1, 1] = used, used + count, used + start, used + stop
        used += stop
    _scan_lines(weights, memory, texts, lines)
