"""`tailchase-arena standings`, and the host's orders under `tailchase-arena ladder`."""

import asyncio
import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from tailchase_server.cli import server_flags
from tailchase_server.ladder import export
from tailchase_server.ladder.key import KEY_FILE, KEY_VARIABLE, read_key
from tailchase_shared.cli import flags
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.files import data_folder
from tailchase_shared.protocol.address import Address, parse_address
from tailchase_shared.protocol.base import Message
from tailchase_shared.protocol.ladder import Action, AskStandings, Order, OrderResult, Standings
from tailchase_shared.protocol.messages import DEFAULT_PORT, Feature
from tailchase_shared.protocol.names import clean_name

Answer = TypeVar("Answer", bound=Message)

Name = Annotated[str, typer.Argument(metavar="NAME", help="As the standings show it.")]
KeyFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help=f"The server's {KEY_FILE}. Not needed on its machine, or if {KEY_VARIABLE} is set.",
    ),
]
DataDir = Annotated[
    Path | None,
    typer.Option(metavar="DIR", envvar="TAILCHASE_DATA_DIR", help="If the server was given one."),
]

_END_SEASON = "This ends the present season for good. Go on?"

orders = flags.new_command("Run a server's ladder, as its host.", no_args_is_help=True)


@dataclass(frozen=True)
class ServerFlags:
    """The flags that lead to a ladder."""

    server: server_flags.Server = f"127.0.0.1:{DEFAULT_PORT}"
    password: server_flags.Password = None
    ca_file: server_flags.CaFile = None

    async def ask(self, request: Message, kind: type[Answer]) -> Answer:
        """Raises TailchaseError."""
        # websockets is slow to import, and --help has no need of it.
        from tailchase_shared.net.channel import Channel
        from tailchase_shared.net.handshake import Login

        login = Login(parse_address(self.server), "guest", self.password, self.ca_file)
        async with Channel(login) as channel:
            # An older server would take the request for a malformed one.
            if Feature.LADDER not in channel.welcome.features:
                raise TailchaseError(f"{login.address} runs no ladder. Its host needs --ladder.")
            return await channel.ask(request, kind)


@dataclass(frozen=True)
class HostFlags(ServerFlags):
    """The flags that lead to a ladder, and to its key."""

    key_file: KeyFile = None
    data_dir: DataDir = None

    def give(self, action: Action, *names: str) -> None:
        """Raises TailchaseError."""
        cleaned = [clean_name(name) for name in names]
        result = asyncio.run(self.ask(Order(self._key(), action, *cleaned), OrderResult))
        if not result.done:
            raise TailchaseError(result.message)
        print(result.message)

    def _key(self) -> str:
        if self.key_file is not None:
            return read_key(self.key_file)
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            return key
        # Whoever is sent the key has it, so a mistyped address must not be sent it unasked.
        file = Path(os.path.expanduser(self.data_dir or data_folder()), KEY_FILE)  # noqa: PTH111
        if os.path.exists(file) and _is_this_machine(parse_address(self.server)):  # noqa: PTH110
            return read_key(file)
        if sys.stdin.isatty():
            return str(typer.prompt("The ladder's key", hide_input=True, err=True)).strip()
        raise SettingsError(
            f"This needs the ladder's key, which the server keeps in {KEY_FILE} in its data "
            f"folder. Give --data-dir on its machine, or else --key-file or {KEY_VARIABLE}."
        )


def _is_this_machine(address: Address) -> bool:
    """A socket can be bound only to one of the machine's own addresses."""
    try:
        for family, kind, *_, place in socket.getaddrinfo(address.host, 0, type=socket.SOCK_STREAM):
            with socket.socket(family, kind) as probe:
                probe.bind(place)
    except (OSError, UnicodeError):
        return address.is_loopback
    return True


@flags.with_flag_groups
def standings(
    *,
    ladder: ServerFlags,
    season: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=2**31, help="An earlier season.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV, with a row a bot.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with a row a bot.")] = False,
) -> None:
    """Print the standings of a server's ladder."""
    if json and csv:
        raise SettingsError("Give --json or --csv, not both.")
    answer = asyncio.run(ladder.ask(AskStandings(season), Standings))
    if answer.problem is not None:
        raise TailchaseError(answer.problem)
    (export.print_json if json else export.print_csv if csv else export.print_table)(answer)


@orders.command()
@flags.with_flag_groups
def remove(name: Name, host: HostFlags) -> None:
    """Take a bot off the ladder. Its author can enter no new one."""
    host.give(Action.REMOVE, name)


@orders.command()
@flags.with_flag_groups
def restore(name: Name, host: HostFlags) -> None:
    """Undo a removal."""
    host.give(Action.RESTORE, name)


@orders.command()
@flags.with_flag_groups
def rename(
    name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")], host: HostFlags
) -> None:
    """Show a bot under another name."""
    host.give(Action.RENAME, name, new_name)


@orders.command()
@flags.with_flag_groups
def release(name: Name, host: HostFlags) -> None:
    """Free a bot's name, for an author who has changed computers."""
    host.give(Action.RELEASE, name)


@orders.command()
@flags.with_flag_groups
def close(host: HostFlags) -> None:
    """Admit no new bots. Those that have entered play on."""
    host.give(Action.CLOSE)


@orders.command("open")
@flags.with_flag_groups
def reopen(host: HostFlags) -> None:
    """Admit new bots again."""
    host.give(Action.OPEN)


@orders.command("new-season")
@flags.with_flag_groups
def new_season(host: HostFlags) -> None:
    """Start all ratings afresh. The old standings are kept."""
    if sys.stdin.isatty() and not typer.confirm(_END_SEASON, err=True):
        raise typer.Exit(1)
    host.give(Action.SEASON)
