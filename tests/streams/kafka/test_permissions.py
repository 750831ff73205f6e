"""The ACLs in docs/kafka.md, on a broker that enforces them."""

import asyncio
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from aiokafka.protocol.admin import CreateAclsRequest
from support.kafka_rig import SMALL_JVM, Broker, Stream, replayed, tellstream, until
from support.server import Server
from support.simulated import werewolf_game

from tellstream.models import Expiry, Model
from tellstream.streams.kafka.settings import Forbidden
from tellstream.streams.kafka.status import Status
from tellstream.streams.kafka.worker import work

pytestmark = pytest.mark.kafka

OPERATIONS = {"Read": 3, "Write": 4, "Create": 5, "Describe": 8, "DescribeConfigs": 10}
RESOURCES = {"topic": 2, "group": 3, "transactional id": 5}
USERS = ("worker", "learner", "serve", "replay")
_LITERAL, _PREFIXED, _ALLOW = 3, 4, 3
_ROWS = re.findall(
    rf"^\| `?(\w+)`? \| ({'|'.join(OPERATIONS)}) \| ([a-z ]+) \| (.*) \|$",
    (Path(__file__).parents[3] / "docs" / "kafka.md").read_text(),
    re.MULTILINE,
)
DOCUMENTED = [(*row[:3], name) for row in _ROWS for name in re.findall(r"`P(\..+?)`", row[3])]


@pytest.fixture(scope="module")
def broker(kafka):
    """Its plain listener is the administrator's. Each command has a user of its name on `secured`."""
    with Broker() as broker:
        broker.secured = f"127.0.0.1:{broker.port + 2}"
        listeners = f"PLAINTEXT://{broker.address},SASL_PLAINTEXT://{broker.secured}"
        passwords = " ".join(f'user_{user}="secret"' for user in USERS)
        broker.settings += [
            f"listeners={listeners},CONTROLLER://127.0.0.1:{broker.port + 1}",
            f"advertised.listeners={listeners}",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.sasl_plaintext.plain.sasl.jaas.config="
            f"org.apache.kafka.common.security.plain.PlainLoginModule required {passwords};",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
        ]
        yield broker.start(SMALL_JVM)


@pytest.fixture
def stream(broker):
    with Stream(broker.address) as stream:
        # This also waits for the broker.
        stream.send([])
        yield stream


def grant(stream, acls):
    async def create(admin):
        for user, operation, resource, name in acls:
            pattern = (stream.settings.prefix + name.rstrip("*"), _PREFIXED if name.endswith("*") else _LITERAL)
            whom = "User:*" if user == "any" else f"User:{user}"
            request = CreateAclsRequest(RESOURCES[resource], *pattern, whom, "*", OPERATIONS[operation], _ALLOW)
            assert (await admin._send_request(request)).creation_responses[0][0] == 0

    stream.admin(create)


def test_the_documented_permissions_are_enough(broker, stream, tmp_path):
    def as_user(user):
        sasl = ("--sasl-username", user, "--sasl-password", "secret")
        return "--kafka", broker.secured, "--prefix", stream.settings.prefix, *sasl

    grant(stream, DOCUMENTED)
    services = [stream.start(name, *as_user(name)) for name in ("worker", "learner")]
    replayed_game, posted, forwarded = (werewolf_game(name) for name in ("replayed", "posted", "forwarded"))
    (file := tmp_path / "game.jsonl").write_text("\n".join(map(json.dumps, replayed_game)))
    with tellstream("replay", file, *as_user("replay")) as replay:
        assert replay.child.wait() == 0
    stream.send([*forwarded, {"game": "bad"}], partition=1)
    with Server(tmp_path, *as_user("serve")) as server:
        until(lambda: server.post(posted).status != 503, "the server", pause=0.5)
        until(lambda: server.count("posted") == len(posted), "the history", pause=0.5)
        until(lambda: server.get("/rejections").json["rejections"], "the rejection", pause=0.5)
        until(lambda: any(it["lessons"] == 3 for it in server.get("/models").json["standings"]), "lessons", pause=0.5)
    events = replayed_game + posted + forwarded
    assert stream.predictions(len(events)) == replayed(events)
    assert services[0].metric("tellstream_forwarded_total") == len(forwarded)
    assert [service.stop() for service in services] == [0, 0]


@pytest.mark.parametrize(
    "missing", [acl for acl in DOCUMENTED if acl[0] == "worker" or acl[1] == "Create"], ids=" ".join
)
async def test_a_missing_permission_is_named(broker, stream, missing):
    _, operation, resource, name = missing
    await asyncio.to_thread(
        grant, stream, [acl for acl in DOCUMENTED if acl != missing and acl[0] in ("worker", "any")]
    )
    await asyncio.to_thread(stream.send, [{"game": "bad"}, *werewolf_game("forwarded")[:2]], partition=1)
    settings = replace(stream.settings, hosts=broker.secured, sasl_username="worker", sasl_password="secret")
    # A user with no permission at all on a topic cannot even see it.
    named = f"lacks the ({operation}|Describe) permission on the {resource} {settings.prefix}{name.rstrip('*')}"
    with pytest.raises(Forbidden, match=named):
        await work(settings, Model.shipped(), Expiry(), Status())
