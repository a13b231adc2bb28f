"""The flags of `tailchase` and its subcommands, and the settings that follow from them."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

import typer
from msgspec import structs

from tailchase_client.drawing.palettes import THEMES
from tailchase_client.model.terminal import TerminalSize, resolve_size
from tailchase_client.storage.preferences import Preferences, checked, load_preferences
from tailchase_shared.cli.flags import DEFAULTS, GameFlags
from tailchase_shared.errors import SettingsError
from tailchase_shared.formats.battlesnake_json import DEFAULT_TIMEOUT_MS
from tailchase_shared.game.maps import MAPS
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.address import Address, parse_address
from tailchase_shared.protocol.coach.lessons import LESSONS, Lesson
from tailchase_shared.protocol.messages import DEFAULT_PORT
from tailchase_shared.protocol.rooms import DIFFICULTIES

# For help and completion. The server alone decides which names it accepts.
BOTS = (*DIFFICULTIES, "greedy", "classic", "filler", "hunter")


def bot_names() -> tuple[str, ...]:
    return BOTS


def lesson_names() -> tuple[str, ...]:
    return tuple(lesson.name for lesson in LESSONS)


def find_lesson(wanted: str) -> Lesson:
    """The lesson with that name or number. Raises SettingsError."""
    for number, lesson in enumerate(LESSONS, 1):
        if wanted.strip().lower() in (lesson.name, str(number)):
            return lesson
    raise SettingsError(
        f"There is no lesson {wanted!r}. Give a number from 1 to {len(LESSONS)}, "
        f"or one of: {', '.join(lesson_names())}."
    )


Server = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="HOST:PORT or a URL. Without it, play locally."),
]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="How others see you.")]
Password = Annotated[
    str | None, typer.Option(metavar="TEXT", envvar="TAILCHASE_PASSWORD", help="The server's.")
]
CaFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Trust this certificate, for wss://.")
]
Theme = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help=f"One of: {', '.join(THEMES)}.", autocompletion=lambda: list(THEMES)
    ),
]
Ascii = Annotated[bool, typer.Option("--ascii", help="Draw with nothing but ASCII.")]
RoomCode = Annotated[
    str | None, typer.Option(metavar="CODE", help="Enter the room with this code.")
]
Size = Annotated[
    str | None,
    typer.Option(
        metavar="WxH",
        help=f"Board size in cells, or fit.  [default: {DEFAULTS.size}; Battlesnake: 11x11]",
    ),
]
Speed = Annotated[int | None, typer.Option(metavar="N", help="Ticks a second.")]
Private = Annotated[bool, typer.Option("--private", help="Keep the room out of the lobby's list.")]
Explain = Annotated[bool, typer.Option("--explain", help="Show the AI's reasoning, and record it.")]
TimeoutMs = Annotated[
    int | None,
    typer.Option(
        metavar="MS",
        min=1,
        help=f"Time a Python or URL bot gets for a move.  [default: {DEFAULT_TIMEOUT_MS}]",
    ),
]


@dataclass(frozen=True)
class CommonFlags:
    """The flags that may stand before a subcommand or after it."""

    server: Server = None
    name: Name = None
    password: Password = None
    ca_file: CaFile = None
    theme: Theme = None
    ascii: Ascii = False

    def over(self, outer: Self) -> Self:
        """These flags, with `outer` supplying those that were not given."""
        given = {name: value for name, value in vars(self).items() if value not in (None, False)}
        return replace(outer, **given)

    def preferences(self) -> Preferences:
        """The saved settings, with the flags over them. Raises SettingsError."""
        given = {"name": self.name, "theme": self.theme, "ascii": self.ascii or None}
        changes = {
            k: checked(k, value, f"--{k}") for k, value in given.items() if value is not None
        }
        return structs.replace(load_preferences(), **changes)

    def address(self, *, shared: bool = False) -> Address | None:
        """None means the local server. Nobody else can join it, so a `shared` room never does."""
        if self.server is None:
            return Address("127.0.0.1", DEFAULT_PORT) if shared else None
        address = parse_address(self.server)
        if self.ca_file is not None and not address.secure:
            raise SettingsError(f"--ca-file is for encrypted servers. Write wss://{address}.")
        return address


def terminal_size() -> TerminalSize:
    return TerminalSize(*shutil.get_terminal_size())


@dataclass(frozen=True)
class BoardFlags(GameFlags):
    """A game's flags in a terminal, where the size may also be saved or be "fit"."""

    size: Size = None

    def sized(self, saved: str) -> GameFlags:
        """The size is the flag, or else the saved one, unless the rules or a map file bring one."""
        usual = DEFAULTS.width, DEFAULTS.height
        own_size = rule_set(self.rules.strip().lower()).default_size != usual
        from_file = self.map_name is not None and self.map_name.strip().lower() not in MAPS
        if self.size is None and (own_size or from_file):
            return self
        size = resolve_size(saved if self.size is None else self.size, terminal_size())
        return replace(self, size=size)
