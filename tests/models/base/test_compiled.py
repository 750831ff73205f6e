import os
import subprocess
import sys


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (blocked := tmp_path / "a file, so that even root can make no folder in it").touch()
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    code = """from tellstream.models.base.compiled import CACHE
from tellstream.models.base.reading_kernel import rounded
print(CACHE, rounded(0.1234567))"""
    homes = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    done = subprocess.run([sys.executable, "-c", code], env=env | homes, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["None", "0.123457"]
