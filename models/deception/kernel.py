"""Updates suspicion after a line. Saying a thing many times counts for no more than saying it twice."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays, Fields
from ..base.native.memory import viewed
from ..base.native.vectors import store
from ..base.text.token_kernel import MARK, NOBODY
from ..base.text.word_kernel import bucket, combine
from ..claims.kernel import listed
from .belief_kernel import Weights, publish, publish_afresh, weigh_pair, weigh_seat
from .sums_kernel import LINES_REMEMBERED
from .text_kernel import (
    MAX_MENTIONS_READ,
    MAX_STYLES,
    MAX_TOKENS_READ,
    STYLE_ROW,
    about_features,
    add_by_style,
    own_features,
    total_by_style,
    total_weight,
)

READING_FIELDS: Fields = [
    ("own_text", "<f8"),
    ("wording", "<i8"),  # the same for lines with the same words
    ("own_by_style", "<i4", (STYLE_ROW,)),
    ("jargon", "<i4", (STYLE_ROW,)),
    ("own_mass", "<i4"),
    ("asks", "?"),
]
_TIMES_HEARD = 2
_LONGEST_PAUSE = 1200.0
# A longer line says more than whom it accuses.
_SHORT_LINE = 40
_QUESTION_MARK = ord("?")


@kernel
def scan(weights: Weights, game: Arrays, text: bytes, whole: np.ndarray, reading: Any, work: np.ndarray) -> None:
    if reading["scored"] == NOBODY or not game.room[0]["werewolf"]:
        return
    line, features = whole[:MAX_TOKENS_READ], viewed(work, np.int64)
    features = features[: own_features(line, features)]
    reading["own_mass"], reading["own_text"] = len(features), total_weight(weights.own, features)
    store(reading["jargon"][:], 0, total_by_style(weights.own_by_style, features, reading["own_by_style"][:]))
    words, asks = 0, False
    for token in line:
        words = words if token["kind"] == MARK else combine(words, token["word"] + token["seat"])
        asks |= text[token["start"]] == _QUESTION_MARK
    reading["wording"], reading["asks"] = words, asks


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, whole: np.ndarray, reading: Any, work: np.ndarray) -> None:
    seats, room, line, speaker = game.seats, game.room[0], whole[:MAX_TOKENS_READ], reading["scored"]
    if not room["werewolf"]:
        return
    if not room["weighed"]:
        publish_afresh(weights, game, work)
    if speaker == NOBODY:
        return
    accused, defended = listed(reading["accused"]), listed(reading["defended"])
    room["line_counted"] = not (_said_twice(seats[speaker], reading["wording"]) or _floods(game, line, speaker, accused))
    if room["line_counted"]:
        _count_pace(room, len(line), reading["when"])
        _count_own_words(seats[speaker], room, len(line), reading)
        for named in accused:
            _admit_mention(game, speaker, named, accused)
        for named in defended:
            _admit_mention(game, speaker, named, accused)
        for token in line:
            if token["seat"] != NOBODY:
                _admit_mention(game, speaker, token["seat"], accused)
        _read_mentions(weights, game, line, work)
        _read_stances(game, speaker, accused, defended)
        for other in range(len(seats)):
            if seats[other]["mentioned_in"] == room["table_posts"]:
                weigh_seat(weights, seats[other], room, work)
                weigh_pair(weights, game, speaker, other, work)
    weigh_seat(weights, seats[speaker], room, work)
    publish(weights, game, work)


@kernel
def _said_twice(seat: Any, words: int) -> bool:
    """Notes the line among the speaker's latest, each a short hash with a low bit for having been said twice."""
    key, latest = (bucket(words, 15) or 1) << 1, seat["latest_lines"]
    for slot in range(LINES_REMEMBERED):
        if latest[slot] == key + 1:
            return True
        if latest[slot] == key:
            latest[slot] += 1
            return False
    latest[seat["next_line_slot"]] = key
    seat["next_line_slot"] = (seat["next_line_slot"] + 1) % LINES_REMEMBERED
    return False


@kernel
def _accused_enough(game: Arrays, speaker: int, named: int) -> bool:
    return game.pairs[speaker, named]["accuses_today"] >= _TIMES_HEARD


