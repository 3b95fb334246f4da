"""The pages for machines: /healthz, /readyz and /metrics."""

from http import HTTPStatus
from wsgiref.types import WSGIEnvironment

from prometheus_client import REGISTRY, CollectorRegistry
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.exposition import choose_encoder
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from worker.web.observer import Observer
from worker.web.server import Page, Reply, plain


class VerdictMetrics(Collector):
    """These come from the observer, so they move while a worker's own stand still."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer
        self._ever_held: set[int] = set()

    def collect(self) -> list[GaugeMetricFamily]:
        verdict = self._observer.verdict()
        lags = {place.partition: place.lag for places in verdict.places.values() for place in places}
        lag = GaugeMetricFamily("tweetnorm_lag", "Offsets yet to read.", labels=["partition"])
        # A partition that has gone reads 0, so that sums over workers stay right.
        self._ever_held = self._ever_held.union(lags)
        for partition in sorted(self._ever_held):
            lag.add_metric([str(partition)], lags.get(partition, 0))
        gauges = [
            ("partitions", "Input partitions held.", len(lags)),
            ("dead_ratio", "Share of recent records that were dead letters.", verdict.dead_ratio),
            ("mixed_configs", "1 while the group's workers differ.", bool(self._observer.other_configs())),
            ("ready", "1 when /readyz passes.", not verdict.unready),
            ("stalled_seconds", "Time with lag and no progress.", verdict.stalled_seconds),
        ]
        return [lag, *(GaugeMetricFamily(f"tweetnorm_{name}", text, value) for name, text, value in gauges)]


def monitoring_pages(observer: Observer, folder: str | None) -> dict[str, Page]:
    """The metrics are this process's, or the sums of those that its children keep in `folder`."""
    registry = REGISTRY
    if folder:
        registry = CollectorRegistry()
        MultiProcessCollector(registry, folder)  # type: ignore[no-untyped-call]
    registry.register(VerdictMetrics(observer))

    def metrics(request: WSGIEnvironment) -> Reply:
        encode, content_type = choose_encoder(request.get("HTTP_ACCEPT", ""))
        return Reply(encode(registry), content_type)

    return {
        "/healthz": lambda _: probe(observer.verdict().unhealthy),
        "/readyz": lambda _: probe(observer.verdict().unready),
        "/metrics": metrics,
    }


def probe(problem: str | None) -> Reply:
    return plain(problem, HTTPStatus.SERVICE_UNAVAILABLE) if problem else plain("ok")
