"""A host's options. Each is a flag, a TAILCHASE_* variable and a key of the TOML file."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from msgspec import Meta, Struct, convert, structs

from tailchase_shared.cli.config import check_known, convert_option, option_key, read_toml
from tailchase_shared.files import HOME_VARIABLE
from tailchase_shared.protocol.messages import DEFAULT_PORT

PREFIX = "TAILCHASE_"
CONFIG_VARIABLE = f"{PREFIX}CONFIG"
# Kubernetes gives a pod these for each service, and a service's name may well start with ours.
_SERVICE_LINK = re.compile(
    r"\w+_(SERVICE_HOST=|SERVICE_PORT(_\w+)?=|PORT=(tcp|udp|sctp)://|PORT_\d+_(TCP|UDP|SCTP)\w*=)"
)

Part = TypeVar("Part", bound=Struct)


def _about(description: str, **bounds: Any) -> Meta:
    return Meta(description=description, **bounds)


class Options(Struct, frozen=True):
    """Each field's annotation gives its help text and its bounds, whichever source sets it."""

    host: Annotated[str, _about("Address to listen on. 0.0.0.0 opens it to the network.")] = (
        "127.0.0.1"
    )
    port: Annotated[int, _about("Port to listen on. 0 picks a free one.", ge=0, le=65535)] = (
        DEFAULT_PORT
    )
    password: Annotated[str, _about("Password that clients must give.")] = ""
    tls_cert: Annotated[str, _about("PEM certificate chain, to serve wss://.")] = ""
    tls_key: Annotated[str, _about("PEM private key for the certificate.")] = ""
    no_web: Annotated[bool, _about("Do not serve the page that plays in a browser.")] = False
    allow_origin: Annotated[
        tuple[str, ...], _about("Browser origin to admit, such as https://games.example.")
    ] = ()
    trusted_proxy: Annotated[
        tuple[str, ...], _about("Address or network whose X-Forwarded-For is believed.")
    ] = ()
    ssh_port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        _about("Port on which ssh gives the terminal client. Not on Windows."),
    ] = None
    bot: Annotated[
        tuple[str, ...], _about("NAME=SPEC: offer a Python file or a URL as a bot.")
    ] = ()
    timeout_ms: Annotated[int, _about("Time those bots get for a move.", ge=1, le=5000)] = 500
    workers: Annotated[int, _about("Processes for each family of bots.", ge=1, le=64)] = min(
        4, max(1, (os.cpu_count() or 2) - 1)
    )
    no_precompile: Annotated[
        bool, _about("Compile bots when a match needs them, and not in the background.")
    ] = False
    data_dir: Annotated[str, _about("Folder for scores. By default, your data folder.")] = ""
    database: Annotated[str, _about("postgresql://... to keep scores there, not in SQLite.")] = ""
    public_url: Annotated[
        str, _about("This server's own ws:// or wss:// address. It makes it a node of a site.")
    ] = ""
    ladder: Annotated[bool, _about("Keep pairing the bots that dial in, and rate them.")] = False
    ladder_rules: Annotated[str, _about("The rules of the ladder's games.")] = "survival"
    ladder_size: Annotated[str, _about("Their board, as WxH. By default, that of the rules.")] = ""
    ladder_map: Annotated[str, _about("Their walls: a built-in map or a map file.")] = ""
    ladder_max_ticks: Annotated[
        int, _about("Ticks after which the longer snake wins one.", ge=1, le=10_000)
    ] = 1500
    ladder_timeout_ms: Annotated[
        Annotated[int, Meta(ge=1, le=5000)] | None,
        _about("Time for a move in them. By default, --timeout-ms."),
    ] = None
    ladder_mark: Annotated[
        tuple[str, ...],
        _about("Built-in bot with a fixed rating. By default easy, greedy, normal, tricky, hard."),
    ] = ()
    ladder_share: Annotated[
        int, _about("The ladder slows down to keep the server this percent busy.", ge=1, le=100)
    ] = 50
    ladder_storage_mb: Annotated[
        int, _about("Megabytes for its games. Beyond them, the oldest go.", ge=1, le=1_000_000)
    ] = 500
    ladder_key: Annotated[
        str, _about("Key for the host's orders. By default, ladder.key in the data folder.")
    ] = ""
    max_connections: Annotated[int, _about("Connections in all.", ge=1)] = 4500
    max_connections_per_address: Annotated[int, _about("Connections from one address.", ge=1)] = 128
    max_rooms: Annotated[int, _about("Rooms in all.", ge=1)] = 800
    max_rooms_per_address: Annotated[int, _about("Rooms owned from one address.", ge=1)] = 64
    max_rooms_per_client: Annotated[int, _about("Rooms owned by one identity.", ge=1)] = 4
    max_bots: Annotated[int, _about("Bots seated at once. AI-only rooms get half.", ge=2)] = 400
    max_connected_bots: Annotated[int, _about("Bots that may dial in. 0 for none.", ge=0)] = 100
    max_ai_moves: Annotated[int, _about("Moves a second that AI-only rooms share.", ge=1)] = 2000
    max_ssh_sessions: Annotated[int, _about("ssh sessions in all.", ge=1)] = 64
    max_ssh_sessions_per_address: Annotated[int, _about("ssh sessions from one address.", ge=1)] = (
        32
    )
    ssh_idle_seconds: Annotated[
        float, _about("Time after which an ssh session with no input ends.", gt=0, le=86_400)
    ] = 900.0
    handshake_seconds: Annotated[float, _about("Time to connect, and to greet.", gt=0, le=60)] = 5.0
    drain_seconds: Annotated[
        float, _about("Time matches get to finish on SIGTERM.", ge=0, le=3600)
    ] = 30.0
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], _about("debug, info, warning or error.")
    ] = "info"
    log_json: Annotated[bool, _about("Log one JSON object a line.")] = False

    def part(self, kind: type[Part]) -> Part:
        """The options that one part of the server uses, which are the fields of `kind`."""
        return convert(self, kind, from_attributes=True)


