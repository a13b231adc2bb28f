"""Whose address a connection counts against."""

import re
from collections import OrderedDict
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network

from tailchase_shared.errors import SettingsError
from tailchase_shared.token_bucket import TokenBucket

# The peer of a connection on the server's own Unix socket, which only its ssh sessions can reach.
RELAY = "relay"
# One IPv6 customer has a whole /64.
_IPV6_PREFIX = 64
_ADDRESSES_REMEMBERED = 10_000
# Some proxies write 192.0.2.1:443 or [2001:db8::1]:443.
_WITH_PORT = re.compile(r"([\d.]+):\d+|\[(.+)\](?::\d+)?")


class Proxies:
    """The proxies whose word is taken for where a connection comes from."""

    def __init__(self, trusted: Iterable[str]) -> None:
        try:
            self._networks = [ip_network(entry, strict=False) for entry in trusted]
        except ValueError as error:
            raise SettingsError(f"--trusted-proxy: {error}.") from None

    def trusts(self, text: str) -> bool:
        address = _parse(text)
        listed = address is not None and any(address in network for network in self._networks)
        return listed or text == RELAY

    def client_address(self, peer: str, forwarded_for: Iterable[str]) -> str:
        """The nearest hop that is not a trusted proxy. Anything before it could be invented."""
        hops = [hop for line in forwarded_for for hop in line.split(",")]
        while hops and self.trusts(peer) and _parse(hops[-1]) is not None:
            peer = hops.pop()
        address = _parse(peer)
        if isinstance(address, IPv6Address):
            return str(IPv6Network((int(address), _IPV6_PREFIX), strict=False))
        return str(address)


class TokenBuckets:
    """A token bucket for each address. The longest unused is forgotten first."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._known: OrderedDict[str, TokenBucket] = OrderedDict()

    def __getitem__(self, address: str) -> TokenBucket:
        if address not in self._known:
            self._known[address] = TokenBucket(self._rate, self._burst)
            if len(self._known) > _ADDRESSES_REMEMBERED:
                self._known.popitem(last=False)
        self._known.move_to_end(address)
        return self._known[address]


# Each new connection's address is read several times.
@lru_cache(maxsize=256)
def _parse(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip()
    if parts := _WITH_PORT.fullmatch(text):
        text = parts[1] or parts[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
