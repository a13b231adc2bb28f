"""`tailchase-arena new` and `tailchase-arena serve`."""

import os
import shlex
import subprocess
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from tailchase_server.bots.specs import MAX_TIMEOUT_MS, resolve
from tailchase_server.cli.arena_options import think_limits
from tailchase_shared.cli.flags import warn
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.names import printable


def as_typed(path: Path) -> str:
    """The path as this system's shell needs it."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(path)])


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The file to write: NAME.py.")],
) -> None:
    """Write a starter bot in Python."""
    path = Path(name if name.lower().endswith(".py") else f"{name}.py")
    if printable(name) != name or not path.name[: -len(".py")].strip(". "):
        raise SettingsError(f"{name!r} is not a name for a file. Try: tailchase-arena new mybot")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(files(__package__).joinpath("templates/starter.py").read_bytes())
    except OSError as error:
        if os.path.lexists(path):
            raise TailchaseError(f"{path} already exists. Choose another name.") from None
        raise TailchaseError(f"Cannot write {path}: {error.strerror}.") from None
    typed = as_typed(path)
    print(f"Wrote {path}. Next:\n")
    print(f"  tailchase watch {typed} greedy --explain")
    print(f"  tailchase play --vs {typed}")
    print(f"  tailchase-arena run {typed} greedy")


def serve(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A built-in name or a Python file.")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = 8000,
    think_ms: Annotated[
        float | None,
        typer.Option(
            metavar="MS",
            help="The most a searching bot thinks a move.  [default: 60% of the game's timeout]",
        ),
    ] = None,
) -> None:
    """Offer a bot as a Battlesnake server."""
    from tailchase_server.battlesnake.server import run_server

    if "://" in bot:
        raise SettingsError("A URL is a Battlesnake server already. Give a name or a Python file.")
    limits = think_limits(None, think_ms)
    # Each game's own timeout is the one that counts.
    kind = resolve(bot, MAX_TIMEOUT_MS)
    if think_ms is not None and kind.external:
        warn("--think-ms is for built-in bots. A file goes by each game's timeout.")
    run_server(kind, host, port, limits.seconds)
