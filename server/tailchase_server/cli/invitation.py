"""What a server prints for its host to pass on."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from tailchase_server.cli.options import Options
from tailchase_server.net.tls import certificate_names
from tailchase_shared.links import NO_ADDRESS, lan_address, page_link, server_links
from tailchase_shared.protocol.sites import node_url


def invitation(options: Options, address: str, port: int, ssh_port: int | None = None) -> str:
    """How to join. It goes by the address that is bound, since a name may lead to loopback."""
    _, host, note = _names(options, address)
    links = server_links(port, host=host, tls=bool(options.tls_cert), ssh_port=ssh_port)
    if options.public_url:
        url, note = node_url(options.public_url), ""
        links = server_links(port, host=urlsplit(url).hostname or "", ssh_port=ssh_port)
        links = links._replace(browser=page_link(url))
    password = " --password PASSWORD" if options.password else ""
    command = f"tailchase --server {public_address(options, address, port)}{password}"
    ways = filter(None, [command, "" if options.no_web else links.browser, links.ssh])
    lines = ["Tailchase is serving. To join:", *(f"    {way}" for way in ways)]
    if options.ladder:
        server = f"--server {public_address(options, address, port)}{password}"
        lines += [
            "To enter the ladder:",
            f"    tailchase-arena connect BOT.py {server} --name NAME",
        ]
    lines.append(note)
    return "\n".join(lines).rstrip()


def public_address(options: Options, address: str, port: int) -> str:
    """What players give to `tailchase --server`."""
    name, _, _ = _names(options, address)
    return options.public_url or server_links(port, host=name, tls=bool(options.tls_cert)).address


def _names(options: Options, address: str) -> tuple[str, str, str]:
    """The host for the terminal's command, the host for the other links, and a note on them."""
    if ip_address(address).is_loopback:
        note = "Only this machine can connect. Use --host 0.0.0.0 to let others in."
        return options.host, options.host, note
    if not ip_address(address).is_unspecified:
        return options.host, options.host, ""
    if certified := certificate_names(options.tls_cert):
        return certified[0], certified[0], ""
    # A name outlasts an address, and a terminal's identity depends on it. Phones seldom know it.
    name, lan = socket.gethostname(), lan_address()
    # On a player's machine, that name would mean their own.
    if name.partition(".")[0] == "localhost":
        name = lan or NO_ADDRESS
    if lan is None:
        return name, NO_ADDRESS, f"In place of {NO_ADDRESS}, use this machine's IP address."
    return name, lan, "" if name == lan else f"Where the name {name} is not known, use {lan}."
