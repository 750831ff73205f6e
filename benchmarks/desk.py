"""The moderators' routes over a large store. Its games are simulated, and go in through the server's own recorder."""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import median

import msgspec

from tellstream.app.server.store import journal, moderators, search
from tellstream.app.server.store.store import Store
from tellstream.schemas.moderation import HARM_KINDS, JournalEntry, Moderator
from tests.support.server import MODERATE_TOKEN, TOKENS, Server

LINES_A_GAME = 10
PLAYERS = 8
_DAY = 86400
_LIMITED_TOKEN = "limited-0123456789abcdef"
_WORDS = [f"word{rank}" for rank in range(50_000)]
_COMMUNITIES = [f"community{rank}" for rank in range(30)]


def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def _predictions(games: int) -> Iterator[list[tuple[bytes, float]]]:
    """Each game's. Every line is flagged, and `user0` is in one game in twenty. The newest 1% are still live."""
    rng, word_weights, community_weights = random.Random(0), _zipf(len(_WORDS)), _zipf(len(_COMMUNITIES))
    first_at = time.time() - 7 * _DAY
    for number in range(games):
        (community,) = rng.choices(_COMMUNITIES, cum_weights=community_weights)
        players = [f"user{account}" for account in rng.sample(range(1, games // 5), PLAYERS)]
        if number % 20 == 0:
            community, players[0] = _COMMUNITIES[0], "user0"
        names = {player: f"Zoë {player[4:]}" for player in players}
        rows: list[dict] = [{"type": "game_start", "players": players, "names": names, "community": community}]
        for kind in rng.choices(HARM_KINDS, (1, 2, 2, 5, 1, 70, 4, 15), k=LINES_A_GAME):
            text = " ".join(rng.choices(_WORDS, cum_weights=word_weights, k=8))
            rows.append({"type": "message", "player": rng.choice(players), "text": text, "flags": [kind]})
        rows += [{"type": "game_end"}] * (number < 0.99 * games)
        at = first_at + 7 * _DAY * number / games
        yield [
            (msgspec.json.encode({"game": f"g{number}", "n": n, "model": "m", **row}), at) for n, row in enumerate(rows)
        ]


def fill(data: Path, games: int) -> None:
    store = Store(data / "history.db", 30 * _DAY, 14 * _DAY)
    store.database.writer.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
    with store.database.blocking_transaction() as db:
        for predictions in _predictions(games):
            store.record(db, predictions)
        while search.index_more(db):
            pass
        limited = Moderator(
            "limited", moderators.token_hash(_LIMITED_TOKEN), False, tuple(_COMMUNITIES[::10]), ("user0",)
        )
        journal.apply(db, JournalEntry.of(limited))
    store.close()


def _cpu(server: Server) -> float:
    metrics = server.get("/metrics", token=MODERATE_TOKEN).body.decode()
    return float(metrics.partition("\nprocess_cpu_seconds_total ")[2].split()[0])


def _slowest(server: Server, *paths: str) -> str:
    """The slowest path's median, for an admin or for a moderator who is limited to three communities and plays."""

    def once(path: str, token: str) -> float:
        start = time.perf_counter()
        assert server.get(path, token=token).status == 200, path
        return time.perf_counter() - start

    tokens = (MODERATE_TOKEN, _LIMITED_TOKEN)
    seconds, path = max((median(once(path, token) for _ in range(7)), path) for path in paths for token in tokens)
    before = _cpu(server)
    for token in tokens * 5:
        once(path, token)
    return f"{seconds * 1000:.0f} ms, and {(_cpu(server) - before) * 100:.0f} CPU-ms (`{path}`)"


def time_routes(server: Server, size: str) -> list[tuple[str, str, str]]:
    second = server.get("/alerts?kind=insult", token=MODERATE_TOKEN).json["next"]
    filters = ("kind=spam", "state=all", f"after={second}", "community=community20", "account=user0", "game=g20")
    groups = {
        "the queue": ["/alerts", *(f"/alerts?{it}" for it in filters)],
        "an account": ["/accounts/user0?community=community0", "/accounts"],
        "a search": [f"/search?q={it}" for it in ("word0", "word1+word2", "word40000", "word499*", "zoe", "zoe+123")],
        "a prefix that most lines have": ["/search?q=word*", "/search?q=word1*", "/search?q=word*&game=g20"],
        "the games": ["/games?limit=100", "/games?limit=100&q=zoe+123", "/status"],
    }
    return [
        (f"`serve`, {size}: {name}, at its slowest", _slowest(server, *paths), "") for name, paths in groups.items()
    ]


def measure(quick: bool) -> list[tuple[str, str, str]]:
    games = 10_000 if quick else 100_000
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder) / "data", games)
        with Server(folder, "--no-learn", env=TOKENS) as server:
            return time_routes(server, f"{games:,} games and {games * LINES_A_GAME:,} alerts")


if __name__ == "__main__":
    for row in measure("--quick" in sys.argv):
        print(*row, sep=" | ")
