"""Which web pages may open a websocket."""

import socket
from collections.abc import Callable, Iterable
from ipaddress import ip_address

from yarl import URL

from tailchase_shared.links import page_link


class Origins:
    """Admits the origins that the host lists, those of the site's nodes, and the server's own page.

    A page is the server's own if its origin is the address that it dials, under an IP address or
    one of `own_names`. Any other name could be a stranger's, who serves a page from it and then
    points it at this machine (DNS rebinding). `own_names` is None where no page is served.
    """

    def __init__(
        self,
        listed: Iterable[str],
        own_names: Iterable[str] | None,
        nodes: Callable[[], Iterable[str]],
    ) -> None:
        self._listed = {origin_of(one) or one.strip().lower() for one in listed}
        self._own_names = None if own_names is None else {name.lower() for name in own_names}
        self._nodes = nodes

    def admits(self, origin: str, host: str) -> bool:
        """Whether a request with these Origin and Host headers may go on."""
        origin = origin_of(origin) or origin.lower()
        return (
            origin in self._listed
            or self._is_own(origin, host)
            or any(origin == origin_of(page_link(node)) for node in self._nodes())
        )

    def _is_own(self, origin: str, host: str) -> bool:
        # Behind a proxy that adds TLS, the server cannot tell which scheme its page came by.
        dialled = (origin_of(f"http://{host}"), origin_of(f"https://{host}"))
        if self._own_names is None or not origin or origin not in dialled:
            return False
        name = URL(origin).raw_host or ""
        return name in self._own_names or _is_ip_address(name)


def origin_of(url: str) -> str:
    """A URL's origin as browsers write it, or nothing if it has none."""
    try:
        origin = str(URL(url.strip()).origin()).lower()
    except ValueError:
        return ""
    return origin if origin.isascii() and origin.isprintable() else ""


def machine_names() -> tuple[str, ...]:
    """What this machine is called, found without asking DNS, which can take many seconds."""
    name = socket.gethostname()
    short = name.partition(".")[0]
    return ("localhost", name, short, f"{short}.local")


def _is_ip_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
