"""A client's picture of the room it is in."""

import time
from collections import defaultdict
from collections.abc import Callable

from tailchase_client.history import LengthHistory
from tailchase_client.recording import Recorder
from tailchase_client.steering import Steering
from tailchase_shared.errors import BoardError, SettingsError
from tailchase_shared.formats.replay import GameInfo, Player
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Death, Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.settings import MAX_SNAKES, check_range
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.packing import MalformedError
from tailchase_shared.protocol.reasoning import Explanation
from tailchase_shared.protocol.rooms import MAX_ROUNDS, MAX_SPEED, Phase


class Room:
    """Follows the server's messages, and trusts none of them to make sense."""

    def __init__(
        self, joined: m.Joined, send: Callable[[m.Message], None], recorder: Recorder | None
    ) -> None:
        try:
            joined.options.settings.check()
            rule_set(joined.options.settings.rules)
            check_range("The number of players", joined.options.people, 0, MAX_SNAKES)
        except SettingsError as error:
            raise MalformedError(str(error).rstrip(".")) from None
        self.code, self.member, self.options = joined.code, joined.member, joined.options
        self._send, self.recorder = send, recorder
        self.state = m.RoomState(Phase.WAITING, (), owner=-1, speed=1)
        self.board: Board | None = None
        # Why this client is no longer in the room.
        self.ended: str | None = None
        self._result: m.Result | None = None
        self.last_diff: Diff | None = None
        # The latest deaths, and the tick they happened on.
        self.deaths: tuple[Death, ...] = ()
        self.deaths_tick = 0
        self.explanations: dict[int, Explanation] = {}
        self.history = LengthHistory()
        self._steering: dict[int, Steering] = defaultdict(Steering)
        self._game = (0, 0)
        self._state_at = 0.0
        self._in_step = False
        self._reasoning_asked: tuple[int, ...] = ()
        self._speed_asked: int | None = None

    @property
    def own_seats(self) -> list[int]:
        seats = enumerate(self.state.seats)
        return [index for index, seat in seats if seat.member == self.member and not seat.left]

    @property
    def own_snakes(self) -> list[int]:
        snakes = 0 if self.board is None else len(self.board.snakes)
        return [seat for seat in self.own_seats if seat < snakes]

    @property
    def you(self) -> int | None:
        """Of two people at one keyboard, neither is "you"."""
        own = self.own_snakes
        return own[0] if len(own) == 1 else None

    @property
    def is_running(self) -> bool:
        return self.state.phase is Phase.PLAYING and not self.state.paused

    @property
    def is_steering(self) -> bool:
        return bool(self.own_snakes) and self.state.phase not in (Phase.WAITING, Phase.FINISHED)

    @property
    def can_pause(self) -> bool:
        if not self.options.people:
            return self.is_owner
        seats = self.state.seats[: len(self.board.snakes)] if self.board else ()
        people = {seat.member for seat in seats if not seat.left} - {None}
        return people == {self.member} and self.state.phase is not Phase.FINISHED

    @property
    def is_owner(self) -> bool:
        return self.state.owner == self.member

    @property
    def free_seats(self) -> int:
        taken = sum(seat.member is not None and not seat.left for seat in self.state.seats)
        return self.options.people - taken

    @property
    def result(self) -> m.Result | None:
        """Of the match that has just finished, once the server has dealt with it."""
        result, state = self._result, self.state
        current = result is not None and (result.code, result.match) == (self.code, state.match)
        return result if current and state.phase is Phase.FINISHED else None

    @property
    def seconds_left(self) -> float | None:
        """Of the phase, if a timer is running."""
        if self.state.wait_ms is None:
            return None
        return max(0.0, self.state.wait_ms / 1000 - self.state_age)

    @property
    def state_age(self) -> float:
        return time.monotonic() - self._state_at

    @property
    def turning(self) -> dict[int, Direction]:
        """The turn each own snake is about to make."""
        turns = {seat: steering.turning for seat, steering in self._steering.items()}
        return {seat: turn for seat, turn in turns.items() if turn is not None}

    @property
    def wanted_speed(self) -> int:
        """The speed last asked for, which the room's state may not show yet."""
        return self._speed_asked or self.state.speed

    def send(self, message: m.Message) -> None:
        """Once the room has ended, the only answer would be a refusal that hides the reason."""
        if self.ended is None:
            self._send(message)

    def set_speed(self, speed: int) -> None:
        self._speed_asked = speed if self.is_owner else None
        self.send(m.Speed(speed))

    def ask_reasoning(self, seats: tuple[int, ...]) -> None:
        if seats != self._reasoning_asked:
            self._reasoning_asked = seats
            self.send(m.Explain(seats))

    def reasoning(self, seat: int) -> Explanation | None:
        """For the board shown. The last tick's will do for the moment until this one's arrives."""
        board, explanation = self.board, self.explanations.get(seat)
        if board is None or explanation is None or board.outcome is not None:
            return None
        return explanation if board.tick - explanation.tick <= 1 else None

    def rejoin(self, joined: m.Joined) -> None:
        """After a reconnection, the server may have missed or forgotten what was asked of it."""
        self.member, self._speed_asked = joined.member, None
        self.send(m.Explain(self._reasoning_asked))

    def steer(self, player: int, turn: Direction, round_trip: float) -> None:
        """A turn also ends a pause, since the first tick comes too soon to change keys."""
        board, own, state = self.board, self.own_snakes, self.state
        if board is None or player >= len(own):
            return
        if state.paused:
            self.send(m.Pause(False))
        steering = self._steering[own[player]]
        if state.phase is Phase.COUNTDOWN:
            steering.aim(board, own[player], turn)
            self.send(m.Turn(turn, player))
        elif state.phase is Phase.PLAYING and steering.press(
            board, own[player], turn, lag=round_trip, speed=state.speed
        ):
            self.send(m.Turn(turn, player))

    def follow(self, message: m.Message) -> None:
        """Raises MalformedError for what no honest server sends."""
        match message:
            case m.Ticks():
                self._advance(message)
            case m.RoomState():
                self._set_state(message)
            case m.BoardState():
                self._set_board(message)
            case m.Reasoning(explanation):
                self._explain(explanation)
            case m.Result():
                self._result = message

    def end(self, reason: str) -> None:
        self.ended = reason
        if self.recorder is not None:
            self.recorder.end_match()

    def _set_state(self, state: m.RoomState) -> None:
        snakes = len(self.board.snakes) if self.board and self._is_same_game(state) else 0
        if not (
            snakes <= len(state.seats) <= 2 * MAX_SNAKES
            and 1 <= state.speed <= MAX_SPEED
            and 1 <= state.wins_needed <= MAX_ROUNDS
            and state.champion in (None, *range(len(state.seats)))
        ):
            raise MalformedError("the room's state is impossible")
        if not self._is_same_game(state):
            # The seats may have moved, and the board that goes with them comes next.
            self.board, self._in_step = None, False
        self.state, self._state_at = state, time.monotonic()
        if self.recorder is not None and state.phase is Phase.FINISHED:
            self.recorder.end_match()

    def _is_same_game(self, state: m.RoomState) -> bool:
        return (state.match, state.round) == self._game

    def _set_board(self, message: m.BoardState) -> None:
        try:
            board = Board(message.snapshot)
            rule_set(board.settings.rules)
        except (BoardError, SettingsError) as error:
            raise MalformedError(str(error).rstrip(".")) from None
        if len(board.snakes) > len(self.state.seats):
            raise MalformedError("the board has more snakes than the room has seats")
        is_new = self.board is None or len(board.snakes) != len(self.board.snakes)
        self.board, self._in_step, self.last_diff = board, True, None
        self._steering.clear()
        if is_new:
            self._begin_game(board)
        elif self.recorder is not None:
            self.recorder.skip_to(board)

    def _begin_game(self, board: Board) -> None:
        state = self.state
        new_match = state.match != self._game[0]
        self._game = (state.match, state.round)
        self.deaths, self.explanations, self.history = (), {}, LengthHistory()
        self.history.note(board)
        if self.recorder is not None and state.phase is not Phase.FINISHED:
            if new_match:
                self.recorder.begin_match(playing=bool(self.own_snakes))
            seats = state.seats[: len(board.snakes)]
            players = tuple(Player(seat.name, seat.colour, seat.member is None) for seat in seats)
            info = GameInfo(players, state.speed, int(time.time()), own_seat=self.you)
            self.recorder.start_game(info, board)

    def _advance(self, ticks: m.Ticks) -> None:
        board = self.board
        if board is None or not self._in_step:
            return
        try:
            if board.tick + len(ticks.diffs) != ticks.tick:
                raise BoardError("Ticks were missed.")
            for diff in ticks.diffs:
                board.apply(diff)
                self._note(diff, board)
            if ticks.checksum is not None and ticks.checksum != board.checksum():
                raise BoardError("The checksum differs.")
        except BoardError:
            self._in_step = False
            self.resync()

    def resync(self) -> None:
        """Ask for a snapshot, if the board no longer agrees with the server's."""
        if self.board is not None and not self._in_step:
            self.send(m.Resync())

    def _note(self, diff: Diff, board: Board) -> None:
        self.last_diff = diff
        if diff.deaths:
            self.deaths, self.deaths_tick = diff.deaths, board.tick
        for seat, steering in self._steering.items():
            steering.confirm(diff.moves[seat])
        self.history.note(board)
        if self.recorder is not None:
            self.recorder.add(diff, board)

    def _explain(self, explanation: Explanation) -> None:
        board, seat = self.board, explanation.seat
        if board and 0 <= seat < len(board.snakes) and 0 <= explanation.tick <= board.tick:
            repeated = self.explanations.get(seat) == explanation
            self.explanations[seat] = explanation
            if self.recorder is not None and not repeated:
                self.recorder.explain(explanation)
