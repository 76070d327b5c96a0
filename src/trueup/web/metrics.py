"""Prometheus metrics. They come from the store, so any server speaks for the whole fleet."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from trueup.model.clock import now
from trueup.project import Project
from trueup.store.database import Connection
from trueup.store.drift import statistics
from trueup.store.service import notices
from trueup.store.service.health import alarms, latest_canaries, skipped_code
from trueup.web.auth import Caller, Here

router = APIRouter(include_in_schema=False)


@router.get("/metrics")
def metrics(_: Caller, project: Here) -> Response:
    return Response(generate_latest(_StoreCollector(project)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _StoreCollector(Collector):
    project: Project

    def collect(self) -> list[GaugeMetricFamily]:
        with self.project.store.read() as connection:
            return [*_drift(connection), *_service(connection, self.project), *_canary(connection)]


def _drift(connection: Connection) -> Iterator[GaugeMetricFamily]:
    unresolved = statistics.unresolved_findings(connection)
    yield _labelled("findings", "Unresolved findings.", unresolved, "severity", "kind", "status")
    overdue = statistics.overdue_findings(connection)
    yield _gauge("findings_overdue", "Open findings past their due time.", overdue)
    covered = Counter(statistics.targets_by_status(connection))
    covered.update(("skipped",) for _ in skipped_code(connection))
    yield _labelled("targets", "Targets, by the coverage of their last scan.", covered, "status")
    oldest = statistics.unchecked_since(connection)
    age = (now() - oldest).total_seconds() if oldest else None
    yield _gauge("oldest_scan_age_seconds", "The longest that a target has gone unchecked.", age)


def _service(connection: Connection, project: Project) -> Iterator[GaugeMetricFamily]:
    work = statistics.unfinished_jobs(connection)
    yield _labelled("jobs", "Work that is waiting, queued or running.", work, "lane", "state")
    alive = statistics.workers_seen_since(connection, now() - project.config.service.worker_timeout)
    yield _gauge("workers", "Processes that are alive.", alive)
    backlog = dict.fromkeys(project.config.channels, 0) | notices.backlog(connection)
    by_channel = {(channel,): number for channel, number in backlog.items()}
    yield _labelled("notices_undelivered", "Notices in the outbox.", by_channel, "channel")
    yield _gauge("alarms", "Alarms that stand.", alarms.count(connection))


def _canary(connection: Connection) -> Iterator[GaugeMetricFamily]:
    ended = (run for run in latest_canaries(connection, 2) if run.failure or run.delivered_at)
    run = next(ended, None)
    yield _gauge("canary_passed", "Whether the last run passed.", run.passed if run else None)
    seconds = run.seconds_to(run.delivered_at) if run and run.passed else None
    yield _gauge("canary_delivery_seconds", "From its change to its delivered notice.", seconds)
    last = statistics.last_canary_pass(connection)
    when = last.timestamp() if last else None
    yield _gauge("canary_last_pass_timestamp_seconds", "When a run last passed.", when)


def _gauge(name: str, about: str, value: float | None) -> GaugeMetricFamily:
    """A gauge with no labels. It has no sample while its value is unknown."""
    return _labelled(name, about, {} if value is None else {(): value})


def _labelled(
    name: str, about: str, samples: Mapping[Any, float], *labels: str
) -> GaugeMetricFamily:
    """A gauge with one sample for each tuple of label values."""
    family = GaugeMetricFamily(f"trueup_{name}", about, labels=labels)
    for values, number in samples.items():
        family.add_metric(list(map(str, values)), float(number))
    return family
