"""The commands of `tailchase`."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tailchase_client.cli import flags as f
from tailchase_client.cli import start
from tailchase_client.cli.flags import BoardFlags, CommonFlags
from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_shared.cli import flags as shared
from tailchase_shared.cli.flags import new_command, with_flag_groups
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.puzzle import Grade
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.protocol.rooms import DEFAULT_ROUNDS, RoomOptions, watching_speed

command = new_command("Snake in the terminal. Without a command, opens the menu.")

_BOT_HELP = f"A Python file, a Battlesnake's URL, or: {', '.join(f.BOTS)}."


@command.callback(invoke_without_command=True)
@with_flag_groups
def menu(context: typer.Context, common: CommonFlags, version: shared.Version = False) -> None:
    context.obj = common
    if context.invoked_subcommand is None:
        asyncio.run(start.menu(common))


@command.command()
@with_flag_groups
def play(
    context: typer.Context,
    *,
    vs: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help=_BOT_HELP, autocompletion=f.bot_names)
    ] = None,
    hotseat: Annotated[bool, typer.Option("--hotseat", help="Two at one keyboard.")] = False,
    players: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MAX_SNAKES, help="Wait for N people, on a server."),
    ] = None,
    fill: Annotated[
        str | None,
        typer.Option(
            metavar="BOT", help="The bot that takes seats left empty.", autocompletion=f.bot_names
        ),
    ] = None,
    winner_stays: Annotated[
        bool,
        typer.Option("--winner-stays", help="On a server: others queue for the losers' seats."),
    ] = False,
    room: f.RoomCode = None,
    private: f.Private = False,
    rounds: Annotated[int, typer.Option(metavar="N", help="Round wins needed.")] = DEFAULT_ROUNDS,
    speed: f.Speed = None,
    speed_up: Annotated[
        bool, typer.Option("--speed-up", help="Alone: faster as you grow.")
    ] = False,
    game: BoardFlags,
    seed: shared.Seed = None,
    explain: f.Explain = False,
    timeout_ms: f.TimeoutMs = None,
    common: CommonFlags,
) -> None:
    """Play alone, against bots, or against people."""
    common = common.over(context.obj)
    preferences, seats = common.preferences(), 2 if hotseat else 1
    if room is not None:
        _check_only_joining(context)
        asyncio.run(start.room(common, room, seats, explain=explain))
        return
    people = players or (2 if winner_stays and not vs else seats)
    if people < seats:
        raise SettingsError("--hotseat needs two seats, so --players must be at least 2.")
    if fill is not None and people == seats:
        raise SettingsError("--fill takes seats that --players leaves empty. For a rival: --vs.")
    alone = not vs and people == 1
    if alone and rounds != DEFAULT_ROUNDS:
        shared.warn("--rounds has no effect on a snake that plays alone.")
    options = RoomOptions(
        game.sized(preferences.size).settings(alone=alone),
        people=people,
        bots=tuple(vs or ()),
        substitute=fill,
        speed=preferences.speed if speed is None else speed,
        rounds=rounds,
        seed=seed,
        private=private,
        speed_up=speed_up,
        winner_stays=winner_stays,
    )
    asyncio.run(start.room(common, options, seats, explain=explain, timeout_ms=timeout_ms))


@command.command()
@with_flag_groups
def watch(
    context: typer.Context,
    *,
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[BOT]...", help=_BOT_HELP, autocompletion=f.bot_names),
    ] = None,
    room: f.RoomCode = None,
    private: f.Private = False,
    explain: f.Explain = False,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record what you watch.")
    ] = None,
    speed: f.Speed = None,
    game: BoardFlags,
    seed: shared.Seed = None,
    timeout_ms: f.TimeoutMs = None,
    common: CommonFlags,
) -> None:
    """Watch one bot, several against each other, or a match on a server."""
    common = common.over(context.obj)
    # If the path cannot be examined, the recorder will report that it cannot be written.
    with suppress(OSError):
        if record is not None and record.is_file() and record.stat().st_size:
            raise SettingsError(f"{record} already exists. Record to a new file.")
    watch_room = partial(start.room, common, seats=0, explain=explain, record=record)
    if room is not None:
        _check_only_joining(context)
        asyncio.run(watch_room(room))
        return
    names = tuple(bots or ())
    options = RoomOptions(
        game.sized(common.preferences().size).settings(alone=len(names) < 2),
        people=0,
        bots=names,
        speed=watching_speed(len(names)) if speed is None else speed,
        seed=seed,
        private=private,
    )
    asyncio.run(watch_room(options, timeout_ms=timeout_ms, described=bool(_room_flags(context))))


@command.command()
@with_flag_groups
def daily(
    context: typer.Context,
    *,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="A past day, as practice.")
    ] = None,
    ghost: Annotated[
        str, typer.Option(metavar="WHO", help="Race best, ai, none, or a friend's replay file.")
    ] = "best",
    common: CommonFlags,
) -> None:
    """Eat 20 food in the fewest ticks, on the day's map."""
    asyncio.run(start.daily(common.over(context.obj), date, ghost))


