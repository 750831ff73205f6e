"""Simulated games that each lean on one feature. A scale multiplies what that feature's cost rests on."""

import random
from collections.abc import Callable, Iterator
from itertools import chain, count, islice

Events = Iterator[dict]
Workload = Callable[[random.Random, int], Events]

_TALK = "i think we should hear more from the quiet ones before anyone votes since last night told us little".split()
_ABUSE = ("you are an idiot", "u r a m0r0n", "s t u p i d loser", "i will find you and hurt you", "shut up you fool")
_FOREIGN = ("我觉得他是狼人我们应该投票给他", "я думаю что он волк давайте голосовать", "él es el lobo, ¿verdad? 😀")
_ROLES = ("seer", "doctor", "villager", "hunter", "witch", "mason")


def _players(many: int) -> list[str]:
    return [f"{'bcdfghjklm'[seat % 10]}ora{'nprstvz'[seat // 10 % 7]}i{'kl'[seat // 70]}" for seat in range(many)]


def _start(players: list[str], **fields: object) -> Events:
    yield {"type": "game_start", "players": players, "wolves": len(players) // 4, **fields}


def _lines(
    rng: random.Random, players: list[str], text: Callable[[], str], many: int = 200, **fields: object
) -> Events:
    return ({"player": rng.choice(players), "text": text(), **fields} for _ in range(many))


def _talk(rng: random.Random, words: int = 8) -> Callable[[], str]:
    return lambda: " ".join(rng.choices(_TALK, k=words))


def table(rng: random.Random, scale: int) -> Events:
    players = _players(8 * scale)
    return chain(_start(players), _lines(rng, players, lambda: f"{_talk(rng)()} {rng.choice(players)}"))


def claims(rng: random.Random, scale: int) -> Events:
    players = _players(8 * scale)

    def claim() -> str:
        result = f" and {rng.choice(players)} is {rng.choice(['a wolf', 'good'])}"
        return f"i'm the {(role := rng.choice(_ROLES))}{result * (role == 'seer')}"

    return chain(_start(players), _lines(rng, players, claim))


def setups(rng: random.Random, scale: int) -> Events:
    setup = {f"role {rng.randrange(10**6)}": {"team": "village", "max": 1} for _ in range(8 * scale)}
    return chain(_start(_players(8), setup=setup | {"werewolf": 2}), _lines(rng, _players(8), _talk(rng), 50))


def trials(rng: random.Random, scale: int) -> Events:
    yield from _start(players := _players(12))
    for accused in players[:6]:
        yield {"type": "phase", "phase": "day"}
        for juror in players[6:] * scale:
            yield {"type": "vote", "player": juror, "target": rng.choice(players)}
            yield {"type": "action", "player": juror, "action": rng.choice(["GUILTY", "INNOCENT"]), "target": accused}
        yield {"type": "elimination", "player": accused, "cause": "vote", "role": rng.choice(_ROLES)}


def abuse(rng: random.Random, scale: int) -> Events:
    return chain(_start(_players(8)), _lines(rng, _players(8), lambda: ". ".join(rng.choices(_ABUSE, k=scale))))


def other_scripts(rng: random.Random, scale: int) -> Events:
    return chain(_start(_players(8)), _lines(rng, _players(8), lambda: " ".join(rng.choices(_FOREIGN, k=scale))))


def long_numbers(rng: random.Random, scale: int) -> Events:
    def line() -> str:
        return " ".join(
            f"{rng.choice(['call me on', 'score was'])} {rng.randrange(10**9, 10**10)}" for _ in range(scale)
        )

    return chain(_start(_players(8)), _lines(rng, _players(8), line))


def moderated(rng: random.Random, scale: int) -> Events:
    return chain(_start(_players(8), moderated=["den"]), _lines(rng, _players(8), _talk(rng, 8 * scale), channel="den"))


def spectators(rng: random.Random, scale: int) -> Events:
    return chain(_start(_players(8)), _lines(rng, [f"guest{number}" for number in range(10 * scale)], _talk(rng)))


def edits(rng: random.Random, scale: int) -> Events:
    yield from _start(_players(8))
    for number, line in enumerate(_lines(rng, _players(8), _talk(rng), 100 * scale)):
        yield line
        yield line | {"type": rng.choice(["edit", "delete"]), "of_seq": 1 + 2 * rng.randint(0, number)}


def renames(rng: random.Random, scale: int) -> Events:
    yield from _start(players := _players(8 * scale))
    for line in _lines(rng, players, _talk(rng), 100):
        yield line
        yield {"type": "alias", "player": line["player"], "name": f"Night Owl {rng.randrange(1000)}"}


def orders(rng: random.Random, scale: int) -> Events:
    menu = [f"{dish}{'abcdefghij'[number]}o" for number in range(scale) for dish in ("soup", "salmon", "pie")]
    yield {"type": "game_start", "kind": "restaurant", "players": ["waitress", "guest"], "menu": menu}
    for dish in rng.choices(menu, k=30):
        yield {"player": "guest", "text": f"may i have the {dish} please"}
        yield {"player": "waitress", "text": _talk(rng)()}
        yield {"type": "action", "player": "waitress", "action": "PUTDOWN", "object": dish}
        yield {"type": "action", "player": "guest", "action": "EAT", "object": dish}


WORKLOADS: dict[str, tuple[Workload, str]] = {
    "talk that names players": (table, "players"),
    "a claim in every line": (claims, "players"),
    "a new setup in every game": (setups, "roles"),
    "votes, verdicts and shown roles": (trials, "votes"),
    "abuse, some of it disguised": (abuse, "words"),
    "other scripts": (other_scripts, "words"),
    "a long number in every line": (long_numbers, "words"),
    "a moderated channel": (moderated, "words"),
    "spectators": (spectators, "spectators"),
    "edits and deletions": (edits, "lines"),
    "a rename after every line": (renames, "players"),
    "orders in a restaurant": (orders, "dishes"),
}
"""Each with what its scale multiplies."""


def events_of(workload: Workload, scale: int, many: int, prefix: str) -> list[dict]:
    """That many, in as many games as it takes."""
    rng = random.Random(prefix)
    games = (
        {"game": f"{prefix}-{number}", "seq": seq, "ts": 1_800_000_000 + 5 * seq, **event}
        for number in count()
        for seq, event in enumerate(workload(rng, scale))
    )
    return list(islice(games, many))
