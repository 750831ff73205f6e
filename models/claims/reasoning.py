"""Turns claims and checks into evidence about teams, by belief propagation.

A claimant is an honest villager, a lying villager, a wolf or a neutral. Each makes claims and reports results at their
own rates. A check ties its reporter to its target, and a role with few places ties its claimants together.
"""

from functools import reduce
from math import log
from operator import mul, truediv

from .rates import HONEST, LYING, TEAM_OF_SPEAKER, TEAMS, Rates, is_true, role_kind
from .testimony import Testimonies, Testimony

Weights = list[float]
_Contest = tuple[list[int], int, float]
"""Claimants of a role, the places left in it, and the chance of one more."""
_DOUBT = 0.003
"""The chance that a shown team or role, or a count in the setup, is wrong."""
_MOST_EVIDENCE = 6.0
_MOST_PLACES, _MOST_RIVALS = 4, 16
_NO_EVIDENCE = [1.0, 1.0, 1.0]


def claim_odds(testimonies: Testimonies, rates: Rates, players: int, wolves: int | None) -> dict[int, float]:
    """What they add to the log-odds of being a wolf, for each seat whose team has not been shown."""
    shares, said = _shares(rates, players, wolves), testimonies.seats
    contests = [
        (claimants, role.places - len(holders), _DOUBT if role.listed else rates.twins)
        for role, (claimants, holders) in testimonies.contests().items()
        if role.team == "village" and role.places is not None
        if _MOST_PLACES >= role.places < len(claimants) + len(holders)
    ]
    tied = {other for seat, each in said.items() if each.checks for other in (seat, *each.checks)}
    tied.update(*(claimants for claimants, _, _ in contests))
    own = {
        seat: weights
        for seat, each in said.items()
        if (seat in tied or not each.shown_team) and (weights := _own(testimonies, seat, rates, shares[0] * players))
    }
    evidence = {seat: _per_team(weights) for seat, weights in own.items()}
    if tied:
        evidence |= _propagated({seat: own[seat] for seat in own if seat in tied}, contests, said, shares, rates)
    return {
        seat: _log_odds(weights, shares)
        for seat, weights in evidence.items()
        if not (seat in said and said[seat].shown_team)
    }


def _propagated(
    own: dict[int, Weights], contests: list[_Contest], said: dict[int, Testimony], shares: Weights, rates: Rates
) -> dict[int, Weights]:
    """For these claimants and their targets, how likely all that was said is for each team."""
    # By target and reporter: how likely the report is for each team of the target.
    reports: dict[int, dict[int, Weights]] = {target: {} for seat in own for target in said[seat].checks}
    priors = {seat: _shown(said.get(seat), shares) for seat in (*own, *reports)}
    claims: dict[int, Weights] = {}
    # A second round lets what was learned of a target count for or against whoever checked them.
    for _ in range(2 if any(priors[target] is shares for target in reports) else 1):
        targets = {
            target: reduce(_times, heard.values(), _times(priors[target], claims.get(target, _NO_EVIDENCE)))
            for target, heard in reports.items()
        }
        fits = {seat: _fits(said[seat], seat, targets, reports, rates) for seat in own}
        speakers = {seat: reduce(_times, fits[seat].values(), own[seat][:]) for seat in own}
        teams = {seat: _per_speaker(reduce(_times, reports.get(seat, {}).values(), priors[seat])) for seat in own}
        for claimants, places, slack in contests:
            honest = {
                seat: _normalised(_times(speakers[seat], teams[seat]))[HONEST] for seat in claimants[:_MOST_RIVALS]
            }
            for seat in claimants:
                speakers[seat][HONEST] *= _room([honest[other] for other in honest if other != seat], places, slack)
        for seat, weights in speakers.items():
            claims[seat] = _per_team(weights)
            for target, fit in fits[seat].items():
                believed = _without(_times(weights, teams[seat]), fit)
                reports[target][seat] = _report(believed, said[seat].checks[target].wolf, rates)
    return {seat: reduce(_times, reports.get(seat, {}).values(), claims.get(seat, _NO_EVIDENCE)) for seat in priors}


