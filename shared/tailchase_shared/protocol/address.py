"""Server addresses, as people type them."""

from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.messages import DEFAULT_PORT
from tailchase_shared.protocol.sites import url_path

_SECURE = {"ws": False, "http": False, "wss": True, "https": True}


class Address(NamedTuple):
    host: str
    port: int
    secure: bool = False
    path: str = ""

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'wss' if self.secure else 'ws'}://{host}:{self.port}{self.path}"

    @property
    def is_loopback(self) -> bool:
        with suppress(ValueError):
            return ip_address(self.host).is_loopback
        return self.host == "localhost"

    def __str__(self) -> str:
        return self.url.removeprefix("ws://")


def parse_address(text: str) -> Address:
    """Read HOST, HOST:PORT or a URL. A URL without a port has its scheme's usual one."""
    typed = text.strip()
    if typed.count(":") > 1 and "[" not in typed and "/" not in typed:
        typed = f"[{typed}]"
    # A path may hold "://" too, but only after the first slash.
    has_scheme = "://" in typed[: typed.find("/") + 2]
    with suppress(ValueError, KeyError):
        parts = urlsplit(typed if has_scheme else f"ws://{typed}")
        secure = _SECURE[parts.scheme]
        usual = (443 if secure else 80) if has_scheme else DEFAULT_PORT
        plain = typed.isprintable() and " " not in typed and "@" not in parts.netloc
        if parts.hostname and "[" not in parts.hostname and parts.port != 0 and plain:
            return Address(parts.hostname, parts.port or usual, secure, url_path(parts.path))
    raise SettingsError(
        f"{text!r} is not a server's address. Write HOST:PORT, or a ws:// or wss:// URL."
    )
