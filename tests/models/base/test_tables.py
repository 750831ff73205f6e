"""The hash tables and the JSON that the kernels share."""

import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tellstream.models.base.json_kernel import put_count, put_probability
from tellstream.models.base.text.word_kernel import entries_of, hash_table, look_up, passes, sieve_of

hashes = st.integers(1, 2**32 - 1)
# These all belong in the same row, of any table.
crowded = st.integers(1, 2**12 - 1).map(lambda high: high << 20 | 0xFFFFF)


@given(st.dictionaries(hashes | crowded, hashes, max_size=200), st.lists(hashes | crowded))
def test_a_table_is_a_dictionary(values, others):
    table = hash_table(values)
    assert [look_up(table, key) for key in (*values, *others)] == [values.get(key, 0) for key in (*values, *others)]
    assert dict(entries_of(table).tolist()) == values


@given(st.lists(hashes), st.lists(hashes))
def test_a_sieve_passes_exactly_the_hashes_with_the_same_low_bits(marked, others):
    sieve, lows = sieve_of(np.array(marked, np.int64), 6), {word % 64 for word in marked}
    assert [passes(sieve, word) for word in marked + others] == [word % 64 in lows for word in marked + others]


def written(put, value):
    out = np.zeros(32, np.uint8)
    return json.loads(out[: put(out, 0, value)].tobytes())


@given(st.integers(0, 2**63 - 1), st.floats(0, 1))
def test_numbers_are_written_as_json(count, probability):
    assert written(put_count, count) == count
    assert abs(written(put_probability, probability) - probability) <= 5.000001e-7


def test_what_is_no_probability_is_written_as_one():
    assert [written(put_probability, value) for value in (float("nan"), -1.0, 7.0, 0.9999996)] == [0, 0, 1, 1]
