"""No legal text or name makes an event's work grow faster than its size."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tellstream.models import Analyzer, Model
from tellstream.schemas.text import normalised

ACCENTS = "a" + "\u0315" * 38_000 + "\u0316" * 38_000


@pytest.mark.parametrize("text", [ACCENTS, "\u0f73" * 76_000], ids=["accents", "accents that decompose"])
def test_a_long_run_of_accents_is_never_normalised_whole(text, release, monkeypatch):
    """Putting a run in order takes time by its square."""
    model = Model.shipped().with_folder("coders/kind", Model.load(release.folder / "coder").parts)
    analyzer, lengths, normalize = Analyzer(model), [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text))
    for event in (
        {"type": "game_start", "players": ["ana", "bo"], "names": {"ana": text}, "moderated": ["den"]},
        {"player": "ana", "text": text},
        {"player": "ana", "text": text, "channel": "den"},
        {"type": "profile", "player": "ana", "text": text},
        {"type": "reveal", "player": "ana", "role": text[:256]},
        {"type": "game_end", "ratings": {"ana": text}},
    ):
        assert analyzer.analyze({"game": "g", **event})
    assert 0 < max(lengths) <= 256


@given(st.text("ae\u0301\u0323 \ufb01\uff21", max_size=200))
def test_ordinary_text_is_normalised_as_a_whole_would_be(text):
    assert normalised("NFKC", text) == unicodedata.normalize("NFKC", text)


def test_a_huge_menu_or_dish_is_not_kept():
    analyzer, menu = Analyzer(), [f"dish{'ab' * (number % 7)} {chr(0x4E00 + number)}" for number in range(12_000)]
    analyzer.analyze({"game": "g", "type": "game_start", "kind": "restaurant", "menu": menu})
    analyzer.analyze({"game": "g", "type": "action", "player": "bo", "action": "PUTDOWN", "object": "soup " * 50_000})
    assert len(analyzer.save()[-1].data) < 50_000
