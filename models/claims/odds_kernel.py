"""Turns claims and checks into evidence about teams, by belief propagation.

A claimant is an honest villager, a lying villager, a wolf or a neutral. Each makes claims and reports results at their
own rates. A check ties its reporter to its target, and a role with few places ties its claimants together.

Every set of weights has one for each of those four. In one that is by team, the first two are both the village's.
"""

from math import log
from typing import Any, NamedTuple

import numpy as np

from ..base.compiled import kernel
from ..base.layout import Arrays
from ..base.native.memory import viewed
from ..base.native.vectors import Vector, load, store, zeros

HONEST, LYING, WOLF, NEUTRAL, SPEAKER_KINDS = range(5)
TEAM_OF_SPEAKER = (0, 0, 1, 2)
NONE = -1
WITNESS_FIELDS = (
    "seat",
    "claim_kind",
    "shown",  # a team, or NONE
    "role_kind",  # a row of `Rates.claims`, or NONE
    "scarce",  # one villager has such a role, whatever the village's size
    "ruled_out",  # HONEST or LYING, by a role that was shown; or NONE
    "recanted",
    "contest",  # the same for claimants of one role that has too few places, or NONE
    "places",  # those left in it
    "listed",  # the setup gives that number
    "first_report",
    "end_report",
)
REPORT_FIELDS = ("target", "wolf")
_WITNESS, _REPORT = (np.dtype([(name, "<i2") for name in names]) for names in (WITNESS_FIELDS, REPORT_FIELDS))
_WEIGHTS = "<f8", (SPEAKER_KINDS,)
_BELIEF = np.dtype(
    [
        ("prior", *_WEIGHTS),  # by team
        ("heard", *_WEIGHTS),  # by team: how likely all the reports about this seat are
        ("claims", *_WEIGHTS),  # by team: how likely all that this seat said is
        ("speaker", *_WEIGHTS),  # the same, by kind of speaker
        ("honest", "<f8"),
        ("shown", "?"),
    ],
    align=True,
)
_MESSAGES = np.dtype([("to_reporter", *_WEIGHTS), ("to_target", *_WEIGHTS)], align=True)
_BELIEF_SIZE = _BELIEF.itemsize // 8

_DOUBT = 0.003
"""The chance that a shown team or role, or a count in the setup, is wrong."""
_MOST_EVIDENCE = 6.0
_MOST_RIVALS = 16
_ONLY = np.where(np.arange(3)[:, None] == TEAM_OF_SPEAKER, 1.0, _DOUBT)
_SCRATCH = 32


class Rates(NamedTuple):
    """One setting's."""

    shares: np.ndarray
    """Of each team."""
    averages: np.ndarray
    """The villagers in a game, and the chance that a role which is usually single was dealt twice."""
    claims: np.ndarray
    """By kind of role and of speaker: the chance that a player of the speaker's team ends up with such a claim."""
    says_wolf: np.ndarray
    """By kind of speaker and the team of the player checked."""
    recants: np.ndarray
    """By kind of speaker, how much likelier than the average claimant."""


@kernel
def _of(weights: np.ndarray) -> Vector:
    return load(weights, 0, SPEAKER_KINDS)


@kernel
def _times(first: Vector, second: Vector) -> Vector:
    # Never zero, however many reports agree.
    return first * second + 1e-100


@kernel
def _own(rates: Rates, witness: Any, villagers: float, weights: np.ndarray) -> None:
    """How likely each kind of speaker is to make the witness's claim."""
    for speaker in range(SPEAKER_KINDS):
        weight = rates.claims[witness["role_kind"], speaker]
        if witness["scarce"] and speaker <= LYING:
            weight *= rates.averages[0] / max(villagers, 1.0)
        weight *= _DOUBT if speaker == witness["ruled_out"] else 1.0
        weights[speaker] = weight * rates.recants[speaker] if witness["recanted"] else weight


@kernel
def _fit(rates: Rates, wolf: bool, target: Vector, fit: np.ndarray) -> None:
    """How likely each kind of speaker is to report this, given the weights of the target's team."""
    store(fit, 0, target)
    village, wolves, neutrals, says = fit[HONEST], fit[WOLF], fit[NEUTRAL], rates.says_wolf
    for speaker in range(SPEAKER_KINDS):
        chance = village * says[speaker, 0] + wolves * says[speaker, 1] + neutrals * says[speaker, 2]
        chance /= village + wolves + neutrals
        fit[speaker] = chance if wolf else 1 - chance


@kernel
def _report(rates: Rates, wolf: bool, reporter: Vector, report: np.ndarray, work: np.ndarray) -> None:
    """How likely this report is for each team of its target, given the weights of each kind of reporter."""
    store(work, 0, reporter)
    likeliest = 0.0
    for target in range(SPEAKER_KINDS):
        chance = mass = 0.0
        for speaker in range(SPEAKER_KINDS):
            chance += work[speaker] * rates.says_wolf[speaker, max(target - 1, 0)]
            mass += work[speaker]
        report[target] = chance / mass if wolf else 1 - chance / mass
        likeliest = max(likeliest, report[target])
    # Scaled, so that a product of many stays within a float's range.
    store(report, 0, _of(report) / likeliest)


