"""Names are found as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellstream.models.base.roster import Roster
from tellstream.models.base.text.lines import tokens_of
from tellstream.models.base.text.word_kernel import word_hash

NAMES = [
    "Betty Chan",
    "Bryce Fields",
    "Bryce Hall",
    "DarkLord22",
    "seer",
    "Will",
    "player-4",
    "Zoë",
    "DonGrant",
    "Катя",
]
KEYS = Roster(NAMES, [[name] for name in NAMES], True).name_keys()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("betty chan is quiet", ["Betty Chan"]),
        ("BETTY? or chan", ["Betty Chan"] * 2),
        ("Betty’s vote", ["Betty Chan"]),
        ("bryce", []),
        ("bryce hall's story", ["Bryce Hall"]),
        ("darklo and DL and @dark", ["DarkLord22"] * 3),
        ("it is dark out", []),
        ("i am the seer", []),
        ("seer is lying, vote seer", ["seer"] * 2),
        ("i will do it", []),
        ("vote will", ["Will"]),
        ("Will is sus", ["Will"]),
        ("Will you vote?", []),
        ("player 4, player-4, p4 and 4", ["player-4"] * 4),
        ("ZOË and катя", ["Zoë", "Катя"]),
        ("i don't know", []),
    ],
)
def test_who_is_named(text, named):
    assert [NAMES[seat] for seat in tokens_of(text, KEYS)[1]["seat"] if seat >= 0] == named


def test_all_names_look_alike_to_the_models():
    first, second = (tokens_of(f"vote {name} now", KEYS)[1]["word"].tolist() for name in ("Betty Chan", "zoë"))
    assert first == second


@given(st.text(max_size=60))
def test_tokens_lie_in_order_within_the_text(text):
    prepared, tokens = tokens_of(text, KEYS)
    edges = [0, *(edge for token in tokens for edge in (token["start"], token["end"])), len(prepared)]
    assert edges == sorted(edges)


@given(st.from_regex(r"[a-zA-Z][a-zA-Z0-9]{0,8}('[st])?", fullmatch=True))
def test_word_lists_and_the_tokenizer_agree(word):
    assert tokens_of(word)[1]["word"].tolist() == [word_hash(word)]
