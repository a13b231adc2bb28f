"""The client's copy of the room that it is in."""

from collections.abc import Callable, Collection

from tailchase_client.model.emotes import RecentEmotes
from tailchase_client.model.history import LengthHistory
from tailchase_client.model.latency import Latency
from tailchase_client.model.match_figures import MatchFigures
from tailchase_client.model.prediction import Frame, Predictor
from tailchase_shared.errors import BoardError, SettingsError
from tailchase_shared.formats.replay import GameInfo, Player
from tailchase_shared.game.board import Board
from tailchase_shared.game.diff import Death, Diff
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import known_rules, rule_set
from tailchase_shared.game.settings import MAX_SNAKES, check_range
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.packing import MalformedError, UnsupportedError
from tailchase_shared.protocol.reasoning import Explanation
from tailchase_shared.protocol.rooms import MAX_ROUNDS, MAX_SPEED, Phase, RoomOptions


class MatchRecorder:
    """What a room tells about its matches, so that they can be replayed. This one keeps nothing."""

    def begin_match(self, *, playing: bool) -> None: ...
    def start_game(self, info: GameInfo, board: Board) -> None: ...
    def skip_to(self, board: Board) -> None: ...
    def add(self, diff: Diff, board: Board) -> None: ...
    def explain(self, explanation: Explanation) -> None: ...
    def end_match(self) -> None: ...
    def drop_match(self) -> None: ...


