"""A real server on loopback for a benchmark: this checkout's, or another commit's."""

import os
import subprocess
import sys
import tomllib
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from prometheus_client.parser import text_string_to_metric_families

CHECKOUT = Path(__file__).parent.parent
# Everyone comes from one address here.
PER_ADDRESS = ("connections-per-address", "rooms-per-address")
LIMITS = ("connections", "rooms", *PER_ADDRESS)
PLENTY = 8000


class Served(NamedTuple):
    port: int
    process: psutil.Process

    def samples(self, metric):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
            connection.request("GET", "/metrics")
            page = connection.getresponse().read().decode()
        return [
            sample
            for family in text_string_to_metric_families(page)
            for sample in family.samples
            if sample.name == f"tailchase_{metric}"
        ]

    def histogram(self, name):
        """How many of its values so far were no more than each bound."""
        return {float(one.labels["le"]): one.value for one in self.samples(f"{name}_bucket")}

    def lateness(self):
        return self.histogram("tick_lateness_seconds")

    def children_cpu(self):
        """That of the bots' workers and the store, with any that have ended."""
        times = self.process.cpu_times()
        seconds = times.children_user + times.children_system
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                seconds += cpu(child)
        return seconds


@contextmanager
def core_to_itself(server):
    """Keep this process and the server's children off one core, and the server on it, where the
    system allows. A worker that the server starts later would share its core."""
    ours = psutil.Process()
    cores = ours.cpu_affinity() if hasattr(ours, "cpu_affinity") else []
    if len(cores) < 2:
        yield
        return
    server.process.cpu_affinity(cores[-1:])
    for process in (ours, *server.process.children()):
        process.cpu_affinity(cores[:-1])
    try:
        yield
    finally:
        ours.cpu_affinity(cores)


def cpu(process):
    times = process.cpu_times()
    return times.user + times.system


def quantile(buckets, share):
    return min(bound for bound, count in buckets.items() if count >= share * max(buckets.values()))


@contextmanager
def source_of(commit):
    """A folder with that commit's files."""
    with TemporaryDirectory() as tree:
        archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", commit])
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        yield Path(tree)


@contextmanager
def serving(*flags, limits=LIMITS, source=CHECKOUT, guarded=True):
    """The server whose code is in `source`, with these limits lifted. Unless it is `guarded`, it
    takes new rooms however busy it is."""
    project = tomllib.loads((source / "pyproject.toml").read_text("utf-8"))
    entry_point = project["project"]["scripts"]["tailchase-server"]
    # PYTHONPATH comes before the installed checkout, in child processes too.
    paths = os.pathsep.join(str(source / folder) for folder in ("shared", "server", "client"))
    with TemporaryDirectory() as folder:
        start = f"import pkgutil; pkgutil.resolve_name({entry_point!r})()"
        if not guarded and (source / "server/tailchase_server/play/overload.py").exists():
            start = f"import tailchase_server.play.overload as o; o.LEAST_SIZE = 10**9; {start}"
        command = [sys.executable, "-P", "-c", start]
        command += ["--port=0", f"--data-dir={folder}", "--log-level=warning", "--drain-seconds=0"]
        command += [f"--max-{limit}={PLENTY}" for limit in limits]
        command += flags
        env = os.environ | {"PYTHONPATH": paths}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
            try:
                server.stdout.readline()
                port = int(server.stdout.readline().rpartition(":")[2])
                yield Served(port, psutil.Process(server.pid))
            finally:
                server.terminate()
