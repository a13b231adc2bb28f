"""Command-line pieces that the commands have in common."""

import errno
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from importlib.metadata import version
from typing import Annotated, Any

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


@dataclass(frozen=True)
class GameFlags:
    """The flags that describe a game, for every command that starts one."""

    rules: Rules = DEFAULTS.rules
    size: Size = None
    wrap: Wrap = False
    map_name: Map = None
    start_length: StartLength = DEFAULTS.start_length
    food: Food = DEFAULTS.food
    max_ticks: MaxTicks = DEFAULTS.max_ticks

    def settings(self, *, alone: bool = False) -> GameSettings:
        """Raises SettingsError if a flag is wrong.

        One that changes nothing only draws a warning, so that a script can try every rule set.
        """
        rules = rule_set(self.rules.strip().lower())
        size = rules.default_size if self.size is None else parse_size(self.size)
        wrap = self.wrap or rules.wraps
        settings = GameSettings(
            rules.name, *size, self.start_length, self.food, self.max_ticks, wrap
        )
        settings.check()
        for name in sorted(rules.ignores):
            if getattr(settings, name) != getattr(DEFAULTS, name):
                warn(f"--{name.replace('_', '-')} has no effect under the {rules.name} rules.")
        if alone and self.max_ticks != DEFAULTS.max_ticks and "max_ticks" not in rules.ignores:
            warn("--max-ticks has no effect on a snake that plays alone.")
        if self.map_name is not None:
            settings = with_map(settings, self.map_name)
            if self.size is not None and (settings.width, settings.height) != size:
                raise SettingsError(
                    f"The map {self.map_name!r} is {settings.size}. Leave out --size."
                )
        return settings


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of flags as one parameter. Typer sees the fields instead."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(groups[name]).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def run(**given: object) -> None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field.name) for field in fields(group)))
        command(**given)

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    return run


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
