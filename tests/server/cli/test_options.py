"""Options from flags, variables and a file, and the page that lists them."""

import re
import socket
from pathlib import Path

import pytest
from prometheus_client.metrics import MetricWrapperBase

from tailchase_server import metrics
from tailchase_server.cli import invitation as inviting
from tailchase_server.cli.invitation import invitation
from tailchase_server.cli.options import FIELDS, Options, description, flag, load_options
from tailchase_server.histogram import SecondsHistogram
from tailchase_shared.errors import SettingsError

PAGE = (Path(__file__).parents[3] / "docs/hosting/server.md").read_text(encoding="utf-8")
TOML = '# Café\nport = 9000\npassword = "sésame"\nallow_origin = ["https://a.example"]\n'
WANTED = Options(port=9000, password="sésame", allow_origin=("https://a.example",))


@pytest.fixture
def load(tmp_path):
    def load(text="", variables=None, **flags):
        (tmp_path / "host.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_options(flags, variables or {}, tmp_path / "host.toml")

    return load


def test_by_default_only_this_machine_can_connect(load):
    assert (load().host, load().port) == ("127.0.0.1", 8765)


def test_a_flag_overrides_a_variable_and_a_variable_the_file(load):
    variables = {"TAILCHASE_PORT": "2", "TAILCHASE_MAX_ROOMS": "2", "TAILCHASE_WORKERS": ""}
    options = load("port = 1\nmax_rooms = 1\nworkers = 7", variables, port="3", max_rooms=None)
    assert (options.port, options.max_rooms, options.workers) == (3, 2, 7)


def test_variables_hold_lists_truths_and_fractions(load):
    variables = {
        "TAILCHASE_TRUSTED_PROXY": "10.0.0.1, 10.1.0.0/16,",
        "TAILCHASE_LOG_JSON": "True",
        "TAILCHASE_LOG_LEVEL": "DEBUG",
        "TAILCHASE_DRAIN_SECONDS": "0.5",
        "TAILCHASE_PASSWORD": "0012",
        "TAILCHASE_HOME": "not an option",
        "PORT": "1",
    }
    assert load("", variables) == Options(
        trusted_proxy=("10.0.0.1", "10.1.0.0/16"),
        log_json=True,
        log_level="debug",
        drain_seconds=0.5,
        password="0012",
    )


@pytest.mark.parametrize("service", ["TAILCHASE", "TAILCHASE_DB"])
def test_the_variables_that_kubernetes_sets_are_no_options(load, service):
    links = {
        "SERVICE_HOST": "10.0.0.11",
        "SERVICE_PORT": "80",
        "SERVICE_PORT_GAME": "80",
        "PORT": "tcp://10.0.0.11:80",
        "PORT_80_TCP": "tcp://10.0.0.11:80",
        "PORT_80_TCP_PROTO": "tcp",
        "PORT_80_TCP_PORT": "80",
        "PORT_80_TCP_ADDR": "10.0.0.11",
    }
    pod = {f"{service}_{name}": value for name, value in links.items()}
    assert load("", pod) == Options()
    assert load("", pod | {"TAILCHASE_PORT": "9000"}).port == 9000
    for typo in ("TAILCHASE_PASWORD", "TAILCHASE_SERVER_PORT", "TAILCHASE_PORT"):
        with pytest.raises(SettingsError, match=typo):
            load("", pod | {typo: "x"})


@pytest.mark.parametrize(
    "saved",
    [
        TOML.encode("utf-8-sig"),
        TOML.encode("utf-16"),
        TOML.replace("\n", "\r\n"),
        TOML.replace("allow_origin", "Allow-Origin").replace("9000", '"9000"'),
        TOML.replace("[", "").replace("]", ""),
    ],
    ids=["bom", "utf-16", "crlf", "spelling", "one for a list"],
)
def test_a_file_is_read_however_it_was_saved(load, saved):
    assert load(saved) == WANTED


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"text": "max_room = 1"}, r"max_room in .*host.toml: .* Did you mean max_rooms\?"),
        ({"text": "[server]\nport = 1"}, "server in .*: there is no such option"),
        ({"text": "port = 70000"}, "port in .*: Expected a whole number <= 65535, not 70000"),
        ({"text": "port = "}, "host.toml is not valid TOML.*"),
        ({"text": "port\xa0= 1"}, "line 1.* no-break space"),
        ({"text": "max-rooms = 1\nmax_rooms = 2"}, "set twice"),
        ({"text": TOML.encode("cp1252")}, "line 1: this is not UTF-8"),
        ({"variables": {"TAILCHASE_PROT": "1"}}, r"TAILCHASE_PROT: .* Did you mean port\?"),
        ({"variables": {"TAILCHASE_LOG_JSON": "maybe"}}, "TAILCHASE_LOG_JSON: .*true or false"),
        ({"variables": {"TAILCHASE_PASSWORD": "\udce9"}}, "TAILCHASE_PASSWORD: .*not UTF-8"),
        ({"max_rooms": "lots"}, "--max-rooms: Expected a whole number, not 'lots'"),
        ({"drain_seconds": "nan"}, "--drain-seconds: Expected a number"),
        ({"log_level": "loud"}, "--log-level: Invalid value 'loud'"),
    ],
)
def test_a_wrong_option_names_itself(load, given, words):
    with pytest.raises(SettingsError, match=words):
        load(**given)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"Cannot read .*absent\.toml"):
        load_options({}, {}, tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("options", "bound", "command", "local"),
    [
        (Options(), "127.0.0.1", "--server 127.0.0.1:7\n", True),
        (Options(host="::1", password="hush"), "::1", "[::1]:7 --password PASSWORD\n", True),
        (Options(host="games.example", tls_cert="c"), "192.0.2.1", "wss://games.example:7", False),
        (Options(host="laptop"), "127.0.1.1", "--server laptop:7\n", True),
    ],
)
def test_the_command_that_joins(options, bound, command, local):
    text = invitation(options, bound, 7)
    assert (command in text, "Only this machine" in text) == (True, local)


