"""Weights set by judgement, from which learning starts. No public corpus rates players on the five traits."""

import numpy as np

from .kernel import RATINGS, SIGNS

RULES = {
    "good": {
        "bias": 0.8,
        "rude_talk": -7.0,
        "kind_talk": 1.5,
        "jokes": 0.5,
        "shouting": -2.0,
        "quickness": 0.3,
        "service": 0.8,
        "neglect": -1.0,
        "off_menu": -0.8,
        "antics": -1.8,
        "hostility": -3.0,
        "generosity": 0.6,
    },
    "rude": {"bias": -2.8, "rude_talk": 8.0, "kind_talk": -0.8, "shouting": 3.5, "antics": 0.5, "hostility": 2.5},
    "kind": {
        "bias": -1.4,
        "kind_talk": 5.0,
        "rude_talk": -4.0,
        "service": 0.5,
        "neglect": -0.3,
        "hostility": -1.5,
        "generosity": 1.2,
    },
    "funny": {"bias": -2.4, "jokes": 6.5, "laughs_won": 2.5, "antics": 0.4},
    "fast": {"quickness": 1.8, "service": 0.3, "neglect": -0.2},
    "crazy": {"bias": -2.8, "crazy_talk": 6.5, "shouting": 2.0, "off_menu": 0.8, "antics": 2.6, "hostility": 0.8},
}


def rule_weights() -> np.ndarray:
    return np.array([[RULES[rating].get(sign, 0.0) for sign in SIGNS] for rating in RATINGS])
