import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellstream.models.base.text.cues import Speech, cue_counts

TALK = ["Ummm I’m kind of worried, but I don't know", "we walked past without seeing anything at the lighthouse"]


def cues(lines):
    return Speech([*lines, "and later I never said this"]).cues(len(lines))


def test_each_kind_of_word_is_counted():
    assert cue_counts(TALK) == {
        "type-token ratio": 1.0,
        "words": 18,
        "words per line": 9.0,
        "long words": 4,
        "self references": 2,
        "pronouns": 4,
        "negations": 1,
        "hedges": 1,
        "hesitations": 1,
        "exclusions": 2,
        "conjunctions": 1,
        "prepositions": 3,
        "connectors": 4,
        "negative emotions": 1,
        "cognitive words": 1,
        "motion words": 1,
        "sense words": 1,
    }


@pytest.mark.parametrize(
    ("line", "kind"), [("well, were ill", "pronouns"), ("i like it", "hedges"), ("http://x.example/not", "negations")]
)
def test_look_alikes_are_not_counted(line, kind):
    assert cue_counts([line])[kind] == 0


def test_talking_more_does_not_change_the_cues():
    assert cues(TALK * 200) == pytest.approx(cues(TALK * 20), rel=0.02)


@given(st.lists(st.text(), max_size=5))
def test_any_talk_gives_the_same_finite_measures(lines):
    measures = cues(lines)
    assert list(measures) == list(cues([]))
    assert all(math.isfinite(value) and value >= 0 for value in measures.values())
