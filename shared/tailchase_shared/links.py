"""The ways in to a server, as its host passes them on to players."""

from ipaddress import IPv4Interface
from typing import NamedTuple

import ifaddr
from yarl import URL

_SSH_PORT = 22
# Shown where this machine is on no network.
NO_ADDRESS = "ADDRESS"


class Links(NamedTuple):
    # What `tailchase --server` takes.
    address: str
    terminal: str
    browser: str
    # Empty unless the server takes ssh.
    ssh: str


def server_links(
    port: int, *, host: str = "", tls: bool = False, ssh_port: int | None = None, code: str = ""
) -> Links:
    """The links to a server on this machine, by its LAN address unless `host` names it.
    With a `code`, the terminal's and the browser's lead to that room."""
    host = host or lan_address() or NO_ADDRESS
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    server, scheme = (f"wss://{address}", "https") if tls else (address, "http")
    return Links(
        server,
        terminal_command(server, code),
        f"{scheme}://{address}/#{code}" if code else f"{scheme}://{address}/",
        "" if ssh_port is None else _ssh_command(host, ssh_port),
    )


def _ssh_command(host: str, port: int) -> str:
    return f"ssh NAME@{host}" if port == _SSH_PORT else f"ssh -p {port} NAME@{host}"


def terminal_command(server: str, code: str = "") -> str:
    """The command that opens the server's lobby or, with a `code`, takes a seat in that room."""
    if code:
        return f"tailchase play --server {server} --room {code}"
    return f"tailchase --server {server}"


def page_link(websocket_url: str, code: str = "") -> str:
    """The page of the server that has this ws:// or wss:// address, or of one of its rooms."""
    url = URL(websocket_url)
    url = url.with_scheme(url.scheme.replace("ws", "http"))
    # The page's links are relative, so it needs its final slash.
    page = f"{str(url).rstrip('/')}/"
    return f"{page}#{code}" if code else page


def lan_address() -> str | None:
    """The IPv4 address by which the local network most likely knows this machine."""
    found = [
        IPv4Interface((one.ip, one.network_prefix))
        for adapter in ifaddr.get_adapters()
        for one in adapter.ips
        if isinstance(one.ip, str)
    ]
    usable = [one for one in found if not one.is_loopback and not one.is_link_local]
    return str(min(usable, key=_oddities).ip) if usable else None


def _oddities(interface: IPv4Interface) -> tuple[bool, bool, bool]:
    # A VPN's tunnel has no neighbours, and a machine is the router of its own virtual networks.
    tunnel = interface.network.num_addresses <= 2
    router = interface.ip == interface.network.network_address + 1
    return tunnel, router, not interface.is_private
