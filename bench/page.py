"""Whether a class that loads the page at once delays ticks: `python -m bench.page`.

Thirty browsers on one address each fetch every file, six at a time and on new connections, beside
rooms that tick. Every file must arrive. Over http, 99% of ticks must be at most 10 ms late. Over
https there is no such target, since a single handshake can take half of that.
"""

import asyncio
import ssl
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import trustme
import typer
from prometheus_client.parser import text_string_to_metric_families

from bench.load import LATENESS_TARGET
from bench.served import quantile, serving
from tailchase_server.cli.assembly import PAGE_FOLDER
from tailchase_server.net.page import read_files
from tailchase_shared.protocol import messages as m
from tests.wire import ENDLESS, Network

BROWSERS, CONNECTIONS, ROOMS = 30, 6, 5


async def get(port, tls, path):
    reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=tls)
    coding = "identity" if path == "/metrics" else "gzip"
    writer.write(
        f"GET {path} HTTP/1.1\r\nHost: bench\r\nAccept-Encoding: {coding}\r\n\r\n".encode()
    )
    response = await reader.read()
    writer.close()
    if not response.startswith(b"HTTP/1.1 200"):
        raise SystemExit(f"{path} was not served: {response[:40]!r}")
    return response


async def lateness(port, tls):
    page = (await get(port, tls, "/metrics")).decode().partition("\r\n\r\n")[2]
    samples = [one for family in text_string_to_metric_families(page) for one in family.samples]
    name = "tailchase_tick_lateness_seconds_bucket"
    return Counter({float(one.labels["le"]): one.value for one in samples if one.name == name})


async def browser(port, tls):
    paths = iter(read_files(PAGE_FOLDER))

    async def connection():
        for path in paths:
            await get(port, tls, path)

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))


async def measure(port, tls):
    """The seconds that the class took, and ticks' lateness meanwhile and for as long afterwards."""
    net = Network()
    async with net.stack:
        for _ in range(ROOMS):
            player = await net.dial(port, "wss" if tls else "ws", ssl=tls)
            await player.send(m.Hello(m.PROTOCOL_VERSION, "ada"))
            await player.create(settings=ENDLESS, speed=60)
        await player.ticks(1)
        before, began = await lateness(port, tls), time.monotonic()
        await asyncio.gather(*(browser(port, tls) for _ in range(BROWSERS)))
        seconds, loaded = time.monotonic() - began, await lateness(port, tls)
        await asyncio.sleep(seconds)
        return seconds, loaded - before, await lateness(port, tls) - loaded


def main(turns: Annotated[int, typer.Option(min=1, help="How often each case is run.")] = 3):
    print(f"{BROWSERS} browsers, {len(read_files(PAGE_FOLDER))} files each.\n")
    print("| Over | All loaded in | Late p99 | Latest | Late p99 with no loading |")
    print("|---|---|---|---|---|")
    authority, trust, met = trustme.CA(), ssl.create_default_context(), True
    authority.configure_trust(trust)
    with tempfile.TemporaryDirectory() as folder:
        pem = Path(folder, "server.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
        secure = f"--tls-cert={pem}", f"--tls-key={pem}"
        for name, flags, tls in [("http", (), None), ("https", secure, trust)]:
            runs = []
            for _ in range(turns):
                with serving(*flags, "--max-connections-per-address=128") as server:
                    runs.append(asyncio.run(measure(server.port, tls)))
            times, *cases = zip(*runs, strict=True)
            busy, quiet = (sum(case, Counter()) for case in cases)
            bounds = quantile(busy, 0.99), quantile(busy, 1), quantile(quiet, 0.99)
            cells = " | ".join(f"≤ {1000 * bound:g} ms" for bound in bounds)
            print(f"| {name} | {max(times):.1f} s | {cells} |")
            met &= tls is not None or bounds[0] <= LATENESS_TARGET
    if not met:
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    typer.run(main)
