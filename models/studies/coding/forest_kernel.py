"""Grows and walks the trees of a random forest over token counts.

A question asks whether a token occurs at least so many times. A message answers yes to few questions, so one running
tally of the yes answers serves a whole tree: the rows that say yes are taken out of it and wait their turn, and the
rest go on. A row's target is an amount in a channel: 1 in its class's channel, or its number in the only one.
"""

from typing import NamedTuple

import numpy as np

from ...base.compiled import kernel

LEAF = -1


class Sparse(NamedTuple):
    """The members of list `i` are `items[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    items: np.ndarray


class Examples(NamedTuple):
    yes_by_row: Sparse
    yes_by_question: Sparse
    first_question: np.ndarray
    """For each token, and one past the last."""
    channel: np.ndarray
    amount: np.ndarray


class Nodes(NamedTuple):
    question: np.ndarray
    no_child: np.ndarray
    """The yes child follows it."""
    value: np.ndarray
    """A leaf's class or mean."""


class Workspace(NamedTuple):
    drawn: np.ndarray
    """How often the bootstrap drew each row."""
    order: np.ndarray
    place: np.ndarray
    tokens: np.ndarray
    tally: np.ndarray
    """Per question, then for the whole node: the amount in each channel, and last the weight."""
    waiting: np.ndarray
    gains: np.ndarray
    random: np.ndarray


@kernel
def _below(random: np.ndarray, bound: int) -> int:
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((random[0] >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # pyright: ignore[reportReturnType]


@kernel
def _count(data: Examples, work: Workspace, start: int, end: int, sign: float) -> None:
    tally, last = work.tally, work.tally.shape[1] - 1
    for place in range(start, end):
        row = work.order[place]
        weight, channel = sign * work.drawn[row], data.channel[row]
        amount = weight * data.amount[row]
        for entry in range(data.yes_by_row.starts[row], data.yes_by_row.starts[row + 1]):
            question = data.yes_by_row.items[entry]
            tally[question, channel] += amount
            tally[question, last] += weight
        tally[len(tally) - 1, channel] += amount
        tally[len(tally) - 1, last] += weight


@kernel
def _best_question(data: Examples, work: Workspace, tries: int) -> int:
    """Of `tries` random tokens, the question that most lowers the Gini impurity or the squared error."""
    tally, tokens, last = work.tally, work.tokens, work.tally.shape[1] - 1
    weight, before = tally[len(tally) - 1, last], 0.0
    for channel in range(last):
        before += tally[len(tally) - 1, channel] ** 2 / weight
    best, best_token, best_score = LEAF, 0, before * (1 + 1e-9) + 1e-9
    for attempt in range(tries):
        other = attempt + _below(work.random, len(tokens) - attempt)
        token = tokens[other]
        tokens[other], tokens[attempt] = tokens[attempt], token
        for question in range(data.first_question[token], data.first_question[token + 1]):
            yes = tally[question, last]
            if yes == 0:
                break
            if yes < weight:
                with_it = without = 0.0
                for channel in range(last):
                    with_it += tally[question, channel] ** 2
                    without += (tally[len(tally) - 1, channel] - tally[question, channel]) ** 2
                score = with_it / yes + without / (weight - yes)
                if score > best_score:
                    best, best_token, best_score = question, token, score
    if best != LEAF:
        work.gains[best_token] += best_score - before
    return best


@kernel
def _swap(work: Workspace, first: int, second: int) -> None:
    order = work.order
    order[first], order[second] = order[second], order[first]
    work.place[order[first]], work.place[order[second]] = first, second


@kernel
def _partition(data: Examples, work: Workspace, question: int, start: int, end: int) -> int:
    """Moves the node's rows that say yes to its end, and gives the place of the first. Reads the shorter list."""
    by_row, by_question, cut = data.yes_by_row, data.yes_by_question, end
    if by_question.starts[question + 1] - by_question.starts[question] < 10 * (end - start):
        for entry in range(by_question.starts[question], by_question.starts[question + 1]):
            place = work.place[by_question.items[entry]]
            if start <= place < cut:
                cut -= 1
                _swap(work, place, cut)  # pyright: ignore[reportArgumentType]
        return cut
    for place in range(end - 1, start - 1, -1):
        row = work.order[place]
        for entry in range(by_row.starts[row], by_row.starts[row + 1]):
            if by_row.items[entry] == question:
                cut -= 1
                _swap(work, place, cut)
                break
    return cut


@kernel
def _bootstrap(work: Workspace) -> int:
    rows, kept = len(work.drawn), 0
    for row in range(rows):
        work.drawn[row], work.place[row] = 0, -1
    for _ in range(rows):
        work.drawn[_below(work.random, rows)] += 1
    for row in range(rows):
        if work.drawn[row]:
            work.order[kept], work.place[row] = row, kept
            kept += 1
    return kept


@kernel
def _leaf_value(total: np.ndarray, regress: bool) -> float:
    if regress:
        return total[0] / total[1]
    best = 0
    for channel in range(len(total) - 1):
        if total[channel] > total[best]:
            best = channel
    return best


@kernel
def _is_pure(data: Examples, work: Workspace, start: int, end: int) -> bool:
    first = work.order[start]
    for place in range(start + 1, end):
        row = work.order[place]
        if data.channel[row] != data.channel[first] or data.amount[row] != data.amount[first]:
            return False
    return True


@kernel
def grow(data: Examples, work: Workspace, nodes: Nodes, root: int, tries: int, leaf: int, regress: bool) -> int:
    """Writes one tree from `root` on, and gives the next free node. A node of `leaf` rows or fewer is not split."""
    waiting, free, depth = work.waiting, root + 1, 1
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = root, 0, _bootstrap(work)
    while depth:
        depth -= 1
        node, start, end = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2]
        _count(data, work, start, end, 1.0)
        while work.tally[-1, -1] > leaf and not _is_pure(data, work, start, end):
            question = _best_question(data, work, tries)
            if question == LEAF:
                break
            cut = _partition(data, work, question, start, end)
            _count(data, work, cut, end, -1.0)
            nodes.question[node], nodes.no_child[node] = question, free
            waiting[depth, 0], waiting[depth, 1], waiting[depth, 2] = free + 1, cut, end
            node, end, free, depth = free, cut, free + 2, depth + 1
        nodes.question[node], nodes.value[node] = LEAF, _leaf_value(work.tally[-1], regress)
        _count(data, work, start, end, -1.0)
    return free


@kernel
def vote(nodes: Nodes, roots: np.ndarray, rows: Sparse, yes: np.ndarray, regress: bool, votes: np.ndarray) -> None:
    """Adds each tree's vote, or its mean, to each row of `votes`. `yes` is all false before and after."""
    for row in range(len(votes)):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            yes[rows.items[entry]] = True
        for node in roots:
            while nodes.question[node] != LEAF:
                node = nodes.no_child[node] + yes[nodes.question[node]]
            if regress:
                votes[row, 0] += nodes.value[node]
            else:
                votes[row, int(nodes.value[node])] += 1
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            yes[rows.items[entry]] = False
