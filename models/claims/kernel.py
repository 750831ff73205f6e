"""Reads one line: whom it accuses and defends, what it claims, and which results it reports."""

from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import COMMA, END_ARRAY, close, put, put_player, put_text, texts
from ..base.layout import Arrays
from ..base.native.memory import viewed
from ..base.network.feature_kernel import TAIL
from ..base.network.kernel import Network, add_cues, features_in, score
from ..base.reading_kernel import MESSAGE
from ..base.text.token_kernel import NOBODY
from . import moves_kernel, reading_kernel
from .match_kernel import ASIDE, DENIAL, DOUBT, FINDING_WIDTH, JOKE, NARRATION, REPORT, SUPPOSITION, Grammar, find
from .moves_kernel import CLASSES, CONTEXT_CUES, CUE_COUNT, CUE_VALUES, chances, follow
from .reading_kernel import ANY_ROLE, NO_ROLE, SHORT_LINE, TEAM_ALONE, TERSE_LINE, read_claims, read_judgements
from .symbol_kernel import HE, NAME, PLAIN, ROGUE, SYMBOL, WOLF, YOU, carried, symbols_of

KINDS = ("none", "town", "villager", "power", "investigator", "wolf", "neutral")
"""The values of a seat's `claim_kind`."""
_TOWN_KIND, _INVESTIGATOR = KINDS.index("town"), KINDS.index("investigator")
SEAT_FIELDS: list[tuple[Any, ...]] = [
    *moves_kernel.SEAT_FIELDS,
    ("claim_kind", "u1"),
    ("claim_odds", "<f8"),  # how much all claims and checks add to the log-odds that this is a wolf
    ("just_claimed", "?"),
]
# A seat is stored as its index plus one, so that zero means none yet.
ROOM_FIELDS: list[tuple[Any, ...]] = [
    *moves_kernel.ROOM_FIELDS,
    ("move_speaker", "<i2"),
    ("move_listener", "<i2"),
    ("move_topic", "<i2"),
    ("fewest_wolves", "<i2"),  # by the setup; zero if it does not say
    ("most_wolves", "<i2"),
]
READING_FIELDS = [
    *reading_kernel.READING_FIELDS,
    ("moves", "u1"),
    ("move_scores", "<f8", (CLASSES,)),
    ("testifies", "?"),  # it has a claim, a result or a retraction
    ("shown_team", "u1"),  # set in Python for an elimination or a reveal: one of the SHOWN_ values, or 0
    ("odds_moved", "?"),  # set in Python, if the line changed some seat's `claim_odds`
]
SHOWN_VILLAGE, SHOWN_WOLF, SHOWN_OTHER = range(1, 4)
_FIRST_GRAMMAR_CUE = len(CONTEXT_CUES)
# In `work`, after the cues. The start of a longer line is read.
_SYMBOLS, _FINDINGS, _END = CUE_COUNT, CUE_COUNT + 16384, CUE_COUNT + 16384 + 256 * FINDING_WIDTH
_MOVES = texts(["[]", '["accusation"]', '["role_claim"]', '["accusation","role_claim"]'])
_NO_MOVE = 1 << SUPPOSITION | 1 << NARRATION | 1 << JOKE | 1 << ASIDE
_UNASSERTED = _NO_MOVE | 1 << DOUBT | 1 << REPORT | 1 << DENIAL
_DEFENDS = 2
_MERE_JOKE = 7
_LENGTH_STEP = 6
_SURE = 0.6


class Weights(NamedTuple):
    grammar: Grammar
    network: Network
    cues: np.ndarray
    thresholds: np.ndarray
    """The chance above which a line is an accusation, and a role claim."""


