"""What can be checked of the container files without a container engine."""

import asyncio
import re
from pathlib import Path

import pytest
import trustme
import yaml

from tailchase_server.cli import health
from tailchase_server.cli.options import load_options
from tailchase_shared.protocol.sites import node_url

COMPOSE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]


def options_of(service):
    """With nothing set in the host's environment."""
    given = SERVICES[service]["environment"].items()
    return load_options({}, {k: re.sub(r"\$\{\w+:-(.*?)\}", r"\1", v) for k, v in given}, None)


def test_one_server_is_the_default_and_each_node_names_its_own_port():
    assert [name for name, service in SERVICES.items() if "profiles" not in service] == ["server"]
    assert options_of("server").database == ""
    for node in ("node1", "node2"):
        published = SERVICES[node]["ports"][0].split(":")[-2]
        assert node_url(options_of(node).public_url) == f"ws://127.0.0.1:{published}"


def test_the_server_publishes_its_page_and_ssh():
    options = options_of("server")
    inside = [int(port.rpartition(":")[2]) for port in SERVICES["server"]["ports"]]
    assert (inside, options.no_web) == ([options.port, options.ssh_port], False)


def test_no_password_is_committed():
    variables = [pair for one in SERVICES.values() for pair in one["environment"].items()]
    passwords = {value for name, value in variables if "PASSWORD" in name}
    assert passwords == {"${POSTGRES_PASSWORD:-}", "${TAILCHASE_PASSWORD:-}"}
    assert options_of("node1").database.startswith("postgresql://tailchase@")


@pytest.mark.parametrize("secure", [False, True])
async def test_the_health_check_follows_the_server(net, monkeypatch, tmp_path, secure):
    pem = str(tmp_path / "server.pem") if secure else ""
    if secure:
        trustme.CA().issue_cert("snake.example").private_key_and_cert_chain_pem.write_to_path(pem)
    server = await net.serve(tls_cert=pem, tls_key=pem)
    monkeypatch.setenv("TAILCHASE_PORT", str(server.port))
    monkeypatch.setenv("TAILCHASE_TLS_CERT", pem)

    def complaint():
        try:
            health.main()
        except SystemExit as failure:
            return failure.code
        return None

    assert await asyncio.to_thread(complaint) is None
    server.lobby.draining = True
    assert "503" in await asyncio.to_thread(complaint)
