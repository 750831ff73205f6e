import numpy as np

from ..scratch import scratch
from .kernel import PAIR_SUMS, Weights, publish


def load(model): return Weights(np.zeros(1))
def rescore(weights, a):
    if a.room["werewolf"][0]: publish(a.seats, a.pairs, a.counts, a.board, scratch.work)
def voted_out(weights, a): return {}
def vote(weights, a, seat, target, abstain, when): ...
def phase(weights, a, phase): ...
def rename(weights, a, seat): ...
def eliminate(weights, a, seat, cause, team):
    a.seats["alive"][seat] = False
    if team: reveal(weights, a, seat, team)
def reveal(weights, a, seat, team): a.seats["evidence"][seat] = 7 if team == "wolf" else -7
def exclude(a, seat): a.seats["alive"][seat] = False; a.seats["outsider"][seat] = True
def revive(weights, a, seat): a.seats["alive"][seat] = True
def team_sizes(weights, seats, wolves, fixed):
    return np.eye(wolves + 1)[wolves].copy() if wolves is not None and fixed else np.ones(len(seats) + 1)
