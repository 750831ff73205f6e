"""Quix Streams keeping a counter per game, exactly once: `python peer_quix.py HOSTS PREFIX FOLDER`."""

import sys
from typing import Any

from quixstreams import Application


def count(event: dict[str, Any], state: Any) -> dict[str, Any]:
    n = state.get("n", 0)
    state.set("n", n + 1)
    return {"game": event["game"], "n": n}


if __name__ == "__main__":
    hosts, prefix, folder = sys.argv[1:]
    app = Application(
        hosts,
        consumer_group=f"{prefix}.quix",
        auto_offset_reset="earliest",
        processing_guarantee="exactly-once",
        state_dir=folder,
    )
    app.dataframe(app.topic(f"{prefix}.events")).apply(count, stateful=True).to_topic(
        app.topic(f"{prefix}.predictions")
    )
    app.run()
