"""A game's table as stored bytes, and the migration of snapshots that earlier releases stored."""

from typing import Any

import msgspec
import numpy as np

from ...schemas.state import STATE_FORMAT, GameSnapshot, TableSnapshot
from ..base.features import format_1
from ..base.roster import Roster
from ..base.table import GameTable
from .components import NOTES
from .engine import Engine


class _Versioned(msgspec.Struct):
    format: int


encode = msgspec.msgpack.Encoder().encode
_decode_format = msgspec.msgpack.Decoder(_Versioned).decode
_decode = msgspec.msgpack.Decoder(GameSnapshot).decode


def read_snapshot(data: bytes) -> GameSnapshot:
    """Raises ValueError if it is damaged, or from a later release."""
    if (found := _decode_format(data).format) == 1:
        data = encode(_from_format_1(msgspec.msgpack.decode(data)))
    elif found != STATE_FORMAT:
        raise ValueError(f"it has state format {found}; this release reads up to {STATE_FORMAT}")
    return _decode(data)


def save_table(table: GameTable) -> TableSnapshot:
    return TableSnapshot(
        kind=table.kind,
        started=table.started,
        fixed_roster=table.roster.fixed,
        ended=table.ended,
        wolves=table.wolves,
        players=table.roster.players,
        names=table.roster.names,
        layout=table.layout.described,
        seats=table.arrays.seats.tobytes(),
        room=table.arrays.room.tobytes(),
        pairs=table.arrays.pairs.tobytes(),
        notes={name: msgspec.Raw(encode(notes)) for name, notes in table.notes.items()},
    )


def restore_table(saved: TableSnapshot, engine: Engine) -> GameTable:
    table, size = engine.new_table(), len(saved.players)
    table.kind, table.started, table.ended, table.wolves = saved.kind, saved.started, saved.ended, saved.wolves
    table.roster = Roster(saved.players, saved.names, saved.fixed_roster)
    for name in saved.notes.keys() & NOTES.keys():
        table.notes[name] = msgspec.msgpack.decode(saved.notes[name], type=NOTES[name])
    seats, room, pairs = table.layout.restore(saved.layout, saved.seats, saved.room, saved.pairs)
    # Kernels check no bounds, so arrays of the wrong size must fail here.
    table.replace(seats=seats.reshape(size), room=room.reshape(1), pairs=pairs.reshape(size, size))
    table.index_names()
    engine.refresh(table)
    return table


def _from_format_1(game: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept its table as a list, named no fields, and had a layer of `pairs` for each sum."""
    game |= {"format": STATE_FORMAT, "private_events": game["private_messages"]}
    if game["table"]:
        order = ("kind", "started", "fixed_roster", "ended", "wolves", "players", "names", "seats", "room", "pairs")
        table, layout = dict(zip((*order, "conduct"), game["table"], strict=True)), format_1()
        layers = np.frombuffer(table["pairs"], "<f4").reshape(len(layout["pair_layers"]), len(table["players"]) ** 2)
        game["announced"] = table["started"]
        game["table"] = table | {
            "layout": encode([layout["seat"], layout["room"], [(name, "<f4") for name in layout["pair_layers"]]]),
            "pairs": layers.T.tobytes(),
            "notes": {"personality": table["conduct"]},
        }
    return game
