"""Updates suspicion after a line. Saying a thing many times counts for no more than saying it twice."""

from typing import Any

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.text.token_kernel import MARK, NOBODY
from ..base.text.word_kernel import bucket, combine
from .belief_kernel import Weights, publish, weigh_pair, weigh_seat
from .sums_kernel import LINES_REMEMBERED
from .text_kernel import (
    MAX_MENTIONS_READ,
    MAX_TOKENS_READ,
    about_features,
    add_by_style,
    count_jargon,
    own_features,
    total_weight,
)

_TIMES_HEARD = 2
_LONGEST_PAUSE = 1200.0
# A longer line says more than whom it accuses.
_SHORT_LINE = 40
_QUESTION_MARK = ord("?")


@kernel
def read_line(weights: Weights, game: Arrays, text: bytes, whole: np.ndarray, reading: Any, work: np.ndarray) -> None:
    seats, room, line, speaker = game.seats, game.room[0], whole[:MAX_TOKENS_READ], reading["scored"]
    if speaker == NOBODY or not room["werewolf"]:
        return
    accused = reading["accused"][: _listed(reading["accused"])]
    defended = reading["defended"][: _listed(reading["defended"])]
    room["line_counted"] = not (_said_twice(seats[speaker], line) or _floods(game, line, speaker, accused))
    if room["line_counted"]:
        _count_pace(room, len(line), reading["when"])
        _read_own_words(weights, seats[speaker], room, text, line, work)
        for named in accused:
            _admit_mention(game, speaker, named, accused)
        for named in defended:
            _admit_mention(game, speaker, named, accused)
        for token in line:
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
def _said_twice(seat: Any, line: np.ndarray) -> bool:
    """Notes the line among the speaker's latest, each a short hash with a low bit for having been said twice."""
    words = 0
    for token in line:
        if token["kind"] != MARK:
            words = combine(words, token["word"] + token["seat"])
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
def _listed(seats: np.ndarray) -> int:
    """How many seats the claims model has put in one of its lists."""
    count = 0
    while count < len(seats) and seats[count] != NOBODY:
        count += 1
    return count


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
def _read_own_words(weights: Weights, seat: Any, room: Any, text: bytes, line: np.ndarray, work: np.ndarray) -> None:
    features = work.view(np.int64)
    features = features[: own_features(line, features)]
    seat["own_text"] += total_weight(weights.own, features)
    add_by_style(weights.own_by_style, features, seat["own_by_style"])
    count_jargon(weights.own_by_style, features, room["jargon"])
    room["table_mass"] += len(features)
    seat["own_mass"] += len(features)
    seat["posts"] += 1.0
    seat["posts_today"] += 1.0
    seat["said"] += len(line)
    seat["named_by"] = 0
    for token in line:
        if text[token["start"]] == _QUESTION_MARK:
            seat["questions"] += 1.0
            break


@kernel
def mention_counts(game: Arrays, named: int) -> bool:
    """For the latest line that counted."""
    return named != NOBODY and game.seats[named]["mentioned_in"] == game.room[0]["table_posts"]


@kernel
def _admit_mention(game: Arrays, speaker: int, named: int, accused: np.ndarray) -> None:
    """One speaker's plain mentions stop counting until someone else brings the player up, or the player answers."""
    if named in (NOBODY, speaker) or not game.seats[named]["alive"] or mention_counts(game, named):
        return
    seat = game.seats[named]
    in_a_row = seat["named_in_a_row"] if seat["named_by"] == speaker + 1 else 0
    enough = _accused_enough(game, speaker, named) if named in accused else in_a_row >= _TIMES_HEARD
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
            seat, features = game.seats[line[at]["seat"]], work.view(np.int64)
            features = features[: about_features(line, at, features)]
            seat["about_text"] += total_weight(weights.about, features)
            add_by_style(weights.about_by_style, features, seat["about_by_style"])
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
