"""Lines through the analyzer, for the tests of harm."""

from tellstream.models import Analyzer


def play(events, model=None, **start):
    """The predictions for a game's events. A plain string is a line by ana."""
    analyzer = Analyzer(model)
    if start:
        analyzer.analyze({"game": "g", "type": "game_start"} | start)
    events = ({"player": "ana", "text": event} if isinstance(event, str) else event for event in events)
    return [analyzer.analyze({"game": "g"} | event) for event in events]


def said(text, model=None, **start):
    return play([text], model, **start)[0]


def flags(text, model=None, **start):
    return said(text, model, **start).get("flags", [])
