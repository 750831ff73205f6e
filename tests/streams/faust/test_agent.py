"""The agent inside a user's own Faust app, run by Faust's own command."""

import sys

import pytest
from support.kafka import needs_faust
from support.kafka_rig import Process, replayed
from support.simulated import werewolf_game

APP = """
import os
import faust
from tellstream.streams.faust import add_agent
from tellstream.streams.kafka.settings import KafkaSettings
from tellstream.streams.kafka.status import Status

settings, status = KafkaSettings(os.environ["HOSTS"], os.environ["PREFIX"]), Status()
app = faust.App(settings.prefix, broker=f"kafka://{settings.hosts}", web_enabled=False)
add_agent(app, settings, status=status)

@app.agent(app.topic(settings.predictions, value_serializer="json"))
async def watch(predictions):
    async for prediction in predictions:
        if prediction["type"] == "game_end":
            reread = status.metrics.registry.get_sample_value("tellstream_reread_total")
            os.write(1, f"{prediction['game']} ended; reread {reread:g}\\n".encode())

app.main()
"""


@pytest.mark.kafka
@needs_faust
def test_the_agent_runs_beside_the_apps_own(stream, tmp_path):
    (tmp_path / "mine.py").write_text(APP)
    env = {"HOSTS": stream.settings.hosts, "PREFIX": stream.settings.prefix}
    with Process(sys.executable, tmp_path / "mine.py", "--datadir", tmp_path / "data", "worker", env=env) as app:
        stream.send(first := werewolf_game("first"))
        before = app.says(r"first ended; reread (\d+)")[1]
        stream.send(second := werewolf_game("second"))
        # Once Faust has started, its stream is where the events come from.
        assert app.says(r"second ended; reread (\d+)")[1] == before
        assert stream.predictions(len(first + second)) == replayed(first + second)
        assert app.stop() == 0
        assert "Traceback" not in app.output
