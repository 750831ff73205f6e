"""Reads one line's tone into its speaker's running sums, and rates a player from them."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.json_kernel import COLON, END_OBJECT, close, put, put_player, put_probability, put_text, texts
from ..base.layout import Arrays
from ..base.native.memory import viewed
from ..base.native.vectors import load, store, widened, zeros
from ..base.reading_kernel import ACTION, END, MESSAGE
from ..base.text.ngram_kernel import word_ngrams
from ..base.text.token_kernel import NOBODY, SHOUTED
from . import deed_kernel as deeds
from .tone_kernel import TONE_NAMES, UNIT, Tones, logistic, score_tones

RATINGS = ("good", "rude", "kind", "funny", "fast", "crazy")
OUTPUTS = len(RATINGS)
HEARD = OUTPUTS
"""The column of `Weights.words` for what a speaker's words say about how `good` their partner is."""
COLUMNS = 8
WORD_BITS = 16

SIGNS = (
    "bias",
    "rude_talk",
    "kind_talk",
    "jokes",
    "crazy_talk",
    "shouting",
    "laughs_won",
    "quickness",
    "service",
    "neglect",
    "off_menu",
    "antics",
    "hostility",
    "generosity",
    "refusals",
    "refusals_met",
    "walkouts",
)
"""What `read_signs` measures. A rating's log-odds is a weighted sum of these, plus the weights of the words used."""
SIGN_COUNT = len(SIGNS)

_LINES, _NGRAMS, _RUDE, _KIND, _FUNNY, _CRAZY, _SHOUTS, _LAUGHS_WON = range(8)
SEAT_FIELDS: list[tuple[Any, ...]] = [("talk", "<f4", (8,)), ("impression", "<f4", (COLUMNS,)), *deeds.SEAT_FIELDS]
READING_FIELDS: list[tuple[Any, ...]] = [
    *((tone, "<f8") for tone in TONE_NAMES),
    ("impression", "<i4", (COLUMNS,)),
    ("ngrams", "<i4"),
    ("shouts", "?"),
]

_RATING_NAMES = texts(f'{"," if place else "{"}"{rating}":' for place, rating in enumerate(RATINGS))
_TYPING_SECONDS_PER_BYTE = 0.15
_FULL_ACQUAINTANCE = 300


class Weights(NamedTuple):
    tones: Tones
    words: np.ndarray
    """For each hashed word or pair, what it adds to each rating of its speaker, and HEARD."""
    signs: np.ndarray
    """For each rating, the weight of each of the SIGNS."""


@kernel
def scan(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    if reading["scored"] == NOBODY:
        return
    reading["kind"], reading["funny"], reading["crazy"] = score_tones(weights.tones, text, line, work)
    shouted = 0
    for token in line:
        shouted += token["case"] == SHOUTED
    reading["shouts"] = shouted >= 2 and 2 * shouted >= len(line)
    rows, totals = viewed(work, np.int32), zeros(COLUMNS, np.int32)
    reading["ngrams"] = count = word_ngrams(line, WORD_BITS, rows, 0)
    for row in rows[:count]:
        totals += widened(load(weights.words, (row, 0), COLUMNS), np.int32)
    store(reading["impression"][:], 0, totals)


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, line: np.ndarray, reading: Any, work: np.ndarray) -> None:
    seats, speaker, when = game.seats, reading["scored"], reading["when"]
    if speaker == NOBODY:
        return
    reading["wanted"] |= game.room[0]["restaurant"]
    before = deeds.take_turn(seats, speaker, when, deeds.USUAL_REPLY_SECONDS + _TYPING_SECONDS_PER_BYTE * len(text))
    if len(line) == 0:
        return
    # Squares let one clear line count for more than many faint ones. Kind words in a rude line are sarcasm.
    talk, rude, funny, crazy = seats[speaker]["talk"], reading["rude"], reading["funny"], reading["crazy"]
    kind = reading["kind"] * (1 - rude)
    talk[_LINES] += 1
    talk[_RUDE] += rude * rude
    talk[_KIND] += kind * kind
    talk[_FUNNY] += funny * funny
    talk[_CRAZY] += crazy * crazy
    if before != speaker:
        seats[before]["talk"][_LAUGHS_WON] += funny * funny
    talk[_SHOUTS] += reading["shouts"]
    talk[_NGRAMS] += reading["ngrams"]
    for column in range(HEARD + 1):
        seats[speaker]["impression"][column] += reading["impression"][column]


