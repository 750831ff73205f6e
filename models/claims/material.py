"""What the moves model learns from besides a corpus's own labels. All of it is model-labelled or simulated."""

import random
import re
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path

import msgspec

from ...schemas.events import Message
from ..base.corpus import LabelledGame
from ..base.messages import Said
from ..base.roster import Roster
from ..base.text.token_kernel import NOBODY
from .moves_kernel import ACCUSATION, ROLE_CLAIM

DATA = Path(__file__).parent / "data"
_CLASSES = {"-": 0, "a": ACCUSATION, "c": ROLE_CLAIM, "b": ACCUSATION + ROLE_CLAIM}
_NAMES = ["Kiran", "Zofia"]
_BLANKS = msgspec.json.decode((DATA / "blanks.json").read_bytes()) | {"x": _NAMES[:1], "y": _NAMES[1:]}
_SWAPS = [
    (re.compile(r"\b(werewolf|mafia)\b", re.IGNORECASE), ["wolf", "mafia", "scum", "killer", "werewolf", "impostor"]),
    (re.compile(r"\b(seer|robber|troublemaker|insomniac|drunk|bystander)\b", re.IGNORECASE), _BLANKS["role"]),
]


class Labels(msgspec.Struct):
    """The `seq` of each line with that move. The game's other lines, or the others that were `read`, have none."""

    game: str
    accusation: list[int]
    role_claim: list[int]
    defence: list[int] = []
    read: list[int] | None = None


def labels_in(*files: str) -> dict[str, Labels]:
    decode = msgspec.json.Decoder(Labels).decode_lines
    return {row.game: row for file in files for row in decode((DATA / file).read_bytes())}


def classes_of(games: Sequence[LabelledGame]) -> dict[str, dict[int, int]]:
    """By game and `n`, the class of each line that has one, in the game's own labels or in those kept here."""
    kept = labels_in("labels.jsonl", "sampled.jsonl")
    classes = {}
    for game in games:
        lines = [(n, event.seq) for n, event in game.history if isinstance(event, Message)]
        if game.moves is not None:
            moves = [(n, game.moves.get(n, ())) for n, _ in lines]
            classes[game.id] = {n: _class("accusation" in made, "role_claim" in made) for n, made in moves}
        elif row := kept.get(game.id):
            read = [(n, seq) for n, seq in lines if row.read is None or seq in row.read]
            classes[game.id] = {n: _class(seq in row.accusation, seq in row.role_claim) for n, seq in read}
    return classes


def _class(accuses: bool, claims: bool) -> int:
    return ACCUSATION * accuses + ROLE_CLAIM * claims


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
