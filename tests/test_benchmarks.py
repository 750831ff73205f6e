import os
import subprocess
import sys

import pytest
from support.corpora import ROOT
from support.simulated import as_bytes

from tellstream.models import Analyzer


@pytest.mark.parametrize("command", [["benchmarks", "scaling", "worker"], ["benchmarks.worker"]], ids=" ".join)
def test_a_benchmark_names_what_is_missing_before_any_is_run(command, tmp_path):
    bare = {name: value for name, value in os.environ.items() if name != "TELLSTREAM_TEST_KAFKA"}
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=ROOT, env=bare | {"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "worker: install Java and Maven" in done.stderr and "uv, which is not on PATH" in done.stderr


def test_every_workload_is_accepted_at_both_scales(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.workloads import WORKLOADS, events_of

    for name, (workload, _) in WORKLOADS.items():
        for scale in (1, 10):
            raws = as_bytes(events_of(workload, scale, 250, name))
            assert Analyzer().process_all(raws) == [*map(Analyzer().process, raws)]
            assert {*map(type, Analyzer().process_all(raws))} == {bytes}, name
