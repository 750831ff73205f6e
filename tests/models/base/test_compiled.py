import os
import subprocess
import sys

from tellstream.app.demo import GAMES


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (blocked := tmp_path / "a file, so that even root can make no folder in it").touch()
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    code = """from tellstream.models.base.compiled import CACHE
from tellstream.models.base.reading_kernel import rounded
print(CACHE, rounded(0.1234567))"""
    homes = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    done = subprocess.run([sys.executable, "-c", code], env=env | homes, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["None", "0.123457"]


def test_the_first_command_compiles_all_that_games_need_and_says_so_once(tmp_path):
    def replay(*files):
        command = [sys.executable, "-m", "tellstream.app", "replay", *files]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        notices = subprocess.run(command, env=settings, capture_output=True, text=True, check=True).stderr
        return notices.count("Compiling the analyzer"), sorted((tmp_path / "cache").rglob("*.nbc"))

    (tmp_path / "one.jsonl").write_text('{"game": "g", "type": "game_end"}')
    notices, programs = replay(tmp_path / "one.jsonl")
    assert notices == 1 and programs
    assert replay(*GAMES.iterdir()) == (0, programs)
