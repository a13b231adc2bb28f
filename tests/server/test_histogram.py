from prometheus_client import CollectorRegistry, Histogram

from tailchase_server.histogram import _BOUNDS, SecondsHistogram


def test_it_reports_what_the_library_would():
    registries = CollectorRegistry(), CollectorRegistry()
    ours = SecondsHistogram("time", "About.", ["bot"], registries[0])
    theirs = Histogram("time", "About.", ["bot"], registry=registries[1], buckets=_BOUNDS)
    for number, seconds in enumerate([-0.001, 0, *_BOUNDS, 0.004, 0.004, 11]):
        ours.observe(seconds, "ab"[number % 2])
        theirs.labels("ab"[number % 2]).observe(seconds)
    reported, expected = (
        {
            (sample.name, *sorted(sample.labels.items())): sample.value
            for family in registry.collect()
            for sample in family.samples
            if sample.name != "time_created"
        }
        for registry in registries
    )
    assert reported == expected
