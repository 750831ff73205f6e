"""Every Prometheus metric, named once. Runtimes update them once a batch, never once an event."""

from collections.abc import Iterable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector, generate_latest

from ..schemas.learning import Standing

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_LATENCY_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class Metrics:
    """One process's metrics. Each name starts with `tellstream_`, and a counter's ends with `_total`."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)

        def counter(name: str, meaning: str) -> Counter:
            return Counter(name, meaning, namespace="tellstream", registry=self.registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, labels, namespace="tellstream", registry=self.registry)

        self.events = counter("events", "Events accepted, each with one prediction.")
        self.rejections = counter("rejections", "Events rejected.")
        self.repeats = counter("repeats", "Events dropped because their `seq` was seen before.")
        self.forwarded = counter("forwarded", "Events passed on to their game's home partition.")
        self.reread = counter("reread", "Events that the Faust engine read from the topic, not from Faust's stream.")
        self.all_private_games = counter("all_private_games", "Games flagged because every message was private.")
        self.recoveries = counter("recoveries", "Times that a Kafka error made a partition start again from its state.")
        self.lost_offsets = counter("lost_offsets", "Offsets that retention deleted before they were read.")
        self.open_games = gauge("open_games", "Games that have neither ended nor expired.")
        self.lag = gauge("lag", "Offsets that are published and not yet processed.")
        self.stalled = gauge("stalled", "Activities that make no progress. /healthz fails while there are any.")
        self.partitions = gauge("partitions", "Partitions that this process is working on.")
        self.latency = Histogram(
            "tellstream_latency_seconds",
            "From an event's arrival to its prediction's commit, for the oldest event of each batch.",
            buckets=_LATENCY_BUCKETS,
            registry=self.registry,
        )
        self.model = Info("tellstream_model", "The model version that new games get.", registry=self.registry)

        self.alerts = gauge("alerts", "Alerts in the server's store.", "kind", "state")
        self.webhooks_pending = gauge("webhooks_pending", "Alerts and decisions that a webhook has yet to take.")
        self.webhook_failures = counter("webhook_failures", "Posts to a webhook that failed.")

        self.promotions = counter("promotions", "Challengers that replaced the serving model.")
        self.lessons = gauge("learner_lessons", "Lessons that the learner has had.", "task")
        self.drifts = gauge("learner_drifts", "Changes detected in the serving model's accuracy.", "task")
        self.accuracy = gauge("learner_accuracy", "The serving model's accuracy over recent lessons.", "task")
        self.loss = gauge("learner_loss", "The loss over recent lessons.", "task", "model")

    def count(self, events: int, rejections: int = 0, repeats: int = 0) -> None:
        """Counts a committed batch."""
        for counter, amount in ((self.events, events), (self.rejections, rejections), (self.repeats, repeats)):
            if amount:
                counter.inc(amount)

    def show_model(self, version: str) -> None:
        self.model.info({"version": version})

    def show_standings(self, standings: Iterable[Standing]) -> None:
        for standing in standings:
            self.lessons.labels(standing.task).set(standing.lessons)
            self.drifts.labels(standing.task).set(standing.drifts)
            if standing.accuracy is not None:
                self.accuracy.labels(standing.task).set(standing.accuracy)
            for model, loss in (("serving", standing.serving_loss), ("challenger", standing.challenger_loss)):
                if loss is not None:
                    self.loss.labels(standing.task, model).set(loss)

    def render(self) -> bytes:
        """The body of /metrics, of type `CONTENT_TYPE`."""
        return generate_latest(self.registry)
