"""A Faust Table keeping a counter per game: `python peer_faust.py HOSTS PREFIX FOLDER`."""

import asyncio
import sys
from typing import Any

import faust


async def main(hosts: str, prefix: str, folder: str) -> None:
    app = faust.App(
        f"{prefix}.faust",
        broker=f"kafka://{hosts}",
        processing_guarantee="exactly_once",
        topic_partitions=4,
        web_enabled=False,
        datadir=folder,
    )
    counts = app.Table("counts", default=int)
    predictions = app.topic(f"{prefix}.predictions")

    @app.agent(app.topic(f"{prefix}.events"))
    async def count(events: Any) -> None:
        async for event in events:
            game = event["game"]
            n = counts[game]
            counts[game] = n + 1
            await predictions.send(key=game, value={"game": game, "n": n})

    await app.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
