"""What each benchmark needs beyond the default installation. It is all checked before the first one starts."""

import os
import shutil
import sys
from collections.abc import Iterable
from importlib.util import find_spec

from tests.support.browser import find_chromium
from tests.support.corpora import MISSING, SHARED

_NEEDS = {
    "replay": ("corpora",),
    "features": ("linux", "broker"),
    "readers": ("linux",),
    "worker": ("linux", "broker", "faust", "uv"),
    "serve_dashboard": ("chromium",),
    "faults_kafka": ("java",),
    "accuracy": ("corpora", "broker"),
    "learning": ("corpora",),
    "harm": ("corpora", "teacher"),
}


def _lacking() -> dict[str, str]:
    java = bool(shutil.which("java") and shutil.which("mvn"))
    checks = {
        "corpora": (SHARED.is_dir(), MISSING),
        "linux": (sys.platform == "linux", "it reads /proc, so it runs only on Linux"),
        "java": (java, "it starts Kafka, so install Java and Maven"),
        "broker": (
            java or os.environ.get("TELLSTREAM_TEST_KAFKA"),
            "install Java and Maven, or set TELLSTREAM_TEST_KAFKA to a broker's address",
        ),
        "faust": (find_spec("faust"), "Faust is not installed; start the command with `uv run --extra faust`"),
        "teacher": (find_spec("transformers"), "PyTorch is not installed; start with `uv run --extra teacher`"),
        "uv": (shutil.which("uv"), "it installs Quix Streams with uv, which is not on PATH"),
        "chromium": (find_chromium(), "Chromium is not on PATH"),
    }
    return {need: remedy for need, (present, remedy) in checks.items() if not present}


def require(names: Iterable[str]) -> None:
    """Exits, naming all that is missing, unless these benchmarks can run."""
    lacking = _lacking()
    if problems := [f"{name}: {lacking[need]}" for name in names for need in _NEEDS.get(name, ()) if need in lacking]:
        sys.exit("\n".join(["Nothing was run. Mend these, or name other benchmarks:", *problems]))
