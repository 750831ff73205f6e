"""Fits a conditional logit: weights for choosing one option among several."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize


class Choices(NamedTuple):
    """The options of every choice, one after another. Within a choice, the first is the one that was taken."""

    options: Any
    """A dense or sparse matrix, with a row for each option."""
    sizes: np.ndarray
    weights: np.ndarray
    """How much each choice counts."""
    offsets: np.ndarray
    """Each option's score before any fitting."""


def fit_choices(choices: Choices, spreads: np.ndarray, positive: Collection[int] = ()) -> np.ndarray:
    """The likeliest weights, under normal priors around zero with these spreads. Those in `positive` stay so."""
    options, sizes, weights, offsets = choices
    starts, by_option = np.cumsum(sizes) - sizes, np.repeat(weights, sizes)

    def loss_and_gradient(standardised: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offsets + options @ (standardised * spreads)
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        errors = odds / np.repeat(totals, sizes)
        errors[starts] -= 1
        loss = weights @ (np.log(totals) - scores[starts]) + standardised @ standardised / 2
        return loss, options.T @ (errors * by_option) * spreads + standardised

    bounds = [(0 if place in positive else None, None) for place in range(len(spreads))]
    fitted = minimize(loss_and_gradient, np.zeros(len(spreads)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7)
    return fitted.x * spreads
