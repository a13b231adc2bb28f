"""The ways into a room. Each makes sure that the board fits before it takes a seat."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from tailchase_client.fitting import Terminal, choose_scale
from tailchase_client.room import Room
from tailchase_client.session import Session
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary

Entrance = Callable[[Session, Terminal], Awaitable[Room]]

# What is watched when no bot is named: the first of these that can play the match.
LONE_BOTS = ("filler", "classic")
_ROOMS_TRIED = 3


def create(options: RoomOptions, seats: int) -> Entrance:
    async def enter(session: Session, terminal: Terminal) -> Room:
        choose_scale(options.settings, terminal)
        named = options.snakes > 0
        choices = [options] if named else [replace(options, bots=(bot,)) for bot in LONE_BOTS]
        return await session.enter([m.Create(choice, seats) for choice in choices])

    return enter


def join(code: str, seats: int) -> Entrance:
    async def enter(session: Session, terminal: Terminal) -> Room:
        room = await session.enter([m.Join(code, seats=0)])
        try:
            choose_scale(room.options.settings, terminal)
            return await session.enter([m.Join(code, seats)]) if seats else room
        except TailchaseError:
            session.leave()
            raise

    return enter


async def quick_match(session: Session, terminal: Terminal) -> Room:
    choose_scale(GameSettings(), terminal)
    return await session.enter([m.Quick()])


def watch_anything(otherwise: Entrance, *, described: bool) -> Entrance:
    """A match that is running, preferably between people. If the player has `described` a match,
    they are told why they see another."""

    async def enter(session: Session, terminal: Terminal) -> Room:
        listed = (await session.ask(m.Browse(), m.Rooms)).rooms
        running = sorted(filter(_is_running, listed), key=lambda room: room.people == 0)
        for room in running[:_ROOMS_TRIED]:
            # It may have closed since, or be too large for this terminal.
            with suppress(TailchaseError):
                joined = await join(room.code, seats=0)(session, terminal)
                if described:
                    session.tell("This match was already running. Name a bot to start your own.")
                return joined
        return await otherwise(session, terminal)

    return enter


def _is_running(room: RoomSummary) -> bool:
    idle = room.people > 0 and room.phase in (Phase.WAITING, Phase.FINISHED)
    return not idle and not room.locked