@kernel
def _room(witnesses: np.ndarray, claimant: Any, beliefs: np.ndarray, slack: float, counts: np.ndarray) -> float:
    """How much less likely one more honest claimant is, given each rival's chance of being honest."""
    met = rivals = 0
    counts[0] = 1.0
    for other in witnesses:
        if other["contest"] == claimant["contest"] and met < _MOST_RIVALS:
            met += 1
            if other["seat"] != claimant["seat"]:
                honest, rivals = beliefs[other["seat"]]["honest"], rivals + 1
                counts[rivals] = 0.0
                for taken in range(rivals, 0, -1):
                    counts[taken] = counts[taken - 1] * honest + counts[taken] * (1 - honest)
                counts[0] *= 1 - honest
    with_one, without, excess = 0.0, 0.0, 1.0
    for taken in range(rivals + 1):
        without += counts[taken] * excess
        excess *= slack if taken >= claimant["places"] else 1.0
        with_one += counts[taken] * excess
    return with_one / without


@kernel
def _team(belief: Any) -> Vector:
    """By what others have said of the seat."""
    return _times(_of(belief["prior"]), _of(belief["heard"]))


@kernel
def _weigh_speakers(
    rates: Rates, witnesses: np.ndarray, reports: np.ndarray, beliefs: np.ndarray, messages: np.ndarray, work: np.ndarray
) -> None:
    """`work[0]` holds the number of villagers."""
    for witness in witnesses:
        if witness["role_kind"] != NONE:
            belief = beliefs[witness["seat"]]
            _own(rates, witness, work[0], belief["speaker"])
            for at in range(witness["first_report"], witness["end_report"]):
                target, fit = beliefs[reports[at]["target"]], messages[at]["to_reporter"]
                others = _times(_team(target), _of(target["claims"])) / _of(messages[at]["to_target"])
                _fit(rates, reports[at]["wolf"] != 0, others, fit)
                store(belief["speaker"], 0, _times(_of(belief["speaker"]), _of(fit)))
            store(work, 1, _times(_of(belief["speaker"]), _team(belief)))
            belief["honest"] = work[1] / (work[1] + work[2] + work[3] + work[4])
    for witness in witnesses:
        if witness["contest"] != NONE:
            slack = _DOUBT if witness["listed"] else rates.averages[1]
            beliefs[witness["seat"]]["speaker"][HONEST] *= _room(witnesses, witness, beliefs, slack, work[1:])


@kernel
def _weigh_reports(
    rates: Rates, witnesses: np.ndarray, reports: np.ndarray, beliefs: np.ndarray, messages: np.ndarray, work: np.ndarray
) -> None:
    for witness in witnesses:
        if witness["role_kind"] != NONE:
            belief = beliefs[witness["seat"]]
            speaker, claims = belief["speaker"], belief["claims"]
            store(claims, 0, _of(speaker))
            claims[HONEST] = claims[LYING] = speaker[HONEST] + speaker[LYING]
            for at in range(witness["first_report"], witness["end_report"]):
                reporter = _times(_of(speaker), _team(belief)) / _of(messages[at]["to_reporter"])
                _report(rates, reports[at]["wolf"] != 0, reporter, messages[at]["to_target"], work[1:])
    for belief in beliefs:
        store(belief["heard"], 0, zeros(SPEAKER_KINDS, np.float64) + 1)
    for at in range(len(reports)):
        heard = beliefs[reports[at]["target"]]["heard"]
        store(heard, 0, _times(_of(heard), _of(messages[at]["to_target"])))


@kernel
def weigh_claims(rates: Rates, game: Arrays, wolves: int, said: bytes, reported: bytes, work: np.ndarray) -> None:
    """Sets every seat's `claim_kind` and `claim_odds`. `said` has rows of WITNESS_FIELDS, and `reported` of REPORT_FIELDS.

    `wolves` is NONE if their number is not known.
    """
    seats, witnesses, reports = game.seats, viewed(said, _WITNESS), viewed(reported, _REPORT)
    end = _SCRATCH + _BELIEF_SIZE * len(seats)
    beliefs, messages = viewed(work[_SCRATCH:end], _BELIEF), viewed(work[end:], _MESSAGES)
    usual = rates.shares[1]
    wolf = usual if wolves == NONE else min(max(wolves / max(len(seats), 1), 0.02), 0.9)
    village, neutral = rates.shares[0] * (1 - wolf) / (1 - usual), rates.shares[2] * (1 - wolf) / (1 - usual)
    work[0], ones = village * len(seats), zeros(SPEAKER_KINDS, np.float64) + 1
    for seat in range(len(seats)):
        belief, prior = beliefs[seat], beliefs[seat]["prior"]
        prior[HONEST], prior[LYING], prior[WOLF], prior[NEUTRAL] = village, village, wolf, neutral
        store(belief["heard"], 0, ones)
        store(belief["claims"], 0, ones)
        belief["shown"], seats[seat]["claim_kind"] = False, 0
    for witness in witnesses:
        seats[witness["seat"]]["claim_kind"] = witness["claim_kind"]
        if witness["shown"] != NONE:
            beliefs[witness["seat"]]["shown"] = True
            store(beliefs[witness["seat"]]["prior"], 0, load(_ONLY, (witness["shown"], 0), SPEAKER_KINDS))
    rounds = 1
    for at in range(len(reports)):
        store(messages[at]["to_target"], 0, ones)
        # A second round lets what was learned of a target count for or against whoever checked them.
        rounds = rounds if beliefs[reports[at]["target"]]["shown"] else 2
    for _ in range(rounds):
        _weigh_speakers(rates, witnesses, reports, beliefs, messages, work)
        _weigh_reports(rates, witnesses, reports, beliefs, messages, work)
    for seat in range(len(seats)):
        store(work, 0, _times(_of(beliefs[seat]["claims"]), _of(beliefs[seat]["heard"])))
        odds = log(work[WOLF] * (village + neutral) / (work[HONEST] * village + work[NEUTRAL] * neutral))
        seats[seat]["claim_odds"] = 0.0 if beliefs[seat]["shown"] else min(max(odds, -_MOST_EVIDENCE), _MOST_EVIDENCE)