@kernel
def _floods(game: Arrays, line: np.ndarray, speaker: int, accused: np.ndarray) -> bool:
    """Whether the line only accuses those whom its speaker has accused enough today."""
    news = 0
    for named in accused:
        news += not _accused_enough(game, speaker, named)
    return len(accused) > 0 and news == 0 and len(line) <= _SHORT_LINE


@kernel
def _count_pace(room: Any, tokens: int, when: float) -> None:
    room["table_posts"] += 1.0
    room["table_said"] += min(tokens, 200)
    if when >= room["last_post_at"] > 0.0:
        room["paused"] += min(when - room["last_post_at"], _LONGEST_PAUSE)
        room["pauses"] += 1.0
    if not np.isnan(when):
        room["last_post_at"] = when


@kernel
def _count_own_words(seat: Any, room: Any, tokens: int, reading: Any) -> None:
    seat["own_text"] += reading["own_text"]
    add_by_style(reading["own_by_style"][:], seat["own_by_style"])
    for style in range(MAX_STYLES):
        room["jargon"][style] += reading["jargon"][style]
    room["table_mass"] += reading["own_mass"]
    seat["own_mass"] += reading["own_mass"]
    seat["posts"] += 1.0
    seat["posts_today"] += 1.0
    seat["said"] += tokens
    seat["questions"] += reading["asks"]
    seat["named_by"] = 0


@kernel
def mention_counts(game: Arrays, named: int) -> bool:
    """For the latest line that counted."""
    return named != NOBODY and game.seats[named]["mentioned_in"] == game.room[0]["table_posts"]


@kernel
def _is_among(named: int, seats: np.ndarray) -> bool:
    found = False
    for seat in seats:
        found |= seat == named
    return found


@kernel
def _admit_mention(game: Arrays, speaker: int, named: int, accused: np.ndarray) -> None:
    """One speaker's plain mentions stop counting until someone else brings the player up, or the player answers."""
    if named in (NOBODY, speaker) or not game.seats[named]["alive"] or mention_counts(game, named):
        return
    seat = game.seats[named]
    in_a_row = seat["named_in_a_row"] if seat["named_by"] == speaker + 1 else 0
    enough = _accused_enough(game, speaker, named) if _is_among(named, accused) else in_a_row >= _TIMES_HEARD
    if not enough:
        seat["named_by"], seat["named_in_a_row"] = speaker + 1, in_a_row + 1
        seat["mentioned_in"] = game.room[0]["table_posts"]
        seat["mentioned"] += 1.0
        seat["mentioned_today"] += 1.0
        seat["fresh_mentions"] += 1.0
        game.pairs[speaker, named]["mentions"] += 1.0


@kernel
def _read_mentions(weights: Weights, game: Arrays, line: np.ndarray, work: np.ndarray) -> None:
    mentions = 0
    for at in range(len(line)):
        if mention_counts(game, line[at]["seat"]) and mentions < MAX_MENTIONS_READ:
            mentions += 1
            seat, features = game.seats[line[at]["seat"]], viewed(work[STYLE_ROW:], np.int64)
            features = features[: about_features(line, at, features)]
            seat["about_text"] += total_weight(weights.about, features)
            total_by_style(weights.about_by_style, features, viewed(work, np.int32))
            add_by_style(viewed(work, np.int32), seat["about_by_style"])
            seat["about_mass"] += 1.0


@kernel
def _read_stances(game: Arrays, speaker: int, accused: np.ndarray, defended: np.ndarray) -> None:
    seats = game.seats
    for named in accused:
        if mention_counts(game, named):
            game.pairs[speaker, named]["accuses_today"] += 1
            game.pairs[speaker, named]["accuses"] += 1.0
            seats[speaker]["suspects"] += 1.0
            seats[named]["suspected"] += 1.0
            seats[named]["suspected_lately"] += 1.0
    for named in defended:
        if mention_counts(game, named) and game.pairs[speaker, named]["defends_today"] < _TIMES_HEARD:
            game.pairs[speaker, named]["defends_today"] += 1
            game.pairs[speaker, named]["defends"] += 1.0
            seats[named]["trusted_lately"] += 1.0
