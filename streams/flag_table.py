"""Reads a table of lines and their right flags as labelled games, which `train` and `evaluate` take like any others."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from ..models.base.corpus import LabelledGame
from ..schemas.events import Event, Flag, GameStart, Label, Message
from .tables import TableError, column_key, open_table

_FLAGS: dict[str, Flag] = {column_key(flag): flag for flag in get_args(Flag)}
_TEXT_COLUMNS, _FLAG_COLUMNS = ("text", "message", "line"), ("flags", "flag", "label")
_HARMLESS = ("", "none", "harmless", "ok")
_YES, _NO = re.compile(r"1([.,]0+)?|true|yes|y|x"), re.compile(r"|0([.,]0+)?|false|no|n")
_GAMES = 50


def read_flag_table(path: Path, encoding: str) -> list[LabelledGame]:
    """It has a column of text, and one that lists flags or one of 1 and 0 for each kind. Faults are `TableError`s."""
    labelled: dict[str, list[Flag]] = {}
    with open_table(path, (*_TEXT_COLUMNS, *_FLAG_COLUMNS, *_FLAGS), encoding) as table:
        text = table.index(*_TEXT_COLUMNS)
        kinds: dict[Flag, int] = {flag: place for flag in _FLAGS.values() if (place := table.find(flag)) is not None}
        listed = table.find(*_FLAG_COLUMNS) if kinds else table.index(*_FLAG_COLUMNS)
        for line, cells in table:
            try:
                flags = _listed("" if listed is None else cells[listed]) | _ticked(cells, kinds)
            except ValueError as error:
                raise TableError(f"{table.name}:{line}: {error}") from None
            if cells[text]:
                labelled[cells[text]] = sorted(flags)
    if not labelled:
        raise TableError(f"{path}: it has no lines")
    # Several games, so that cross-validation has something to split.
    lines = list(labelled.items())
    return [_game(f"{path}#{part}", path.name, lines[part::_GAMES]) for part in range(min(_GAMES, len(lines)))]


def _listed(cell: str) -> set[Flag]:
    flags: set[Flag] = set()
    for name in re.findall(r"(?:self[ -]|personal[ -])?\w+", cell.lower()):
        if column_key(name) in _FLAGS:
            flags.add(_FLAGS[column_key(name)])
        elif name not in _HARMLESS:
            raise ValueError(f"{name!r} is no flag; use {', '.join(_FLAGS.values())}, or nothing for a harmless line")
    return flags


def _ticked(cells: Sequence[str], kinds: Mapping[Flag, int]) -> set[Flag]:
    for flag, place in kinds.items():
        if not (_YES.fullmatch(cells[place].lower()) or _NO.fullmatch(cells[place].lower())):
            raise ValueError(f"`{flag}` must be 1 or 0; got {cells[place]!r}")
    return {flag for flag, place in kinds.items() if _YES.fullmatch(cells[place].lower())}


def _game(game: str, source: str, lines: Sequence[tuple[str, list[Flag]]]) -> LabelledGame:
    events: list[Event] = [GameStart(game=game, kind="chat")]
    for text, flags in lines:
        events += [Message(game=game, player=None, text=text), Label(game=game, of=len(events), flags=flags)]
    return LabelledGame(game, source, list(enumerate(events)))
