"""Command-line pieces that the commands have in common."""

import errno
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.formats.map_file import with_map
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import RULE_SETS, rule_set
from tailchase_shared.game.settings import MAX_SEED, GameSettings, parse_size

DEFAULTS = GameSettings()


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tailchase {version('tailchase')}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
]
Size = Annotated[
    str | None,
    typer.Option(
        metavar="WxH", help=f"Board size in cells.  [default: {DEFAULTS.size}; Battlesnake: 11x11]"
    ),
]
Rules = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help=f"One of: {', '.join(RULE_SETS)}.",
        autocompletion=lambda: list(RULE_SETS),
    ),
]
StartLength = Annotated[int, typer.Option(metavar="N", help="Length of each snake at the start.")]
Food = Annotated[int, typer.Option(metavar="N", help="How much food lies on the board.")]
MaxTicks = Annotated[
    int, typer.Option(metavar="N", help="In survival and race, the longest wins after N ticks.")
]
Wrap = Annotated[bool, typer.Option("--wrap", help="Leave by one edge, enter by the other.")]
Map = Annotated[
    str | None,
    typer.Option(
        "--map",
        metavar="NAME_OR_FILE",
        help=f"A text file drawn with #, or: {', '.join(MAPS)}.",
        autocompletion=lambda: list(MAPS),
    ),
]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, max=MAX_SEED, help="The same seed gives the same match."),
]


def game_settings(
    rules: str,
    size: str | None,
    start_length: int,
    food: int,
    max_ticks: int,
    *,
    wrap: bool = False,
    map_name: str | None = None,
    alone: bool = False,
) -> GameSettings:
    """Settings from their flags. Raises SettingsError if one is wrong.

    One that changes nothing only draws a warning, so that a script can try every rule set.
    """
    chosen = rule_set(rules.strip().lower())
    width, height = chosen.default_size if size is None else parse_size(size)
    wrap = wrap or chosen.wraps
    settings = GameSettings(chosen.name, width, height, start_length, food, max_ticks, wrap)
    settings.check()
    for name in sorted(chosen.ignores):
        if getattr(settings, name) != getattr(DEFAULTS, name):
            flag = "--" + name.replace("_", "-")
            warn(f"{flag} has no effect under the {chosen.name} rules.")
    if alone and max_ticks != DEFAULTS.max_ticks and "max_ticks" not in chosen.ignores:
        warn("--max-ticks has no effect on a snake that plays alone.")
    if map_name is not None:
        settings = with_map(settings, map_name)
        if size is not None and (settings.width, settings.height) != (width, height):
            raise SettingsError(f"The map {map_name!r} is {settings.size}. Leave out --size.")
    return settings


def warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr)


def new_command(help_text: str, *, no_args_is_help: bool = False) -> typer.Typer:
    """A command whose help and errors are plain text."""
    return typer.Typer(
        help=help_text,
        no_args_is_help=no_args_is_help,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def run_command(command: typer.Typer) -> None:
    """Run it, turning an expected fault into one line and exit status 1."""
    try:
        command()
    except TailchaseError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        # Any print can meet this, once output goes to a file.
        if error.errno != errno.ENOSPC:
            raise
        sys.exit("Error: The disk is full.")