class ClientRoom:
    """A room's state and board, built from the server's messages, each of which is checked. It
    does no I/O: it is given the means to send, to tell the time and to record."""

    def __init__(
        self,
        joined: m.Joined,
        send: Callable[[m.Message], None],
        clock: Callable[[], float],
        recorder: MatchRecorder | None = None,
        latency: Latency | None = None,
        *,
        stamps: bool = False,
        features: Collection[str] = (),
    ) -> None:
        """`stamps` says whether turns may be stamped, and so whether snakes may be drawn ahead."""
        self.code, self.member, self.options = joined.code, joined.member, _checked(joined.options)
        # The match after which the owner last changed the options.
        self.changed_after: int | None = None
        self.features, self.emotes, self.offer = features, RecentEmotes(clock), m.Offer(open=False)
        self._send, self._clock, self._recorder = send, clock, recorder or MatchRecorder()
        self.state = m.RoomState(Phase.WAITING, (), owner=-1, speed=1)
        self.board: Board | None = None
        # Why this client is no longer in the room.
        self.ended: str | None = None
        self._result: m.Result | None = None
        self._best: m.Best | None = None
        self.figures = MatchFigures()
        # The latest deaths, and the tick they happened on.
        self.deaths: tuple[Death, ...] = ()
        self.deaths_tick = 0
        self.explanations: dict[int, Explanation] = {}
        self.history = LengthHistory()
        # It is called after every tick, even one that is never drawn.
        self.on_tick: Callable[[], None] = lambda: None
        self._latency, self._stamps = latency or Latency(), stamps
        # There is one whenever there is a board.
        self.predictor: Predictor | None = None
        # The numbers of the match and the round that the board belongs to.
        self._round = (0, 0)
        self._state_at = 0.0
        self._in_sync = False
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
        """The seat that is called "you". With two people at one keyboard there is none."""
        own = self.own_snakes
        return own[0] if len(own) == 1 else None

    @property
    def is_running(self) -> bool:
        return self.state.phase is Phase.PLAYING and not self.state.paused

    @property
    def is_paced(self) -> bool:
        """Whether frames follow the client's clock, and not the arrival of ticks."""
        return self.predictor is not None and self.predictor.is_pacing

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
        """The result of the match that has just finished, once the server has sent it."""
        result, state = self._result, self.state
        current = result is not None and (result.code, result.match) == (self.code, state.match)
        return result if current and state.phase is Phase.FINISHED else None

    @property
    def best(self) -> int | None:
        """The player's high score before this match, if they have one in its category."""
        if m.Feature.BEST not in self.features:
            # Such a server tells it only with a result.
            unchanged = self.options.people == 1 and self.changed_after is None
            return self._result.best if self._result is not None and unchanged else None
        best = self._best
        current = best is not None and (best.code, best.match) == (self.code, self.state.match)
        return best.score if best is not None and current else None

    @property
    def seconds_left(self) -> float | None:
        """The time left in this phase, if a timer is running."""
        if self.state.wait_ms is None:
            return None
        return max(0.0, self.state.wait_ms / 1000 - self.state_age)

    @property
    def state_age(self) -> float:
        return self._clock() - self._state_at

    @property
    def wanted_speed(self) -> int:
        """The speed last asked for, which the room's state may not show yet."""
        return self._speed_asked or self.state.speed

    def send(self, message: m.Message) -> None:
        """Nothing is sent once the room has ended, as the refusal would hide why it ended."""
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
        """The bot's reasoning for this tick, or for the last until this one's arrives."""
        board, explanation = self.board, self.explanations.get(seat)
        if board is None or explanation is None or board.outcome is not None:
            return None
        return explanation if board.tick - explanation.tick <= 1 else None

    def rejoin(self, joined: m.Joined) -> None:
        """After a reconnection, the server may have missed or forgotten what was asked of it."""
        self.member, self._speed_asked = joined.member, None
        self.offer = m.Offer(open=False)
        self._set_options(joined.options)
        self.send(m.Explain(self._reasoning_asked))
        if self.is_steering and self.best is None:
            self._ask_best()

    def steer(self, player: int, turn: Direction, ago: float = 0.0) -> None:
        """The key was pressed `ago` seconds ago. A turn also ends a pause, since the first tick
        comes too soon to change keys."""
        own = self.own_snakes
        if self.predictor is None or player >= len(own):
            return
        if self.state.paused:
            self.send(m.Pause(False))
        if message := self.predictor.press(self._now - _ms(ago), player, own[player], turn):
            self.send(message)

    def seconds_until(self, frame_time: int) -> float:
        return frame_time / 1000 - self._clock()

    def frame(self) -> Frame:
        """What to draw now, in a room that has a board."""
        assert self.predictor is not None
        return self.predictor.frame(self._now)

    def follow(self, message: m.Message) -> None:
        """Apply a message from the server. Raises MalformedError if it is impossible."""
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
            case m.Best():
                self._best = message
            case m.Configured(options):
                self._set_options(options)
            case m.Offer():
                self.offer = message
            case m.Emoted():
                self.emotes.add(message)

    def end(self, reason: str) -> None:
        self.ended = reason
        if self.predictor is not None:
            self.predictor.stop()
        self._recorder.end_match()

    def _set_options(self, options: RoomOptions) -> None:
        if options != self.options:
            self.options, self.changed_after = _checked(options), self.state.match

    def _set_state(self, state: m.RoomState) -> None:
        snakes = len(self.board.snakes) if self.board and self._is_same_round(state) else 0
        if not (
            snakes <= len(state.seats) <= 2 * MAX_SNAKES
            and 1 <= state.speed <= MAX_SPEED
            and 1 <= state.wins_needed <= MAX_ROUNDS
            and state.champion in (None, *range(len(state.seats)))
        ):
            raise MalformedError("the room's state is impossible")
        if not self._is_same_round(state):
            if self.options.is_daily and self.board and self.board.outcome is None:
                # Restarts would soon push every other replay out of the library.
                self._recorder.drop_match()
                # After a crash the same match is played again, and needs a new recording.
                self._round = (0, 0)
            # The seats may have moved, and the board that goes with them comes next.
            self.board, self.predictor, self._in_sync = None, None, False
        self.state, self._state_at = state, self._clock()
        self._share_state()
        if state.phase is Phase.FINISHED:
            self._recorder.end_match()

    @property
    def _now(self) -> int:
        return _ms(self._clock())

    def _share_state(self) -> None:
        if self.predictor is not None:
            wait = _ms(self.seconds_left or 0)
            self.predictor.set_state(self._now, self.state, self.own_snakes, wait)

    def _is_same_round(self, state: m.RoomState) -> bool:
        return (state.match, state.round) == self._round

    def _set_board(self, message: m.BoardState) -> None:
        try:
            board = Board(message.snapshot)
            rule_set(board.settings.rules)
        except (BoardError, SettingsError) as error:
            raise MalformedError(str(error).rstrip(".")) from None
        if len(board.snakes) > len(self.state.seats):
            raise MalformedError("the board has more snakes than the room has seats")
        is_new = self.board is None or len(board.snakes) != len(self.board.snakes)
        self.board, self._in_sync = board, True
        if is_new or self.predictor is None:
            self._begin_round(board)
        else:
            self.predictor.skip_to(board)
            self._recorder.skip_to(board)
        self._note_figures(board)
        self._share_state()

    def _begin_round(self, board: Board) -> None:
        state = self.state
        new_match = state.match != self._round[0]
        self._round = (state.match, state.round)
        self.deaths, self.explanations, self.history = (), {}, LengthHistory()
        # An AI-only room keeps no steady pace that a clock could follow.
        enabled = self._stamps and self.options.people > 0
        self.predictor = Predictor(board, self._latency, enabled=enabled)
        self.history.note(board)
        if new_match:
            self.figures = MatchFigures()
        if state.phase is not Phase.FINISHED:
            if new_match:
                self._ask_best()
                self._recorder.begin_match(playing=bool(self.own_snakes))
            seats = state.seats[: len(board.snakes)]
            players = tuple(Player(seat.name, seat.colour, seat.member is None) for seat in seats)
            info = GameInfo(players, state.speed, own_seat=self.you)
            self._recorder.start_game(info, board)

    def _ask_best(self) -> None:
        """Only a match with one person in it has high scores."""
        seats = self.state.seats[: len(self.board.snakes)] if self.board else ()
        alone = self.you is not None and sum(seat.member is not None for seat in seats) == 1
        if m.Feature.BEST in self.features and alone and not self.options.is_daily:
            self.send(m.AskBest())

    def _note_figures(self, board: Board) -> None:
        if self.state.phase is Phase.COUNTDOWN:
            self.figures.start(self.state.round, self.state.seats, board)
        self.figures.follow(self.state.round, self.state.seats, board, self.state.speed)

    def _advance(self, ticks: m.Ticks) -> None:
        board = self.board
        if board is None or not self._in_sync:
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
            self._in_sync = False
            self.resync()

    def resync(self) -> None:
        """Ask for a snapshot, if the board no longer agrees with the server's."""
        if self.board is not None and not self._in_sync:
            self.send(m.Resync())

    def _note(self, diff: Diff, board: Board) -> None:
        if diff.deaths:
            self.deaths, self.deaths_tick = diff.deaths, board.tick
        if self.predictor is not None:
            self.predictor.confirm(self._now, diff)
        self.history.note(board)
        self._note_figures(board)
        self._recorder.add(diff, board)
        self.on_tick()

    def _explain(self, explanation: Explanation) -> None:
        board, seat = self.board, explanation.seat
        if board and 0 <= seat < len(board.snakes) and 0 <= explanation.tick <= board.tick:
            repeated = self.explanations.get(seat) == explanation
            self.explanations[seat] = explanation
            if not repeated:
                self._recorder.explain(explanation)


def _checked(options: RoomOptions) -> RoomOptions:
    """Raises UnsupportedError if this client could not show a match with these options."""
    if (rules := options.settings.rules) not in known_rules():
        raise UnsupportedError(f"Its rules are {rules[:32]!r}")
    try:
        options.settings.check()
        check_range("The number of players", options.people, 0, MAX_SNAKES)
    except SettingsError as error:
        raise UnsupportedError(str(error).rstrip(".")) from None
    return options


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
