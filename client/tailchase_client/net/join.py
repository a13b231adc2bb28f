"""The ways to get into a room. Each checks that the board fits the terminal before it takes a
seat, and raises TailchaseError if it fails."""

from contextlib import suppress

from msgspec.structs import replace

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.terminal import TerminalSize, choose_scale
from tailchase_client.net.session import Session
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import Phase, RoomOptions, RoomSummary

# When no bot is named, the first of these that can play the match is watched.
_DEFAULT_BOTS = ("filler", "classic")
_ROOMS_TRIED = 3


async def create_room(
    session: Session, terminal: TerminalSize, options: RoomOptions, seats: int
) -> ClientRoom:
    choose_scale(options.settings, terminal)
    # An older server would ignore the option, and open an ordinary room.
    if options.winner_stays and m.Feature.QUEUE not in session.connection.welcome.features:
        raise TailchaseError('This server is too old for "winner stays on".')
    tried = [options] if options.snakes else [replace(options, bots=(b,)) for b in _DEFAULT_BOTS]
    return await session.enter([m.Create(choice, seats) for choice in tried])


def check_daily(session: Session) -> None:
    if m.Feature.DAILY not in session.connection.welcome.features:
        raise TailchaseError(
            "This server is too old for the daily run. `tailchase daily` plays it without one."
        )


async def join_room(session: Session, terminal: TerminalSize, code: str, seats: int) -> ClientRoom:
    room = await session.enter([m.Join(code, seats=0)])
    try:
        choose_scale(room.options.settings, terminal)
        return await session.enter([m.Join(code, seats)]) if seats else room
    except TailchaseError:
        session.leave()
        raise


async def quick_match(session: Session, terminal: TerminalSize) -> ClientRoom:
    choose_scale(GameSettings(), terminal)
    return await session.enter([m.Quick()])


async def watch_running_match(session: Session, terminal: TerminalSize) -> ClientRoom | None:
    """It prefers a match between people. Returns None if there is nothing to watch."""
    listed = (await session.ask(m.Browse(), m.Rooms)).rooms
    running = sorted(filter(_is_running, listed), key=lambda room: room.people == 0)
    for room in running[:_ROOMS_TRIED]:
        # It may have closed since, or be too large for this terminal.
        with suppress(TailchaseError):
            return await join_room(session, terminal, room.code, seats=0)
    return None


def _is_running(room: RoomSummary) -> bool:
    idle = room.people > 0 and room.phase in (Phase.WAITING, Phase.FINISHED)
    return not idle and not room.locked
