"""`worker --engine faust`: an app with nothing but the agent."""

import logging
import tempfile

import faust

from ...models.analyzer.expiry import Expiry
from ...models.base.model import Model
from ..kafka.cluster import connect, persist, together
from ..kafka.internals import close_quickly
from ..kafka.membership import HEARTBEAT_SECONDS, SESSION_SECONDS
from ..kafka.settings import KafkaSettings, Outage
from ..kafka.status import Status
from .agent import Feed, adapt_consumer


async def work(settings: KafkaSettings, model: Model, expiry: Expiry, status: Status) -> None:
    """Analyses this worker's share of the events until cancelled."""
    for noisy in ("faust", "mode"):
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    feed = Feed(settings, model, expiry, status)

    async def run_app() -> None:
        await feed.supervisor.ready.wait()
        await connect(settings)
        with tempfile.TemporaryDirectory() as folder:
            app = _new_app(settings, folder)
            feed.attach(app)
            adapt_consumer(app)
            try:
                await app.start()
                await app.wait()
            except Exception as error:
                raise Outage(f"Faust did not start: {error!r}") from None
            finally:
                feed.supervisor.unsettle()
                await close_quickly(app.stop(), 5)
        # Faust gives up on errors that pass, such as a commit while the broker is away.
        raise Outage(f"Faust stopped: {app.crash_reason!r}")

    await together(feed.supervisor.run(), persist(run_app, "The Faust app"))


def _new_app(settings: KafkaSettings, folder: str) -> faust.App:
    credentials = None
    if settings.sasl_username:
        credentials = faust.SASLCredentials(
            username=settings.sasl_username,
            password=settings.sasl_password,
            mechanism=settings.sasl_mechanism,
            ssl_context=settings.ssl_context,
        )
    elif settings.ssl_context:
        credentials = faust.SSLCredentials(settings.ssl_context)
    return faust.App(
        settings.workers,
        broker=[f"kafka://{host}" for host in settings.servers],
        broker_credentials=credentials,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=HEARTBEAT_SECONDS,
        broker_rebalance_timeout=SESSION_SECONDS,
        broker_max_poll_records=1000,
        consumer_metadata_max_age_ms=5000,
        stream_recovery_delay=0,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        datadir=folder,
    )
