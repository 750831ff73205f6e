"""The dashboard in headless Chromium, without a GPU. The games are simulated."""

import sys
import tempfile
import time
from statistics import median, quantiles

from tests.support.browser import find_chromium, launch, visit
from tests.support.server import Server
from tests.support.simulated import werewolf_game

from .serve import GAMES, games

# Moves the slider once a frame, and gives the time between frames.
_DRAG = """async (steps) => {
  const slider = document.querySelector("[type=range]");
  const times = [];
  for (let step = 0; step <= steps; step++) {
    slider.value = slider.max - 10 * step;
    slider.dispatchEvent(new Event("input"));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def measure(quick: bool) -> list[tuple[str, str, str]]:
    if not find_chromium():
        return [("The dashboard", "not measured: no Chromium on PATH", "")]
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, launch() as browser:
        server.post([event for game in games("live", 60 * GAMES)[1:] for event in game])
        server.post(werewolf_game("long", lines_a_day=5000, players=12)[:5000])
        with visit(browser, "about:blank") as page:

            def opening(place: str, landmark: str) -> str:
                times = []
                for _ in range(1 if quick else 5):
                    page.goto("about:blank")
                    start = time.perf_counter()
                    page.goto(f"{server.url}/#/{place}")
                    page.wait_for_function("(landmark) => document.querySelector(landmark)", arg=landmark)
                    times.append(time.perf_counter() - start)
                return f"{median(times) * 1000:.0f} ms"

            listing = opening("", f".games li:nth-child({GAMES})")
            long_game = opening("games/long", ".line[data-n='4999']")
            frames = page.evaluate(_DRAG, 60 if quick else 300)
    return [
        (f"Dashboard: opening the list of {GAMES} games", listing, ""),
        ("Dashboard: opening a 5,000-line game", long_game, ""),
        (
            "Dashboard: a frame while its slider is dragged",
            f"{median(frames):.0f} ms (p95 {quantiles(frames, n=20)[18]:.0f} ms)",
            "17 ms is the display's rate",
        ),
    ]


if __name__ == "__main__":
    for row in measure("--quick" in sys.argv):
        print(*row, sep=" | ")
