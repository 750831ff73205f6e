"""Real processes around a real broker, driven as a game server and an operator would. Benchmarks use these too."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic, RecordsToDelete
from aiokafka.record.util import calc_crc32c
from prometheus_client.parser import text_string_to_metric_families

from tellstream.models import Analyzer
from tellstream.streams.kafka.cluster import connect
from tellstream.streams.kafka.registry import open_registry
from tellstream.streams.kafka.settings import KafkaSettings

SCRIPT = Path(__file__).parents[2] / "deploy" / "kafka.sh"
PATIENCE = 240
SMALL_JVM = {"KAFKA_JIT_LEVEL": "1"}


def until(condition, what, patience=PATIENCE, pause=0.1):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def free_ports(count):
    """The first of `count` free ports in a row, below the range that outgoing connections take."""
    for first in range(20_000 + os.getpid() % 1000 * 10, 32_000, count):
        with ExitStack() as stack:
            try:
                for port in range(first, first + count):
                    stack.enter_context(socket.create_server(("127.0.0.1", port)))
            except OSError:
                continue
            return first
    raise OSError("no free ports")


class Process:
    """A child process with its output in a file. Leaving the `with` block kills it."""

    def __init__(self, *command, env=None):
        self._log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.child = subprocess.Popen(
            list(map(str, command)), stdout=self._log, stderr=subprocess.STDOUT, env=os.environ | (env or {})
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.kill()
        if failure:
            print(self)
        self._log.close()

    def __str__(self):
        return f"--- {self.child.args[1:]}\n{self.output[-2500:]}"

    @property
    def output(self):
        return Path(self._log.name).read_text(errors="replace")

    def says(self, pattern):
        def found():
            ended = self.child.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"it ended without saying {pattern!r}:\n{self.output}"
            return match

        return until(found, f"the words {pattern!r}")

    def kill(self):
        self.child.kill()
        self.child.wait()

    def stop(self):
        self.child.send_signal(signal.SIGTERM)
        return self.child.wait(PATIENCE)

    @contextmanager
    def frozen(self):
        self.child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.child.send_signal(signal.SIGCONT)

    def get(self, path):
        """The status and body of a worker's or learner's endpoint."""
        address = self.says(r"(http://\S+)/healthz")[1]
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address + path) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        samples = (s for family in text_string_to_metric_families(self.get("/metrics")[1]) for s in family.samples)
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def tellstream(*arguments, env=None):
    return Process(sys.executable, "-m", "tellstream.app", *arguments, env=env)


class Broker(ExitStack):
    """A broker of one's own, which can be killed. Port `port + 2` is free for another listener."""

    def __init__(self, *settings, port=None):
        super().__init__()
        self.port = port or free_ports(3)
        self.address = f"127.0.0.1:{self.port}"
        self.settings = list(settings)
        self.empty()

    def empty(self):
        """The next start has no data."""
        self._folder = self.enter_context(tempfile.TemporaryDirectory())

    def launch(self, env=None):
        self.process = self.enter_context(Process(SCRIPT, self.port, self._folder, *self.settings, env=env))

    def listening(self):
        assert self.process.child.poll() is None, self.process.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self, env=None):
        self.launch(env)
        until(self.listening, "the broker")
        return self


class Cluster(ExitStack):
    """Three nodes, any one of which can be lost. `brokers` has them by id."""

    def __init__(self, *settings):
        super().__init__()
        first = free_ports(6)
        ports = {node: first + 2 * node for node in range(3)}
        common = [
            "controller.quorum.voters=" + ",".join(f"{node}@127.0.0.1:{port + 1}" for node, port in ports.items()),
            *(f"{name}.replication.factor=3" for name in ("default", "offsets.topic", "transaction.state.log")),
            "min.insync.replicas=2",
            "transaction.state.log.min.isr=2",
            "transaction.state.log.num.partitions=3",
            *settings,
        ]
        self.brokers = {
            node: self.enter_context(Broker(f"node.id={node}", *common, port=port)) for node, port in ports.items()
        }
        self.address = ",".join(broker.address for broker in self.brokers.values())

    def start(self):
        for broker in self.brokers.values():
            broker.launch(SMALL_JVM)
        until(lambda: all(broker.listening() for broker in self.brokers.values()), "the brokers")
        return self


@contextmanager
def any_broker():
    """The address in TELLSTREAM_TEST_KAFKA, or else that of a new broker."""
    if address := os.environ.get("TELLSTREAM_TEST_KAFKA"):
        yield address
    else:
        with Broker() as broker:
            yield broker.start().address


