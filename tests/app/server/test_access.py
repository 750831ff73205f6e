"""Who may reach the server, and what it refuses to start with."""

import socket
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from support.server import MODERATE_TOKEN, PUBLISH_TOKEN, TOKENS, Server

from tellstream.app.cli import main

EVENT = {"game": "g", "player": "ana", "text": "hi"}
LABEL = {"game": "g", "type": "label", "of": 0, "act": "other"}
MODERATION = [
    ("GET", "/games"),
    ("GET", "/games/g"),
    ("DELETE", "/games/g"),
    ("POST", "/games/g/dismissal"),
    ("GET", "/games/g/explanation?player=ana"),
    ("GET", "/stream"),
    ("GET", "/models"),
    ("GET", "/rejections"),
]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("local"), "--no-learn") as server:
        yield server


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), "--no-learn", env=TOKENS) as server:
        assert server.post(EVENT, token=PUBLISH_TOKEN).status == 200
        yield server


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]:80", 200), ("other.example", 403), ("127.0.0.1.example", 403), ("", 403)],
)
def test_without_tokens_the_host_must_be_loopback(local, host, status):
    assert local.get("/games", Host=host).status == status


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1"])
def test_another_sites_page_cannot_publish_or_read(local, origin):
    assert local.post({**EVENT, "game": "forged"}, Origin=origin).status == 403
    assert local.get("/games", Origin=origin).status == 403
    assert local.game("forged") is None
    assert local.post(EVENT, Origin=local.url).status == 200


def test_the_page_may_load_only_its_own_files(local):
    assert "default-src 'none'" in local.get("/").headers["Content-Security-Policy"]
    assert local.get("/static/../server.py").status in (403, 404)


def test_the_data_folder_is_its_owners_alone(local):
    assert local.data.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("method", "path"), MODERATION)
def test_moderating_needs_the_moderate_token(guarded, method, path):
    assert guarded.request(method, path).status == 401
    assert guarded.request(method, path, token="wrong-\xe9").status == 401
    assert guarded.request(method, path, token=PUBLISH_TOKEN).status == 403


def test_each_token_sends_only_its_own_events(guarded):
    assert guarded.post(EVENT).status == 401
    assert guarded.post(EVENT, token=MODERATE_TOKEN).status == 403
    assert guarded.post(LABEL, token=PUBLISH_TOKEN).status == 403
    assert guarded.get("/games/g", token=MODERATE_TOKEN).json["n"] == 0
    assert guarded.post(LABEL, token=MODERATE_TOKEN).json["accepted"] == 1


def test_with_tokens_any_host_will_do_and_only_health_is_open(guarded):
    assert guarded.get("/games", token=MODERATE_TOKEN, Host="mods.example").status == 200
    assert guarded.get("/healthz").status == 200
    assert guarded.get("/metrics").status == 401
    assert guarded.get("/metrics", token=PUBLISH_TOKEN).status == 200


def refusal(*options):
    result = CliRunner(env=dict.fromkeys([*TOKENS, "TELLSTREAM_KAFKA"])).invoke(main, ["serve", *map(str, options)])
    assert result.exit_code == 2, result.output
    return result.output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "needs two tokens"),
        (["--retention", "0"], "more than 0"),
        (["--host", ""], "needs two tokens"),
        (["--publish-token", PUBLISH_TOKEN], "needs the other"),
        (["--publish-token", PUBLISH_TOKEN, "--moderate-token", PUBLISH_TOKEN], "must differ"),
        (["--publish-token", "short", "--moderate-token", MODERATE_TOKEN], "at least 16"),
    ],
)
def test_unsafe_settings_do_not_start(local, options, message):
    # The folder is in use, so not even a broken check could open a port.
    assert message in refusal("--data", local.data, *options)


def test_a_second_server_cannot_share_the_data(local):
    assert "another server is using" in refusal("--data", local.data)


def test_a_database_of_another_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "history.db")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "format 99" in refusal("--data", tmp_path)


def test_state_that_cannot_be_read_stops_the_start(local, tmp_path):
    local.post(EVENT)
    # Counting the games stores their state.
    assert local.metric("tellstream_open_games")
    with (
        closing(sqlite3.connect(local.data / "history.db")) as source,
        closing(sqlite3.connect(tmp_path / "history.db")) as copy,
    ):
        source.backup(copy)
        copy.executescript("UPDATE state SET data = x'00'")
    assert "no readable snapshot" in refusal("--data", tmp_path)


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "history.db").write_text("not a database\n" * 20)
    assert "history.db cannot be used" in refusal("--data", tmp_path)


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server = Server(tmp_path)
        server.port = taken.getsockname()[1]
        with pytest.raises(AssertionError, match=f"cannot listen on 127.0.0.1 port {server.port}"):
            server.start()
    assert server.process.returncode == 2