@kernel
def word_share(seats: np.ndarray, seat: int) -> float:
    """What each of the player's words counts for. Evidence grows with talk at first, and then it is an average."""
    count = float(seats[seat]["talk"][_NGRAMS])
    return 1 / sqrt((count + 60) * max(1.0, count / _FULL_ACQUAINTANCE))


@kernel
def partner_share(seats: np.ndarray, room: np.ndarray, seat: int, other: int) -> float:
    """What each word of `other` counts for in the player's `good`. Only in a rated game is talk about the partner."""
    if other == seat or seats[other]["outsider"] or not room[0]["restaurant"]:
        return 0.0
    return word_share(seats, other) / (len(seats) - 1)


@kernel
def read_signs(seats: np.ndarray, room: np.ndarray, seat: int, signs: np.ndarray) -> None:
    """Fills `signs` in the order of SIGNS. Each is 0 without evidence, and seldom beyond 1."""
    talk, did = seats[seat]["talk"], seats[seat]["deeds"]
    refusals_met = walkouts = 0
    replies = slowness = 0.0
    for other in range(len(seats)):
        if not seats[other]["outsider"]:
            walkouts += seats[other]["deeds"][deeds.WALKED_AWAY]
            if other != seat:
                refusals_met += seats[other]["deeds"][deeds.REFUSED]
                replies += seats[other]["replies_timed"]
                slowness += seats[other]["slowness"]
    # A forum's hours and a chat room's seconds are both normal, so outside a restaurant the others set the pace.
    pace = 0.0 if room[0]["restaurant"] or replies == 0 else slowness / replies
    timed = seats[seat]["replies_timed"]
    # Until the game ends, a dish that was ordered may still be eaten.
    left = did[deeds.UNEATEN] - did[deeds.UNWANTED] if room[0]["ended"] else 0
    lines = talk[_LINES] + 2.0
    signs[0] = 1.0
    signs[1] = sqrt(talk[_RUDE] / lines)
    signs[2] = sqrt(talk[_KIND] / lines)
    signs[3] = sqrt(talk[_FUNNY] / lines)
    signs[4] = sqrt(talk[_CRAZY] / lines)
    signs[5] = talk[_SHOUTS] / lines
    signs[6] = min(1.0, talk[_LAUGHS_WON] / lines)
    signs[7] = max(-2.0, min(2.0, (pace * timed - seats[seat]["slowness"]) / (timed + 1)))
    signs[8] = _some(0.4 * did[deeds.DELIVERED] + 0.6 * did[deeds.SERVED])
    signs[9] = _some(did[deeds.UNWANTED] + 0.5 * left)
    signs[10] = _some(did[deeds.OFF_MENU])
    signs[11] = _some(did[deeds.ODD])
    signs[12] = _some(did[deeds.HOSTILE])
    signs[13] = _some(did[deeds.GENEROUS])
    signs[14] = _some(did[deeds.REFUSED])
    signs[15] = _some(refusals_met)
    signs[16] = _some(walkouts)


@kernel
def _some(count: float) -> float:
    """0 for none, 1 for one, and never 2."""
    return 2 * count / (count + 1)


@kernel
def _write_ratings(weights: Weights, game: Arrays, seat: int, out: np.ndarray, at: int, signs: np.ndarray) -> int:
    seats, room = game.seats, game.room
    read_signs(seats, room, seat, signs)
    share = word_share(seats, seat) * UNIT
    for rating in range(OUTPUTS):
        log_odds = seats[seat]["impression"][rating] * share
        for sign in range(SIGN_COUNT):
            log_odds += weights.signs[rating, sign] * signs[sign]
        for other in range(len(seats) if rating == 0 else 0):
            log_odds += seats[other]["impression"][HEARD] * partner_share(seats, room, seat, other) * UNIT
        at = put_probability(out, put_text(out, at, _RATING_NAMES, rating), logistic(log_odds))
    return put(out, at, b"},")


@kernel
def write(weights: Weights, game: Arrays, reading: Any, out: np.ndarray, at: int, work: np.ndarray) -> int:
    """Everyone's at the end, and in a restaurant that of whoever speaks or acts."""
    everyone, own = reading["type"] == END, reading["type"] == MESSAGE or reading["type"] == ACTION
    if not (everyone or (own and game.room[0]["restaurant"] and reading["speaker"] != NOBODY)):
        return at
    at = put(out, at, b',"personality":{')
    for seat in range(len(game.seats)):
        if not game.seats[seat]["outsider"] if everyone else seat == reading["speaker"]:
            at = _write_ratings(weights, game, seat, out, put_player(out, at, game, seat, COLON), work)
    return close(out, at, END_OBJECT)
