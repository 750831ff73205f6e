"""The deploy files, and the real tools that judge them."""

import os
import shutil
import subprocess
from contextlib import suppress

import pytest
import yaml

from support.corpora import ROOT
from support.kafka_rig import until

DEPLOY = ROOT / "deploy"
TOKENS = {"TELLSTREAM_PUBLISH_TOKEN": "publish-" * 3, "TELLSTREAM_MODERATE_TOKEN": "moderate-" * 3}


def read(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def tool(name):
    if path := shutil.which(name):
        return path
    give_up = pytest.fail if os.environ.get("TELLSTREAM_REQUIRE_SERVICES") else pytest.skip
    return give_up(f"needs {name} on PATH; docs/deploy.md says where to get it")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def eventually(check, *processes):
    """Calls `check` until it gives a true value. Gives up at once if one of the processes ends."""

    def passes():
        assert all(process.child.poll() is None for process in processes), "a process ended"
        with suppress(AssertionError, OSError):
            return check()
        return None

    until(passes, check, pause=0.5)
