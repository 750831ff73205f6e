"""A bare server that only stores each request's body durably in SQLite: `python -m benchmarks.peer_aiohttp FOLDER`."""

import socket
import sqlite3
import sys
import time
from pathlib import Path

from aiohttp import web


def main(folder: Path) -> None:
    db = sqlite3.connect(folder / "peer.db", isolation_level=None)
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (body BLOB)")

    async def store(request: web.Request) -> web.Response:
        db.execute("INSERT INTO events VALUES (?)", (await request.read(),))
        return web.json_response({"accepted": 1})

    async def cpu_seconds(request: web.Request) -> web.Response:
        return web.Response(text=str(time.process_time()))

    app = web.Application()
    app.add_routes([web.post("/events", store), web.get("/cpu", cpu_seconds)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, access_log=None, print=None)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
