"""A real broker for tests marked `kafka`."""

import os
import uuid
from importlib.util import find_spec

import pytest

needs_faust = pytest.mark.skipif(not find_spec("faust"), reason="needs the `faust` extra")


@pytest.fixture(scope="session")
def kafka():
    """The broker's address."""
    address = os.environ.get("TELLSTREAM_TEST_KAFKA")
    if not address:
        pytest.skip("needs Kafka: run deploy/kafka.sh, and set TELLSTREAM_TEST_KAFKA=127.0.0.1:9092")
    return address


@pytest.fixture
def prefix():
    """A topic prefix that no other test uses."""
    return f"test-{uuid.uuid4().hex[:10]}"


@pytest.fixture
def stream(kafka):
    """Fresh topics on the shared broker. Processes started through it end with the test."""
    from .kafka_rig import Stream

    with Stream(kafka) as stream:
        yield stream
        stream.show_output()
