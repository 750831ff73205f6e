"""How the model and the village did, over several games."""

from ...schemas.api import Verdict


def combined(verdicts: list[Verdict]) -> Verdict | None:
    """Several games' verdicts as one, with every vote counting alike."""
    if not (rounds := sum(verdict.rounds for verdict in verdicts)):
        return None
    return Verdict(
        rounds=rounds,
        model_hits=sum(verdict.model_hits for verdict in verdicts),
        village_hits=sum(verdict.village_hits for verdict in verdicts),
        chance=sum(verdict.chance * verdict.rounds for verdict in verdicts) / rounds,
        auc=sum(verdict.auc * verdict.rounds for verdict in verdicts) / rounds,
    )
