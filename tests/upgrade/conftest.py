import pytest

from tellstream.models import Model
from tellstream.models.deception import weights
from tellstream.models.deception.sums_kernel import CLAIMS


@pytest.fixture(autouse=True)
def claims_move_no_score(monkeypatch):
    """Release 0.1.0 did not reason over claims, so its scores can be compared only without that. Not in servers."""

    def load(model, load=weights.load):
        loaded = load(model)
        if model is not Model.shipped():
            loaded.seat[:, CLAIMS] = 0
        return loaded

    monkeypatch.setattr(weights, "load", load)