@command.command()
@with_flag_groups
def ladder(
    context: typer.Context,
    *,
    projector: Annotated[
        bool, typer.Option("--projector", help="Follow the best games, with no key to press.")
    ] = False,
    common: CommonFlags,
) -> None:
    """See a server's bot ladder: live standings, and every bot's games."""
    asyncio.run(start.ladder(common.over(context.obj), projector=projector))


@command.command()
def replay(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            help="A replay, a Battlesnake log or a folder of replays. Without it, your own."
        ),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show recorded reasoning.")] = False,
    theme: f.Theme = None,
    ascii: f.Ascii = False,
) -> None:
    """Watch a recorded match, or browse a tournament's games."""
    common = CommonFlags(theme=theme, ascii=ascii).over(context.obj)
    asyncio.run(start.replay(common, file, explain=explain))


@command.command()
def learn(
    context: typer.Context,
    lesson: Annotated[
        str | None,
        typer.Argument(
            help=f"Go straight to a lesson, by its number or name: {', '.join(f.lesson_names())}.",
            autocompletion=f.lesson_names,
        ),
    ] = None,
    theme: f.Theme = None,
    ascii: f.Ascii = False,
) -> None:
    """Take a ten-minute tour of how snake bots think."""
    common = CommonFlags(theme=theme, ascii=ascii).over(context.obj)
    asyncio.run(start.learn(common, None if lesson is None else f.find_lesson(lesson)))


@command.command()
def puzzles(
    context: typer.Context,
    puzzle_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="The puzzle to start with.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Only these.")] = None,
    grade: Annotated[
        Grade | None, typer.Option(case_sensitive=False, help="Without it, the grade rises.")
    ] = None,
    theme: f.Theme = None,
    ascii: f.Ascii = False,
) -> None:
    """Get out of traps and set your own, move by move with no clock."""
    common = CommonFlags(theme=theme, ascii=ascii).over(context.obj)
    asyncio.run(start.puzzles(common, Wanted(kind, grade), puzzle_id))


@command.command()
def scores(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print one CSV table.")] = False,
    server: f.Server = None,
    name: f.Name = None,
    password: f.Password = None,
    ca_file: f.CaFile = None,
) -> None:
    """Print high scores, ratings and recent matches."""
    if as_json and as_csv:
        raise SettingsError("Choose one of --json and --csv.")
    from tailchase_client.cli import score_export as export

    show = export.print_json if as_json else export.print_csv if as_csv else export.print_tables
    common = CommonFlags(server, name, password, ca_file).over(context.obj)
    show(asyncio.run(start.fetch_scores(common)))


# The flags that mean something in a room that already exists.
_JOINING = {"room", "hotseat", "explain", "record", *CommonFlags.__dataclass_fields__}


def _room_flags(context: typer.Context) -> list[str]:
    """The flags on the command line that describe a new room."""
    given = []
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if parameter.name not in _JOINING and source is not None and source.name == "COMMANDLINE":
            given.append(parameter.opts[0] if parameter.opts[0].startswith("-") else "a bot")
    return given


def _check_only_joining(context: typer.Context) -> None:
    if given := _room_flags(context):
        raise SettingsError(f"--room joins a room as it is, so leave out {given[0]}.")
