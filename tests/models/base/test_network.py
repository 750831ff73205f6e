import numpy as np
import pytest

from tellstream.models.base.network.feature_kernel import HEAD, SLOTS, TAIL
from tellstream.models.base.network.kernel import MAX_HEAD, Network
from tellstream.models.base.network.student import buckets_of, scores_of


@pytest.mark.parametrize("width", [32, 64, 128])
@pytest.mark.parametrize("tokens", [0, 1, 7, HEAD + TAIL])
@pytest.mark.parametrize("lowest", [-127, 127])
def test_the_vector_kernel_equals_plain_arithmetic_up_to_the_largest_weights(width, tokens, lowest):
    rng = np.random.default_rng(0)
    features = rng.integers(1 << 32, size=tokens * SLOTS, dtype=np.uint32)
    places, checks = buckets_of(features, 8), np.zeros(256, np.uint16)
    checks[places] = features & 0xFFFF
    rows = rng.integers(lowest, 128, (256 + SLOTS, width), np.int8)
    head = rng.integers(lowest * 2, MAX_HEAD + 1, (3, 2 * width), np.int16)
    network = Network(checks, rows, head, np.array([1.0, 2.0, 3.0, 0.5]))

    found = np.where(checks[places] == features & 0xFFFF, places, 256 + np.arange(len(features)) % SLOTS)
    vectors = rows[found].astype(int).reshape(tokens, SLOTS, width).sum(axis=1).clip(0)
    pooled = np.append(vectors.max(axis=0, initial=0), vectors.sum(axis=0) / np.sqrt(tokens + 1))
    assert scores_of(network, [features])[0] == pytest.approx([1, 2, 3] + 0.5 * head @ pooled)
