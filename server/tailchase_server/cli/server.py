"""`tailchase-server`."""

import inspect
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from tailchase_server.cli.options import (
    CONFIG_VARIABLE,
    FIELDS,
    description,
    flag,
    is_list,
    load_options,
)
from tailchase_shared.cli.flags import Version, new_command, run_command

command = new_command("")


def serve(config: Path | None, version: bool, **flags: object) -> None:
    """Host Tailchase matches.

    Every option is also a variable (--max-rooms is TAILCHASE_MAX_ROOMS) and a key of the TOML
    file (max_rooms). A flag overrides a variable, and a variable the file.
    """
    options = load_options(flags, os.environ, config)
    # Imported late, so that --help and a wrong option answer at once.
    from tailchase_server.cli.hosting import host
    from tailchase_shared.process import withhold

    withhold(options.password, options.database, options.ladder_key)
    host(options)


def _parameter(name: str, annotation: Any, default: object = None) -> inspect.Parameter:
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=default, annotation=annotation)


def _option(key: str) -> inspect.Parameter:
    """Values stay text here: `load_options` checks them as it does those from other sources."""
    default, text = FIELDS[key].default, description(key)
    if isinstance(default, bool):
        return _parameter(key, Annotated[bool | None, typer.Option(flag(key), help=text)])
    if is_list(key):
        option = typer.Option(flag(key), metavar="TEXT", help=f"{text} May be repeated.")
        return _parameter(key, Annotated[list[str] | None, option])
    shown = f"{text}  [default: {default}]" if default not in ("", None) else text
    metavar = "TEXT" if isinstance(default, str) else "N"
    return _parameter(key, Annotated[str | None, typer.Option(metavar=metavar, help=shown)])


def main() -> None:
    file = typer.Option(metavar="FILE", envvar=CONFIG_VARIABLE, help="A TOML file of options.")
    parameters = [
        *map(_option, FIELDS),
        _parameter("config", Annotated[Path | None, file]),
        _parameter("version", Version, default=False),
    ]
    serve.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    serve.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.command()(serve)
    run_command(command)
