"""Runs `evaluate` on simulated games."""

import json

from .archives import run
from .simulated import as_bytes


def archive(path, games):
    path.write_bytes(b"\n".join(as_bytes(event for game in games for event in game)))
    return path


def tables_of(*arguments):
    result = run("evaluate", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    tables = json.loads(result.stdout)["tables"]
    return {
        table["title"]: [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]] for table in tables
    }