FIELDS = {field.name: field for field in structs.fields(Options)}


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def is_list(key: str) -> bool:
    return get_origin(get_args(FIELDS[key].type)[0]) is tuple


def description(key: str) -> str:
    return str(get_args(FIELDS[key].type)[1].description)


def load_options(
    flags: Mapping[str, object], variables: Mapping[str, str], file: Path | None
) -> Options:
    """A flag overrides a variable, and a variable the file. Raises SettingsError."""
    values = {}
    for key, value, where in _given(flags, variables, file):
        check_known(key, FIELDS, where)
        if isinstance(value, str) and is_list(key):
            value = [item.strip() for item in value.split(",") if item.strip()]
        elif isinstance(value, str) and key == "log_level":
            value = value.lower()
        values[key] = convert_option(value, FIELDS[key].type, where)
    return Options(**values)


def private_options(**chosen: Any) -> Options:
    """For a server that a client starts. Of a host's variables, it heeds only the one that turns
    off compiling in the background. Raises SettingsError."""
    name = f"{PREFIX}NO_PRECOMPILE"
    return structs.replace(load_options({}, {name: os.environ.get(name, "")}, None), **chosen)


def _given(
    flags: Mapping[str, object], variables: Mapping[str, str], file: Path | None
) -> Iterator[tuple[str, object, str]]:
    """Each key and value with its source's name, weakest source first."""
    if file is not None:
        for key, value in read_toml(file).items():
            yield key, value, f"{key} in {file}"
    for name, text in variables.items():
        if _sets_an_option(name, text):
            yield option_key(name.removeprefix(PREFIX)), text, name
    for key, value in flags.items():
        if value is not None:
            yield key, value, flag(key)


def _sets_an_option(name: str, text: str) -> bool:
    ours = name.startswith(PREFIX) and name not in (HOME_VARIABLE, CONFIG_VARIABLE)
    # Compose files set a variable to nothing when they mean to leave it out.
    return ours and text != "" and not _SERVICE_LINK.match(f"{name}={text}")
