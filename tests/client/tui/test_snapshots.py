"""Pictures of each screen. After a deliberate change: pytest --snapshot-update, and look."""

import time

import pytest

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.net.connection import Status
from tailchase_client.net.session import Session
from tailchase_client.storage.puzzle_library import Entry
from tailchase_client.tui.app import TailchaseApp
from tailchase_client.tui.screens.menu import MenuScreen
from tailchase_client.tui.screens.puzzles.solving import PuzzleScreen
from tailchase_client.tui.screens.replay import ReplayScreen
from tailchase_client.tui.screens.room import RoomScreen
from tailchase_shared.formats.replay import open_replay
from tailchase_shared.game.diff import Cause, Death, Diff, Ending, Outcome
from tailchase_shared.game.geometry import Direction
from tailchase_shared.net.handshake import Login
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.address import Address
from tailchase_shared.protocol.rooms import Phase, RoomOptions, SeatView
from tests.boards import make_board
from tests.puzzles import TRAP_IN_2
from tests.screens import REPLAYS, Seat, connector, preferring

ADA, BOB = [(9, 4), (8, 4), (7, 4)], [(10, 3), (10, 4), (10, 5), (11, 5)]


@pytest.fixture
def looks_the_same(snap_compare):
    def compare(app, keys=(), size=(80, 24), once="", until=""):
        async def settle(pilot):
            await Seat(pilot).see(once)
            await Seat(pilot).press(*keys)
            await Seat(pilot).see(until)
            # Twice, since the first may change the layout.
            for _ in range(2):
                app.screen.draw_now()
                await pilot.pause(0.02)

        return snap_compare(app, terminal_size=size, run_before=settle)

    return compare


def viewing(name, **preferences):
    replay = open_replay(REPLAYS / f"{name}.tailchase")
    return TailchaseApp(preferring(**preferences), lambda: ReplayScreen(replay, explain=True))


def in_phase(phase, *messages, size=(38, 18), **state):
    """A room screen that stands still, because no server is behind it."""
    session = Session(Login(Address("example.org", 8765), "ada"))
    session.connection.status, session.connection.welcome = (
        Status.CONNECTED,
        m.Welcome(1, "ada", ()),
    )
    board = make_board(ADA, BOB, food=[(20, 12)], size=size)
    options = RoomOptions(board.settings, people=3, substitute="easy")
    room = ClientRoom(m.Joined("BCD34", 1, "token", options), lambda message: None, time.monotonic)
    seats = SeatView("ada", 0, member=1, wins=1), SeatView("bob", 1, member=2, wins=3)
    room.follow(m.RoomState(phase, seats, 1, 8, match=1, round=4, wins_needed=3, **state))
    for message in (m.BoardState(board.snapshot()), *messages):
        room.follow(message)
    return TailchaseApp(preferring(), lambda: RoomScreen(session, room))


@pytest.mark.parametrize("colour", ["colour", "no_colour"])
@pytest.mark.parametrize("bot", ["greedy", "classic", "filler", "hunter"])
def test_overlay(looks_the_same, monkeypatch, bot, colour):
    if colour == "no_colour":
        monkeypatch.setenv("NO_COLOR", "1")
    assert looks_the_same(viewing(bot), ["p", "9"])


def test_side_panel(looks_the_same):
    assert looks_the_same(viewing("hunter", theme="light"), ["p", "9"], size=(120, 30))


def test_ascii_with_health_and_hazards(looks_the_same):
    assert looks_the_same(viewing("four", ascii=True, theme="colour-blind"), ["p", "8", "e"])


def test_menu(looks_the_same):
    keys = ["right", "tab", "down", "down", "right"]
    app = TailchaseApp(preferring(), lambda: MenuScreen(connector()))
    assert looks_the_same(app, keys, once="new today")


def test_puzzle_with_a_hint(looks_the_same):
    app = TailchaseApp(
        preferring(), lambda: PuzzleScreen(Wanted(Kind.TRAP), Entry("edge", TRAP_IN_2))
    )
    assert looks_the_same(app, ["t"], once="Trap it in 2", until="marked cell")


def test_waiting(looks_the_same):
    assert looks_the_same(in_phase(Phase.WAITING))


def test_countdown_at_half_scale(looks_the_same):
    assert looks_the_same(in_phase(Phase.COUNTDOWN, size=(76, 35), wait_ms=0))


def test_result(looks_the_same):
    death = Death(0, Cause.BODY, 4 * 38 + 10, by=1)
    crash = Diff((None, Direction.UP), deaths=(death,), outcome=Outcome(Ending.LAST_ALIVE, 1))
    assert looks_the_same(in_phase(Phase.FINISHED, m.Ticks(1, (crash,)), champion=1))