class Stream(ExitStack):
    """One prefix's topics and processes. It reads and writes with plain clients, not with the product's."""

    def __init__(self, address):
        super().__init__()
        self.settings = KafkaSettings(address, f"test-{uuid.uuid4().hex[:10]}")
        self._processes = []

    @property
    def options(self):
        return "--kafka", self.settings.hosts, "--prefix", self.settings.prefix

    def start(self, command, *options, env=None):
        process = tellstream(command, *self.options, "--metrics-port", 0, *options, env=env)
        self._processes.append(self.enter_context(process))
        return self._processes[-1]

    def admin(self, action):
        async def run():
            client = AIOKafkaAdminClient(bootstrap_servers=self.settings.hosts)
            await client.start()
            try:
                return await action(client)
            finally:
                await client.close()

        return asyncio.run(run())

    def create(self, topic, partitions, configs=None):
        reply = self.admin(lambda admin: admin.create_topics([NewTopic(topic, partitions, -1, {}, configs)]))
        assert reply.topic_errors[0][1] == 0, reply

    def add_partitions(self, total):
        self.admin(lambda admin: admin.create_partitions({self.settings.events: NewPartitions(total)}))

    def delete_events(self, partition, up_to):
        """As retention would."""
        place = TopicPartition(self.settings.events, partition)
        self.admin(lambda admin: admin.delete_records({place: RecordsToDelete(up_to)}))

    def send(self, events, **placing):
        """Publishes dicts under their game's key."""
        self.send_raw(
            {"key": str(event["game"]).encode(), "value": json.dumps(event).encode(), **placing} for event in events
        )

    def send_raw(self, records):
        """Each record is the arguments of aiokafka's `send`."""

        async def run():
            await connect(self.settings)
            async with self.producer() as producer:
                await asyncio.gather(*[await producer.send(self.settings.events, **record) for record in records])

        asyncio.run(run())

    def producer(self, **options):
        return AIOKafkaProducer(bootstrap_servers=self.settings.hosts, enable_idempotence=True, **options)

    def read(self, topic, at_least=0, patience=PATIENCE):
        """All of a topic's committed records, once there are that many."""

        async def run():
            count = (await connect(self.settings, topic))[topic]
            places = [TopicPartition(topic, number) for number in range(count)]
            options = {"isolation_level": "read_committed", "auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
            records, deadline = [], time.monotonic() + patience
            async with AIOKafkaConsumer(bootstrap_servers=self.settings.hosts, **options) as consumer:
                consumer.assign(places)
                ends = await consumer.end_offsets(places)
                while len(records) < at_least or any([await consumer.position(p) < ends[p] for p in places]):
                    assert time.monotonic() < deadline, f"{topic} has {len(records)} records, not {at_least}"
                    self.check_for_crashes()
                    for batch in (await consumer.getmany(timeout_ms=100)).values():
                        records += batch
            return records

        return asyncio.run(run())

    def check_for_crashes(self):
        for process in self._processes:
            assert process.child.poll() != 1, process.output

    def check_for_tracebacks(self):
        for process in self._processes:
            assert "Traceback" not in process.output, process.output

    def show_output(self):
        for process in self._processes:
            print(process)

    def predictions(self, at_least=0):
        by_game = defaultdict(list)
        for record in self.read(self.settings.predictions, at_least):
            by_game[record.key.decode()].append(record.value)
        return dict(by_game)

    def rejected(self, at_least=0):
        return [json.loads(record.value) for record in self.read(self.settings.rejected, at_least)]

    def on_registry(self, action):
        async def run():
            async with open_registry(self.settings) as registry:
                result = action(registry)
                await registry.save()
                return result

        return asyncio.run(run())

    def serve_variant(self, note):
        """Activates a version that differs from the serving one only by a note."""

        def activate(registry):
            model = registry.get(registry.serving()).with_parts({"note.txt": note.encode()})
            registry.put(model)
            registry.activate(model.version, note)
            return model

        return self.on_registry(activate)


def with_checksum(batch):
    return batch[:17] + calc_crc32c(bytes(batch[21:])).to_bytes(4) + batch[21:]


async def send_with_broken_header(producer, topic, value, key, partition):
    """The header's name is not UTF-8, which aiokafka cannot be asked for."""
    batch = producer.create_batch()
    batch.append(timestamp=None, key=key, value=value, headers=[("broken name", b"1")])
    build = batch._build
    batch._build = lambda: with_checksum(build().replace(b"broken name", b"broken\xffname"))
    return await producer.send_batch(batch, topic, partition=partition)


def replayed(events, model=None):
    """Each game's predictions from one analyzer, with no Kafka."""
    analyzer, by_game = Analyzer(model), defaultdict(list)
    for event in events:
        if isinstance(outcome := analyzer.process(json.dumps(event, ensure_ascii=False).encode()), bytes):
            by_game[str(event["game"])].append(outcome)
    return dict(by_game)
