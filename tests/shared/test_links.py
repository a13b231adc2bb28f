"""The links that a host passes on."""

import ifaddr
import pytest

from tailchase_shared.links import server_links


@pytest.mark.parametrize(
    ("networks", "chosen"),
    [
        (["127.0.0.1/8", "172.17.0.1/16", "100.64.0.9/32", "10.1.2.3/16"], "10.1.2.3"),
        (["169.254.7.7/16", "192.168.137.1/24"], "192.168.137.1"),
        (["127.0.0.1/8"], "ADDRESS"),
    ],
)
def test_links_use_the_lans_address_and_not_a_tunnels_or_a_bridges(monkeypatch, networks, chosen):
    pairs = [network.split("/") for network in networks]
    ips = [ifaddr.IP(address, int(prefix), "") for address, prefix in pairs]
    ips.append(ifaddr.IP(("fe80::1", 0, 2), 64, ""))
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [ifaddr.Adapter("", "", ips)])
    assert server_links(8765, ssh_port=2222, code="K7MQX") == (
        f"{chosen}:8765",
        f"tailchase play --server {chosen}:8765 --room K7MQX",
        f"http://{chosen}:8765/#K7MQX",
        f"ssh -p 2222 NAME@{chosen}",
    )
