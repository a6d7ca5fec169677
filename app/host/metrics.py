"""Prometheus metrics. None of them is an amount, since anyone who reaches the port can read them."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from datasource.problem import Problem
from indicators.model.contract import RouteName
from indicators.snapshot.screens import STATES
from indicators.snapshot.snapshot import Snapshot, State

if TYPE_CHECKING:
    from prometheus_client import Metric

# A name, its meaning, and its value; or the name of its label, and a value for each of that.
Reading = tuple[str, str, float | None] | tuple[str, str, str, Mapping[str, float]]


class Metrics:
    """With no port it does nothing."""

    def __init__(self, host: str, port: int | None) -> None:
        self._readings: list[Reading] = []
        self._is_served = port is not None
        if port is not None:
            from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server

            registry = CollectorRegistry()
            registry.register(self)
            ProcessCollector(registry=registry)
            try:
                start_http_server(port, host, registry)
            except OSError as error:
                raise Problem(f"Cannot serve metrics on port {port} of {host}: {error.strerror}.") from None

    def take(self, readings: Iterable[Reading]) -> None:
        """Its own time is one of them, so that a process which has hung is told from a healthy one."""
        if self._is_served:
            self._readings = [
                ("updated_timestamp_seconds", "When these were last worked out.", time.time()),
                *readings,
            ]

    def collect(self) -> Iterable["Metric"]:
        from prometheus_client.core import GaugeMetricFamily

        for reading in self._readings:
            name, meaning = f"salesdeck_{reading[0]}", reading[1]
            if len(reading) == 3:
                yield from [] if reading[2] is None else [GaugeMetricFamily(name, meaning, reading[2])]
            else:
                family = GaugeMetricFamily(name, meaning, labels=[reading[2]])
                for label, value in reading[3].items():
                    family.add_metric([label], value)
                yield family


def board_readings(snapshot: Snapshot) -> Iterable[Reading]:
    status, sources = snapshot.status, snapshot.sources
    yield "state", "1 for the state of the figures.", "state", {each: each is status.state for each in State}
    yield (
        "route",
        "1 for the route that they come from.",
        "route",
        {each: each is status.route for each in RouteName},
    )
    yield "age_seconds", "How old they are.", None if status.state is State.CLOSED else status.age_seconds
    yield "in_doubt", "1 while the total is in doubt.", status.doubt is not None
    yield "rejected_records", "Malformed records skipped since the start.", status.rejected
    yield (
        "overdue_channels",
        "Channels whose orders are overdue.",
        sum(each.is_overdue for each in status.delays),
    )
    if sources and sources.is_informed:
        is_well = sources.has_job(status.now) and sources.job is not None and not sources.job.is_faulty
        yield "standby_job_ok", "1 while the standby job runs with no fault.", is_well
    if sources and sources.screens is not None:
        counts = Counter(each.state for each in sources.screens)
        yield "screens", "Screens that report in.", "state", {each: counts[each] for each in STATES}
        yield (
            "dark_walls",
            "Walls that are silent or off.",
            sum(each.is_wall and each.is_dark for each in sources.screens),
        )