@pytest.mark.parametrize(
    ("options", "link"),
    [
        (Options(), "http://127.0.0.1:7/"),
        (Options(host="::1", tls_cert="c"), "https://[::1]:7/"),
        (Options(public_url="wss://games.example/snake"), "https://games.example/snake/"),
        (Options(no_web=True), None),
    ],
)
def test_the_link_that_joins(options, link):
    found = re.findall(r"http\S+", invitation(options, "127.0.0.1", 7))
    assert found == ([link] if link else [])


@pytest.mark.parametrize(
    ("machine", "lan", "shown"),
    [
        ("laptop", "192.168.1.20", "laptop"),
        ("localhost", "192.168.1.20", "192.168.1.20"),
        ("localhost.localdomain", None, "ADDRESS"),
    ],
)
def test_a_lan_is_never_invited_to_localhost(monkeypatch, machine, lan, shown):
    monkeypatch.setattr(inviting, "lan_address", lambda: lan)
    monkeypatch.setattr(socket, "gethostname", lambda: machine)
    text = invitation(Options(host="0.0.0.0"), "0.0.0.0", 7)
    assert f"--server {shown}:7\n" in text and "localhost" not in text
    assert f"http://{lan or 'ADDRESS'}:7/" in text


def test_the_page_lists_every_option_with_its_default():
    def default(key):
        value = FIELDS[key].default
        if key == "workers":
            return "cores - 1, up to 4"
        return "" if not value else f"{value:g}" if isinstance(value, float) else str(value)

    rows = re.findall(r"^\| `(--[\w-]+)` \| (.*?) ?\| (.*) \|$", PAGE, re.M)
    assert rows == [(flag(key), default(key), description(key)) for key in FIELDS]


def test_the_pages_file_is_valid(load):
    (text,) = re.findall(r"```toml\n(.*?)```", PAGE, re.S)
    assert load(text).host == "0.0.0.0"


def test_the_page_lists_every_metric():
    kept = [
        one
        for one in vars(metrics).values()
        if isinstance(one, MetricWrapperBase | SecondsHistogram)
    ]
    listed = re.findall(r"^\| `(tailchase_\w+?)(?:_total)?` ", PAGE, re.M)
    assert sorted(listed) == sorted(family.name for one in kept for family in one.collect())
