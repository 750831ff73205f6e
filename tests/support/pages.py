"""Events for the pages' tests, and ways to hold up the server's replies."""

from contextlib import contextmanager

from support.server import eventually

THREAT = "i know where you live, i will come to your house and kill you in real life"


def say(game, text, player="ana", **more):
    return {"game": game, "player": player, "text": text, **more}


def event(game, kind, /, **fields):
    return {"game": game, "type": kind, **fields}


def numbered(game, start, stop):
    return [say(game, f"line {number}", f"p{number % 9}") for number in range(start, stop)]


def shown_scores(page):
    rows = page.locator(".player:not(.out)").all()
    return [(row.locator("b").inner_text(), row.locator(".share").inner_text()) for row in rows]


def settle(page):
    """Waits until what was done has been drawn."""
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")


def until(page, check):
    """Like `eventually`, and lets the page's routes be served meanwhile."""
    return eventually(lambda: page.wait_for_timeout(1) or check())


@contextmanager
def held(page, url):
    """Requests for `url` wait, in the list given, until the block ends."""
    waiting, holding = [], True
    page.route(url, lambda route: waiting.append(route) if holding else route.fallback())
    yield waiting
    holding = False
    for route in waiting:
        route.fallback()
