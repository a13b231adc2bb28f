"""What to draw and what to send, so that a turn lands where the player saw the head.

docs/internals/prediction.md is the specification. Times are whole milliseconds.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tailchase_client.model.latency import Latency
from tailchase_client.model.playout import Playout
from tailchase_client.model.projection import Projection, project
from tailchase_client.model.steering import Steering
from tailchase_client.model.tick_clock import TickClock, ticks_in
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Cell, Direction
from tailchase_shared.game.turns import MAX_QUEUED_TURNS
from tailchase_shared.protocol.messages import RoomState, Turn
from tailchase_shared.protocol.rooms import Phase


class Frame(NamedTuple):
    # The tick at which `snakes` are drawn.
    tick: int
    # A confirmed board, for the rivals, the scores and all else.
    board: Board
    # The player's living snakes, by seat.
    snakes: Mapping[int, Projection]
    food: Collection[Cell]
    # The seats that have just eaten.
    fed: Sequence[int]
    counting_down: bool
    # When to draw again. None means when the next message arrives.
    next_at: int | None


class Predictor:
    """Follows one round, and turns keys into stamped turns and times into frames.

    It never changes the confirmed board. Unless it is `enabled` and the server is far away, it
    draws that board as it is and stamps nothing.
    """

    def __init__(self, board: Board, latency: Latency, *, enabled: bool) -> None:
        """Call `set_state` next."""
        self._board, self._latency, self._enabled = board, latency, enabled
        self._steering: dict[int, Steering] = {}
        self._phase, self._speed = Phase.PREPARING, 1
        self._clock: TickClock | None = None
        self._playout: Playout | None = None
        self._last_diff: Diff | None = None
        self._last_keys: dict[int, tuple[int, Direction]] = {}
        # The tick on screen, since when it has been, and the one that was there before.
        self._shown, self._shown_at, self._shown_before = board.tick, 0, board.tick

    @property
    def is_pacing(self) -> bool:
        """Whether a tick that has arrived can wait for the last frame's `next_at`."""
        return self._pacer is not None and self._playout is not None and not self._playout.starved

    @property
    def died_late(self) -> list[int]:
        """The seats whose death came with a turn that reached the server late."""
        return [seat for seat, one in self._steering.items() if one.died_late and self._enabled]

    def set_state(self, now: int, state: RoomState, own: Sequence[int], wait: int) -> None:
        """`own` holds the player's seats, and `wait` is the time left in the countdown."""
        self._steering = {seat: self._steering.get(seat) or Steering(seat) for seat in own}
        self._phase, self._speed = state.phase, state.speed
        if state.paused or state.phase not in (Phase.COUNTDOWN, Phase.PLAYING):
            self._clock = None
        elif self._clock is None or self._clock.speed != state.speed:
            due = now + wait if state.phase is Phase.COUNTDOWN else now
            self._clock = TickClock(state.speed, self._board.tick, due, self._round_trip)

    def skip_to(self, board: Board) -> None:
        """Take a later snapshot of the same round. Call `set_state` next."""
        self._board = board
        self._clock = self._playout = self._last_diff = None
        for steering in self._steering.values():
            steering.skip_to(board)

    def stop(self) -> None:
        """No more ticks will come, so frames show the confirmed board from now on."""
        self._clock = None

    def confirm(self, now: int, diff: Diff) -> None:
        """Note a diff that the confirmed board has just applied."""
        self._last_diff = diff
        patience = ticks_in(2 * self._latency.round_trip, self._speed) + MAX_QUEUED_TURNS + 1
        for steering in self._steering.values():
            steering.confirm(self._board, diff, patience)
        if self._clock is not None:
            self._clock.observe(self._board.tick, now, self._round_trip)
        if self._playout is not None:
            self._playout.add(diff)

    def press(self, at: int, player: int, seat: int, turn: Direction) -> Turn | None:
        """The message for a key, if it needs one. The key belongs to the frame that was on screen
        `at` the time it was pressed, even if another has been drawn since."""
        board, steering = self._board, self._steering.get(seat)
        if steering is None or self._phase not in (Phase.COUNTDOWN, Phase.PLAYING):
            return None
        if self._is_counting_down(at):
            steering.aim(board, turn)
            return Turn(turn, player)
        if self._pacer is not None:
            seen = self._shown if at >= self._shown_at else self._shown_before
            stamp = steering.press(board, turn, seen + 1)
            return None if stamp is None else Turn(turn, player, stamp)
        # Without a stamp, only the server knows which keys it drops. A held key goes once a tick.
        if self._last_keys.get(seat) == (board.tick, turn):
            return None
        self._last_keys[seat] = (board.tick, turn)
        steering.press(board, turn, board.tick + 1)
        return Turn(turn, player)

    def frame(self, now: int) -> Frame:
        """What to draw now. The caller must draw it, since keys are read against it."""
        confirmed, clock = self._board, self._pacer
        if clock is None:
            self._playout = None
            board, diff, tick, next_at = confirmed, self._last_diff, confirmed.tick, None
        else:
            due = max(clock.tick_at(now), self._shown if self._steering else 0)
            tick = min(due, max(confirmed.tick + clock.reach, self._shown))
            playout = self._play_out(tick - clock.behind)
            board, diff, next_at = playout.board, playout.last_diff, clock.time_of(due + 1)
            tick = max(tick, confirmed.tick) if self._steering else board.tick
        if tick != self._shown:
            self._shown, self._shown_at, self._shown_before = tick, now, self._shown
        snakes = {
            seat: project(confirmed, seat, steering.waiting, tick)
            for seat, steering in self._steering.items()
            if confirmed.snakes[seat].alive
        }
        eaten = {cell for snake in snakes.values() for cell in snake.eaten}
        fed = [
            seat for seat in (diff.scored if diff else ()) if clock is None or seat not in snakes
        ]
        fed += [seat for seat, snake in snakes.items() if snake.body[0] in snake.eaten]
        food = confirmed.food.keys() - eaten
        return Frame(tick, board, snakes, food, fed, self._is_counting_down(now), next_at)

    @property
    def _pacer(self) -> TickClock | None:
        """The clock, if frames follow it."""
        paced = self._enabled and self._latency.is_far and self._board.outcome is None
        return self._clock if paced else None

    @property
    def _round_trip(self) -> int | None:
        return self._latency.round_trip if self._steering else None

    def _is_counting_down(self, now: int) -> bool:
        """A player's countdown ends early by the time that their keys take to arrive."""
        clock = self._pacer
        return self._phase is Phase.COUNTDOWN and (clock is None or clock.tick_at(now) < 0)

    def _play_out(self, tick: int) -> Playout:
        confirmed = self._board
        playout = self._playout = self._playout or Playout(confirmed, self._last_diff)
        playout.play_to(tick)
        # A player's own death is not held back, as their snake can no longer be drawn ahead.
        for seat in self._steering:
            if playout.board.snakes[seat].alive and not confirmed.snakes[seat].alive:
                playout.play_to(confirmed.tick)
        return playout