@kernel
def _describe(grammar: Grammar, symbols: np.ndarray, count: int, met: int, reading: Any, cues: np.ndarray) -> int:
    """Fills in the GRAMMAR_CUES. Returns the one other player whom the line names, if there is just one."""
    named, names, roles, pronouns = NOBODY, 0, 0, 0
    for symbol in symbols[:SHORT_LINE]:
        if symbol & SYMBOL == NAME and carried(symbol) != named:
            named, names = carried(symbol), names + 1
        elif PLAIN <= symbol & SYMBOL <= ROGUE:
            roles = max(roles, 1 + (symbol & SYMBOL >= WOLF))
        pronouns |= grammar.traits[symbol & SYMBOL] & (YOU | HE) != 0
    claimed = reading["claimed"]
    cues[0] = 8 if claimed >= 0 else 7 if claimed == TEAM_ALONE else 2 if reading["disowned"] != NO_ROLE else 0
    cues[1] = (
        1 if reading["blames"] else _DEFENDS + (roles == 1) if reading["defended"][0] != NOBODY else 4 * (count > 0)
    )
    cues[2] = 3 * roles + (2 if names else pronouns)
    cues[3] = (met >> DOUBT & 1) + 2 * (met >> REPORT & 1) + 4 * (met & _NO_MOVE != 0)
    cues[4] = min(len(symbols) // _LENGTH_STEP, CUE_VALUES - 1)
    return named if names == 1 else NOBODY


@kernel
def parse(
    grammar: Grammar, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray
) -> tuple[int, bool]:
    """Notes what the grammar finds, and leaves its cues at the start of `work`.

    Returns whom an accusation that it missed would be about, and whether it rules out any move that it did not find.
    """
    room, speaker = game.room[0], np.int64(reading["speaker"])
    symbols, found = viewed(work[_SYMBOLS:_FINDINGS], np.int64), viewed(work[_FINDINGS:_END], np.int64)
    symbols = symbols[: symbols_of(grammar.words, grammar.traits, game.roles, text, line, speaker, symbols)]
    count, met = find(grammar, symbols, found)
    found = found[: count * FINDING_WIDTH]
    kind = int(game.seats[speaker]["claim_kind"]) if speaker != NOBODY else 0
    claimed_at = read_claims(grammar, symbols, found, kind > _TOWN_KIND, reading)
    investigates = claimed_at >= 0 or (kind == _INVESTIGATOR and reading["claimed"] < 0)
    listener = room["move_listener"] if room["move_speaker"] == speaker + 1 else room["move_speaker"]
    people = (speaker, np.int64(reading["to"]), listener - 1, room["move_topic"] - 1)
    read_judgements(grammar, symbols, found, game.seats, people, investigates, claimed_at, reading)
    if met >> JOKE & 1 and len(symbols) <= _MERE_JOKE and speaker != NOBODY and game.seats[speaker]["just_claimed"]:
        reading["disowned"] = ANY_ROLE
    cues = viewed(work[_FIRST_GRAMMAR_CUE:], np.int64)
    named = _describe(grammar, symbols, count, met, reading, cues)
    # To give someone a village role defends them, but can still be a move against them: "so you're the robber".
    only_defends = cues[1] == _DEFENDS
    if len(symbols) > TERSE_LINE:
        return NOBODY, False
    return NOBODY if count or met & _UNASSERTED else named, only_defends or met & _NO_MOVE != 0


@kernel
def _note_people(line: np.ndarray, room: Any, speaker: int, accused: int) -> None:
    """Keeps whom "you" would mean to this speaker, and whom "he" or "she" would mean."""
    if room["move_speaker"] != speaker + 1:
        room["move_listener"] = room["move_speaker"]
        room["move_speaker"] = speaker + 1
    for token in line[-TAIL:]:
        if token["seat"] != NOBODY:
            room["move_topic"] = token["seat"] + 1
    if accused != NOBODY:
        room["move_topic"] = accused + 1


@kernel
def scan(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    if reading["type"] == MESSAGE and game.room[0]["werewolf"]:
        score(weights.network, features_in(work, text, line), reading["move_scores"][:], work)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    """Only a living player's line leaves any trace, so that nobody else can change what a later one counts for."""
    room, scored = game.room[0], reading["scored"]
    if reading["type"] != MESSAGE or not room["werewolf"]:
        return
    named, settled = parse(weights.grammar, game, text, line, reading, work)
    scores, cues = reading["move_scores"][:], viewed(work, np.int64)
    follow(scores, game.seats, room, scored, cues)
    add_cues(weights.cues, cues, scores)
    accuses, claims = chances(scores)
    if named != NOBODY and accuses > _SURE and game.seats[named]["alive"]:
        reading["accused"][0] = named
    accusation = reading["blames"] or (accuses > weights.thresholds[0] and not settled)
    role_claim = reading["claimed"] != NO_ROLE or (claims > weights.thresholds[1] and not settled)
    reading["moves"] = accusation * moves_kernel.ACCUSATION + role_claim * moves_kernel.ROLE_CLAIM
    reports = reading["found_wolf"][0] != NOBODY or reading["found_village"][0] != NOBODY
    reading["testifies"] = reports or reading["claimed"] != NO_ROLE or reading["disowned"] != NO_ROLE
    reading["wanted"] |= reading["testifies"]
    if scored != NOBODY:
        game.seats[scored]["just_claimed"] = reading["claimed"] >= 0
        _note_people(line, room, scored, reading["accused"][0])


@kernel
def listed(seats: np.ndarray) -> np.ndarray:
    """The seats in one of the reading's lists."""
    count = 0
    while count < len(seats) and seats[count] != NOBODY:
        count += 1
    return seats[:count]


@kernel
def _write_players(out: np.ndarray, at: int, game: Arrays, seats: np.ndarray) -> int:
    for seat in listed(seats):
        at = put_player(out, at, game, seat, COMMA)
    return close(out, at, END_ARRAY)


@kernel
def write(weights: Weights, game: Arrays, reading: Any, out: np.ndarray, at: int, work: np.ndarray) -> int:
    if reading["type"] != MESSAGE or not game.room[0]["werewolf"]:
        return at
    at = put_text(out, put(out, at, b',"moves":'), _MOVES, reading["moves"])
    if reading["moves"] & moves_kernel.ACCUSATION:
        at = _write_players(out, put(out, at, b',"accused":['), game, reading["accused"])
    if reading["defended"][0] != NOBODY:
        at = _write_players(out, put(out, at, b',"defended":['), game, reading["defended"])
    return at
