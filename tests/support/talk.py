"""Short werewolf games, written as lines of talk."""

from tellstream.models import Analyzer

PLAYERS = ["ana", "bo", "kai", "dee", "eli", "fay", "gus"]


def events_of(*steps, **start):
    """A step is an event, or a line such as "ana: hello". A step's `n` is its place, counted from 1."""
    lines = [
        step if isinstance(step, dict) else dict(zip(("player", "text"), step.split(": ", 1), strict=True))
        for step in steps
    ]
    return [{"game": "g", **event} for event in ({"type": "game_start", "players": PLAYERS, **start}, *lines)]


def play(*steps, model=None, **start):
    analyzer = Analyzer(model) if model else Analyzer()
    return [analyzer.analyze(event) for event in events_of(*steps, **start)]


def last(*steps, **start):
    return play(*steps, **start)[-1]


def dies(player, cause="vote", **shown):
    return {"type": "elimination", "player": player, "cause": cause, **shown}
