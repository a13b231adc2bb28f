"""The flags of `tailchase-arena`'s commands that speak to a server."""

from pathlib import Path
from typing import Annotated

import typer

Server = Annotated[str, typer.Option(metavar="ADDRESS", help="HOST:PORT or a URL.")]
Password = Annotated[
    str | None, typer.Option(metavar="TEXT", envvar="TAILCHASE_PASSWORD", help="The server's.")
]
CaFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Trust this certificate, for wss://.")
]
