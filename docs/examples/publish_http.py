"""Publishes a file of JSON Lines over HTTP, an event at a time, as a game server would. It needs only Python.

Usage: python publish_http.py http://127.0.0.1:8000 game.jsonl
"""

import json
import os
import sys
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen


def publish(server: str, event: dict) -> dict:
    """The event's fate. Its `seq` makes a retry harmless."""
    headers = {"Authorization": f"Bearer {os.environ.get('TELLSTREAM_PUBLISH_TOKEN', '')}"}
    request = Request(f"{server}/events", json.dumps(event).encode(), headers)
    for pause in (0.5, 1, 2, 4, 8, 16):
        try:
            with urlopen(request, timeout=60) as reply:
                return json.load(reply)["results"][0]
        except HTTPError as reply:
            if reply.code == 422:
                return json.load(reply)["results"][0]
            if reply.code != 429 and reply.code < 500:
                raise
        except OSError:
            pass
        time.sleep(pause)
    raise TimeoutError(f"{server} did not take the event")


if __name__ == "__main__":
    for line in Path(sys.argv[2]).read_bytes().splitlines():
        print(json.dumps(publish(sys.argv[1], json.loads(line))))