def _shares(rates: Rates, players: int, wolves: int | None) -> Weights:
    village, wolf, other = rates.shares
    if wolves is None:
        return rates.shares
    known = min(max(wolves / max(players, 1), 0.02), 0.9)
    return [village * (1 - known) / (1 - wolf), known, other * (1 - known) / (1 - wolf)]


def _shown(said: Testimony | None, shares: Weights) -> Weights:
    return [1.0 if team == said.shown_team else _DOUBT for team in TEAMS] if said and said.shown_team else shares


def _own(testimonies: Testimonies, seat: int, rates: Rates, villagers: float) -> Weights | None:
    """How likely each kind of speaker is to make the seat's claim."""
    said = testimonies.seats[seat]
    if (kind := role_kind(said, testimonies)) is None:
        return None
    weights, role = list(rates.claims[kind]), testimonies.claimed(said)
    if role is None or role.places == 1:
        # Whatever the village's size, one villager has the role, and about as few pretend to.
        for speaker in (HONEST, LYING):
            weights[speaker] *= rates.villagers / max(villagers, 1.0)
    if held := testimonies.shown_roles(seat):
        weights[LYING if is_true(role, held) else HONEST] *= _DOUBT
    return _times(weights, _per_speaker(rates.recants)) if said.recanted else weights


def _fits(
    said: Testimony, seat: int, targets: dict[int, Weights], reports: dict[int, dict[int, Weights]], rates: Rates
) -> dict[int, Weights]:
    """By target: how likely each kind of speaker is to report that result, on what else is known of the target."""
    fits = {}
    for target, report in said.checks.items():
        belief = _normalised(_without(targets[target], reports[target].get(seat, _NO_EVIDENCE)))
        says_wolf = [sum(map(mul, belief, row)) for row in rates.says_wolf]
        fits[target] = says_wolf if report.wolf else [1 - chance for chance in says_wolf]
    return fits


def _report(speaker: Weights, wolf: bool, rates: Rates) -> Weights:
    speaker = _normalised(speaker)
    says_wolf = [sum(map(mul, speaker, column)) for column in zip(*rates.says_wolf, strict=True)]
    chances = says_wolf if wolf else [1 - chance for chance in says_wolf]
    # Scaled, so that a product of many stays within a float's range.
    return [chance / max(chances) for chance in chances]


def _room(rivals: list[float], places: int, slack: float) -> float:
    """How much less likely one more honest claimant is, given each rival's chance of being honest."""
    counts = [1.0]
    for honest in rivals:
        counts = [fewer * honest + same * (1 - honest) for fewer, same in zip([0, *counts], [*counts, 0], strict=True)]
    with_one, without = (
        sum(chance * slack ** max(taken + more - max(places, 0), 0) for taken, chance in enumerate(counts))
        for more in (1, 0)
    )
    return with_one / without


def _log_odds(evidence: Weights, shares: Weights) -> float:
    rest = (evidence[0] * shares[0] + evidence[2] * shares[2]) / (shares[0] + shares[2])
    return min(max(log(evidence[1] / rest), -_MOST_EVIDENCE), _MOST_EVIDENCE)


def _times(first: Weights, second: Weights) -> Weights:
    # Never zero, however many reports agree.
    return [weight * factor + 1e-100 for weight, factor in zip(first, second, strict=True)]


def _without(weights: Weights, factor: Weights) -> Weights:
    return list(map(truediv, weights, factor))


def _normalised(weights: Weights) -> Weights:
    total = sum(weights)
    return [weight / total for weight in weights]


def _per_team(by_speaker: Weights) -> Weights:
    return [by_speaker[HONEST] + by_speaker[LYING], *by_speaker[LYING + 1 :]]


def _per_speaker(by_team: Weights) -> Weights:
    return [by_team[team] for team in TEAM_OF_SPEAKER]
