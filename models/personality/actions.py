"""The Restaurant Game's two action features, as the analyzer counts them."""

from collections import deque
from typing import NamedTuple

from ..base.history import History, Rerunner
from .deed_kernel import OFF_MENU, SERVED, UNEATEN


class ActionFeatures(NamedTuple):
    service: int
    """+1 for each order that the player put down and that was eaten, -1 for each dish put down and not eaten."""
    off_menu: int
    """-1 for each thing that the player ate that is not on the menu."""


def action_features(history: History, model: Rerunner) -> dict[str, ActionFeatures]:
    """Each player's features at the end of the history."""
    return {
        player: ActionFeatures(counts[SERVED] - counts[UNEATEN], -counts[OFF_MENU])
        for step in deque(model.rerun(history), maxlen=1)
        for player, counts in zip(step.table.roster.players, step.table.arrays.seats["deeds"].tolist(), strict=True)
    }
