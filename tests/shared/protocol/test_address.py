import pytest

from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.address import parse_address


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost", "ws://localhost:8765"),
        (" Example.ORG:9000 ", "ws://example.org:9000"),
        ("example.org/to/ws://inner", "ws://example.org:8765/to/ws://inner"),
        ("::1", "ws://[::1]:8765"),
        ("[::1]:9000", "ws://[::1]:9000"),
        ("ws://example.org:9000/", "ws://example.org:9000"),
        ("ws://example.org", "ws://example.org:80"),
        ("WSS://example.org/snake/", "wss://example.org:443/snake/"),
        ("example.org:80/snake", "ws://example.org:80/snake"),
        ("https://example.org", "wss://example.org:443"),
    ],
)
def test_addresses_are_read_and_read_back_as_shown(typed, url):
    address = parse_address(typed)
    assert address.url == url
    assert parse_address(str(address)) == address


@pytest.mark.parametrize(
    "typed",
    [
        "",
        ":80",
        "host:port",
        "host:0",
        "host:70000",
        "ftp://host",
        "a b",
        "u:p@host",
        "[",
        "[v1.a[v1.a]",
        "a\x1bb",
    ],
)
def test_anything_else_is_refused(typed):
    with pytest.raises(SettingsError, match="not a server's address"):
        parse_address(typed)
