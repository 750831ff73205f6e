"""Where the cluster is and what the topics are called. This imports no Kafka client, so commands start quickly."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ssl import SSLContext

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
METRICS_PORT = 9464


class KafkaFailure(Exception):
    """Kafka cannot be used as things stand. The message names the cause, and is fit to show."""


class Outage(KafkaFailure):
    """A failure that may pass."""


class Forbidden(KafkaFailure):
    """An ACL is missing."""

    def __init__(self, operation: str, resource: str) -> None:
        super().__init__(f"Kafka cannot be used: this user lacks the {operation} permission on {resource}")


@dataclass(frozen=True)
class KafkaSettings:
    """`hosts` is HOST:PORT, or several with commas. `partitions` applies only when the events topic is created."""

    hosts: str
    prefix: str = "tellstream"
    partitions: int = 4
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def __post_init__(self) -> None:
        for host in self.servers:
            match = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\])(?::(\d+))?", host, re.ASCII)
            if not match or not 0 < int(match[1] or 9092) < 65536:
                raise KafkaFailure(f"--kafka takes HOST:PORT, or several with commas; got {host!r}")
        if not re.fullmatch(r"[\w.-]{1,200}", self.prefix, re.ASCII):
            raise KafkaFailure(f"--prefix may hold only letters, digits, '.', '_' and '-'; got {self.prefix!r}")
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise KafkaFailure("SASL needs both --sasl-username and --sasl-password")
        if self.tls_key and not self.tls_cert:
            raise KafkaFailure("--tls-key needs --tls-cert")

    @property
    def servers(self) -> list[str]:
        return [host.strip() for host in self.hosts.split(",")]

    @property
    def events(self) -> str:
        return f"{self.prefix}.events"

    @property
    def predictions(self) -> str:
        return f"{self.prefix}.predictions"

    @property
    def rejected(self) -> str:
        return f"{self.prefix}.rejected"

    @property
    def state(self) -> str:
        return f"{self.prefix}.state"

    @property
    def models(self) -> str:
        return f"{self.prefix}.models"

    @property
    def moderation(self) -> str:
        return f"{self.prefix}.moderation"

    @property
    def workers(self) -> str:
        """The workers' consumer group."""
        return f"{self.prefix}.workers"

    def writer_of(self, partition: int) -> str:
        """The transactional id of whichever worker has that partition of the events."""
        return f"{self.prefix}.worker-{partition}"

    @cached_property
    def ssl_context(self) -> "SSLContext | None":
        if not (self.tls or self.tls_ca or self.tls_cert):
            return None
        import ssl

        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
            if self.tls_cert:
                context.load_cert_chain(self.tls_cert, self.tls_key)
        except OSError as error:
            raise KafkaFailure(f"--tls-ca, --tls-cert and --tls-key must be readable PEM files: {error}") from None
        return context

    def security(self) -> dict[str, Any]:
        """Arguments for an aiokafka connection."""
        transport = "SSL" if self.ssl_context else "PLAINTEXT"
        return {
            "security_protocol": f"SASL_{transport}" if self.sasl_username else transport,
            "ssl_context": self.ssl_context,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    def client(self) -> dict[str, Any]:
        """Arguments for any aiokafka client."""
        return {"bootstrap_servers": self.servers, "client_id": "tellstream", **self.security()}
