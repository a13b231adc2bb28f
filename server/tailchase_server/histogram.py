"""A Prometheus histogram for what is timed on every tick."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import REGISTRY, CollectorRegistry
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

_BOUNDS = (0.0005, 0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0, 10.0)
_BUCKET_NAMES = (*map(str, _BOUNDS), "+Inf")


class SecondsHistogram(Collector):
    """For one thread. It is several times quicker than the library's own, which takes locks."""

    def __init__(
        self,
        name: str,
        description: str,
        labels: Sequence[str] = (),
        registry: CollectorRegistry = REGISTRY,
    ) -> None:
        self._name, self._description, self._labels = name, description, labels
        # By the labels' values: the count in each bucket, and then the sum.
        self._series: defaultdict[tuple[str, ...], list[float]] = defaultdict(_empty_series)
        if not labels:
            self._series[()] = _empty_series()
        registry.register(self)

    def observe(self, seconds: float, *labels: str, times: int = 1) -> None:
        series = self._series[labels]
        series[bisect_left(_BOUNDS, seconds)] += times
        series[-1] += seconds * times

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._description, labels=self._labels)
        for labels, (*counts, total) in list(self._series.items()):
            buckets = list(zip(_BUCKET_NAMES, accumulate(counts), strict=True))
            family.add_metric(labels, buckets, total)
        yield family


def _empty_series() -> list[float]:
    return [0.0] * (len(_BUCKET_NAMES) + 1)
