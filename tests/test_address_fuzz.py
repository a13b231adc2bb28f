"""Damaged addresses, site proofs and forwarded headers each give a sound result or a clear error.

The inputs are seeded. Each parser runs in a process of its own, whose memory and CPU time are
capped. For a longer run: python -m tests.test_address_fuzz PARSER COUNT
"""

import subprocess
import sys
from contextlib import suppress
from ipaddress import ip_network
from random import Random

import pytest
from websockets.uri import parse_uri

from tailchase_server.net.addresses import Proxies
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.address import parse_address
from tailchase_shared.protocol.sites import Signer, check_proof, node_url

COUNT = 5000
MEMORY_BYTES = 512 * 2**20
# Far more than any input needs: the cap is there to end a parser that never would.
CPU_SECONDS_PER_INPUT = 0.01

URLS = ["ws://example.org", "wss://bücher.example:9000/snake/", "ws://[2001:db8::1]:80/a/b"]
HOSTS = ["localhost", "192.0.2.1:8765", "::1", "[fe80::1%eth0]:9000", "https://example.org"]
HOPS = ["192.0.2.1", "192.0.2.1:443, 10.0.0.2", "[2001:db8::1]:443,::ffff:10.0.0.3", "unknown"]
PIECES = [
    *":/[]@?#%.,;-_\\0189afxv \t\n\0\x7f",
    # Unicode treats these as digits, spaces, separators or nothing at all, or cannot encode them.
    *"٣²\xa0\u2028：／。℀İß\xad\u200b\u202e\udce9🐍",
    *("://", "::", "..", "%25", "%zz", "xn--", "65535", "65536", "ws://", "[v1.a]"),
]
PROXIES = Proxies(["10.0.0.0/8"])
PROOF = Signer(bytes(32), node_url(URLS[0])).prove("challenge")


def damaged(rng, text):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 3, len(text)])
        repeats = rng.choices([0, 1, 70, 5000], weights=[20, 75, 4, 1])[0]
        text = text[:start] + rng.choice(PIECES) * repeats + text[end:]
    return text


def check_address(text, address):
    # The client reports a name that IDNA cannot encode as "no such host".
    with suppress(UnicodeError):
        uri = parse_uri(address.url)
        assert (uri.port, uri.secure) == (address.port, address.secure)
        assert uri.host.encode("idna") == address.host.encode("idna")
    # A remembered server is stored in this form.
    assert parse_address(str(address)) == address


def check_node_url(text, url):
    assert node_url(url) == url
    assert parse_address(url).url == url
    check_address(url, parse_address(url))


def check_signed(text, proof):
    assert proof == check_proof(PROOF, "challenge")


def check_client(text, client):
    assert ip_network(client).prefixlen in (32, 64)
    # Neither a stranger nor what comes before a stranger's hop is believed.
    assert PROXIES.client_address("198.51.100.7", [text]) == "198.51.100.7"
    assert PROXIES.client_address("10.0.0.1", [f"{text}, 198.51.100.7"]) == "198.51.100.7"


# Each parser, the texts that are damaged for it, and what must hold of a result.
PARSERS = {
    "address": (parse_address, URLS + HOSTS, check_address),
    "node-url": (node_url, URLS, check_node_url),
    "proof": (lambda text: check_proof(text, "challenge"), [PROOF], check_signed),
    "forwarded": (lambda text: PROXIES.client_address("10.0.0.1", [text]), HOPS, check_client),
}


def fuzz(name, count):
    """How many inputs gave a result."""
    parse, samples, check = PARSERS[name]
    rng, results = Random(0), 0
    for _ in range(count):
        text = damaged(rng, rng.choice(samples))
        try:
            try:
                result = parse(text)
            except TailchaseError as error:
                assert str(error).isprintable() and str(error).endswith(".")
            else:
                check(text, result)
                results += 1
        except Exception as error:
            error.add_note(f"The input was {text!a}.")
            raise
    return results


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_text_gives_a_sound_result_or_a_clear_error(parser):
    command = [sys.executable, "-m", "tests.test_address_fuzz", parser, str(COUNT)]
    assert int(subprocess.check_output(command)) > 0


if __name__ == "__main__":
    import resource

    name, count = sys.argv[1], int(sys.argv[2])
    seconds = 10 + int(count * CPU_SECONDS_PER_INPUT)
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    print(fuzz(name, count))
