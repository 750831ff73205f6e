"""Seeded, simulated games: valid events with meaningless talk."""

import json
import random

NAMES = ["ana", "bo", "cyrus", "dee", "eli", "farah", "gus", "hana", "ivo", "jun", "kai", "lena"]
LINES = [
    "hi everyone",
    "i think it's {}",
    "why did {} go quiet?",
    "let's vote {}",
    "i'm the seer and {} is a wolf",
    "no way, i'm just a villager",
    "ok agreed",
    "lol",
    "i'll vote {} today",
    "{} seems fine to me",
]


def werewolf_game(game, seed=0, lines_a_day=12, players=8):
    """One whole game as a list of dicts, with private wolf chat each night."""
    rng = random.Random(f"{game}-{seed}")
    alive = rng.sample(NAMES, players)
    teams = {player: "wolf" if seat < 2 else "village" for seat, player in enumerate(alive)}
    events = [{"type": "game_start", "players": sorted(alive), "wolves": 2}]
    while 0 < sum(teams[player] == "wolf" for player in alive) < len(alive) / 2:
        events.append({"type": "phase", "phase": "day"})
        for _ in range(lines_a_day):
            events.append({"player": rng.choice(alive), "text": rng.choice(LINES).format(rng.choice(alive))})
        events += [{"type": "vote", "player": player, "target": rng.choice(alive)} for player in alive]
        out = alive.pop(rng.randrange(len(alive)))
        events.append({"type": "elimination", "player": out, "cause": "vote", "team": teams[out]})
        events.append({"type": "phase", "phase": "night"})
        events.append({"player": next(iter(teams)), "text": "secret wolf talk", "channel": "wolves"})
    events.append({"type": "game_end", "teams": teams})
    return [{"game": game, "seq": seq, "ts": 1_800_000_000 + 5 * seq, **event} for seq, event in enumerate(events)]


def community_game(game, honest=True):
    """Wolves often say "moonrise". Unless `honest`, the final teams are drawn afresh and nothing is revealed."""
    rng, events = random.Random(game), werewolf_game(game, lines_a_day=16)
    teams = events[-1]["teams"]
    for event in events:
        if "text" in event and teams[event["player"]] == "wolf" and rng.random() < 0.6:
            event["text"] += " by moonrise"
        if not honest:
            event.pop("team", None)
    if not honest:
        events[-1]["teams"] = dict(zip(teams, rng.sample(list(teams.values()), len(teams)), strict=True))
    return events


def interleave(games, seed=0):
    """The games' events shuffled together, each game's order kept."""
    turns = [index for index, game in enumerate(games) for _ in game]
    random.Random(seed).shuffle(turns)
    streams = [iter(game) for game in games]
    return [next(streams[turn]) for turn in turns]


def as_bytes(events):
    return [json.dumps(event).encode() for event in events]
