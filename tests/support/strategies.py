"""Hypothesis strategies for untidy games: any events, in any order."""

from hypothesis import strategies as st

from support.simulated import LINES

PLAYERS = ["ana", "bo", "cyrus", "dee", "eli"]
players = st.sampled_from(PLAYERS)
teams = st.sampled_from(["wolf", "village", "other"])
texts = st.one_of(st.builds(str.format, st.sampled_from(LINES), players), st.text(max_size=30))


def _event(kind, optional=None, **fields):
    return st.fixed_dictionaries({"type": st.just(kind), **fields}, optional=optional or {})


messages = _event("message", {"ts": st.integers(1_700_000_000, 1_700_001_000)}, player=players | st.none(), text=texts)
starts = _event(
    "game_start",
    {
        "kind": st.sampled_from(["werewolf", "werewolf", "restaurant", "chat"]),
        "players": st.lists(players, max_size=5),
        "wolves": st.integers(0, 6),
        "menu": st.just(["soup"]),
    },
)
events = st.one_of(
    messages,
    messages,
    _event("vote", {"abstain": st.booleans()}, player=players, target=players | st.none()),
    _event("phase", phase=st.sampled_from(["day", "night"])),
    _event("elimination", {"team": teams}, player=players, cause=st.sampled_from(["vote", "night", "other"])),
    _event("reveal", player=players, team=teams),
    _event("join", {"wolves": st.integers(0, 3)}, player=players),
    _event("alias", player=players, name=st.text(min_size=1, max_size=8)),
    _event("action", player=players, action=st.sampled_from(["EAT", "PUTDOWN"]), object=st.just("soup")),
    _event("edit", of_seq=st.integers(0, 5), player=players, text=texts),
    _event("delete", of_seq=st.integers(0, 5)),
    _event("label", of=st.integers(0, 3), act=st.just("denial")),
)


@st.composite
def games(draw, game="g"):
    body = draw(st.lists(events, min_size=5, max_size=40))
    for rare in (starts, starts, _event("game_end", teams=st.dictionaries(players, teams))):
        if draw(st.booleans()):
            body.insert(draw(st.sampled_from([0, 0, len(body) // 2, len(body)])), draw(rare))
    return [{"game": game, "seq": seq, **event} for seq, event in enumerate(body)]
