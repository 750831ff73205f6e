"""What the moves model learns from besides a corpus's own labels. All of it is model-labelled or simulated."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import nan
from pathlib import Path

import msgspec

from ...schemas.predictions import Move
from ..base.corpus import LabelledGame
from ..base.messages import Said
from ..base.roster import Roster
from ..base.text.token_kernel import NOBODY
from .kernel import ACCUSATION, ROLE_CLAIM

DATA = Path(__file__).parent / "data"
_CLASSES = {"-": 0, "a": ACCUSATION, "c": ROLE_CLAIM, "b": ACCUSATION + ROLE_CLAIM}
_NAMES = ["Kiran", "Zofia"]
_BLANKS = msgspec.json.decode((DATA / "blanks.json").read_bytes()) | {"x": _NAMES[:1], "y": _NAMES[1:]}
_SWAPS = [
    (re.compile(r"\b(werewolf|mafia)\b", re.IGNORECASE), ["wolf", "mafia", "scum", "killer", "werewolf", "impostor"]),
    (re.compile(r"\b(seer|robber|troublemaker|insomniac|drunk|bystander)\b", re.IGNORECASE), _BLANKS["role"]),
]


class _Labels(msgspec.Struct):
    """The `seq` of each line with that move. The game's other lines have none."""

    game: str
    accusation: list[int]
    role_claim: list[int]


def with_extra_labels(games: Sequence[LabelledGame]) -> list[LabelledGame]:
    """Those of the games that `data/labels.jsonl` covers, with its moves."""
    rows = {row.game: row for row in msgspec.json.Decoder(_Labels).decode_lines((DATA / "labels.jsonl").read_bytes())}

    def moves(row: _Labels, seq: int | None) -> list[Move]:
        return [move for move in ("accusation", "role_claim") if seq in getattr(row, move)]

    return [
        replace(game, moves={n: moves(rows[game.id], event.seq) for n, event in game.history})
        for game in games
        if game.moves is None and game.id in rows
    ]


def written_lines(rng: random.Random, times: int) -> Iterator[tuple[Said, int]]:
    """Each `class|template` of `data/mafia.txt`, filled in at random."""
    names = Roster(_NAMES, [[name] for name in _NAMES], fixed=True).name_keys()
    for row in (DATA / "mafia.txt").read_text(encoding="utf-8").splitlines():
        label, template = row.split("|")
        for _ in range(times):
            text = template.format(**{blank: rng.choice(words) for blank, words in _BLANKS.items()})
            yield Said(0, text, names, NOBODY, nan), _CLASSES[label]


def recast(text: str, rng: random.Random) -> str:
    """The line as it would be said in a game with other roles."""
    for pattern, roles in _SWAPS:
        text = pattern.sub(rng.choice(roles), text)
    return text
