"""A client and a server on a simulated clock and network, with a record of the client's side."""

import heapq
from itertools import count
from random import Random

import msgpack
from msgspec.structs import replace

from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.latency import Latency
from tailchase_shared.game.board import Board
from tailchase_shared.game.rules import rule_set
from tailchase_shared.game.turns import TurnQueue
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.rooms import Phase, RoomOptions, SeatView

MEMBER = 1
COUNTDOWN_MS = 1000


class Path:
    """One direction of a link. Like TCP, it delivers in order."""

    def __init__(self, delay, jitter, rng):
        self.delay, self._jitter, self._rng = delay, jitter, rng
        self.blocked_until = 0

    def arrival(self, now):
        delay = self.delay + int(self._rng.random() * (self._jitter + 1))
        self.blocked_until = max(self.blocked_until, now + delay)
        return self.blocked_until


class Simulation:
    """One round. The server plays by the real rules and turn queues, and the client draws whenever
    the terminal client would. `events` is what a recorded case holds."""

    def __init__(self, board, *, own=(0,), speed=8, round_trip=150, jitter=0, stamps=True, seed=1):
        self.now, self.events, self.frames, self.stamps = 0, [], [], stamps
        self._agenda, self._order, self._rng = [], count(), Random(seed)
        self.up, self.down = (Path(round_trip // 2, jitter // 2, self._rng) for _ in range(2))
        self.board, self._rules = Board(board.snapshot()), rule_set(board.settings.rules)
        self.queues = [TurnQueue() for _ in board.snakes]
        # Each snake's body on the server after each tick.
        self.bodies = {0: [list(snake.body) for snake in board.snakes]}
        self._own, self._run, self._wake, self._scripts = own, 0, None, {}
        seats = tuple(
            SeatView(f"seat {seat}", seat, MEMBER if seat in own else None)
            for seat in range(len(board.snakes))
        )
        self._state = m.RoomState(Phase.COUNTDOWN, seats, MEMBER, speed, match=1, round=1)
        joined = m.Joined("CODE", MEMBER, "token", RoomOptions(board.settings))
        self.latency = Latency()
        self.room = ClientRoom(
            joined, self._send, lambda: self.now / 1000, latency=self.latency, stamps=stamps
        )
        for moment in (0, 100, 200):
            self.at(moment, self._ping)
        self.at(1000, self._keep_pinging)
        self.at(500, self._count_down)

    def at(self, moment, action, *arguments):
        heapq.heappush(self._agenda, (moment, next(self._order), action, arguments))

    def showing(self, tick, action, *arguments, after=10):
        """Do something `after` milliseconds into the first frame that reaches `tick`."""
        self._scripts.setdefault(tick, []).append((after, action, arguments))

    def keys(self, tick, *turns, player=0, after=10, gap=5):
        for place, turn in enumerate(turns):
            self.showing(tick, self.press, turn, player, after=after + place * gap)

    def run(self, ticks):
        """Play until the client has that tick, or the round's end."""
        while not (board := self.room.board) or (board.tick < ticks and board.outcome is None):
            self.now, _, action, arguments = heapq.heappop(self._agenda)
            action(*arguments)
        return self

    # The client.

    def press(self, turn, player=0, ago=0):
        key = {"player": player, "direction": int(turn), "pressed_at": self.now - ago}
        self.events.append({"at": self.now, "key": key, "sent": []})
        self.room.steer(player, turn, ago / 1000)
        self._draw()

    def _send(self, message):
        self.events[-1]["sent"].append(msgpack.unpackb(encode(message)))
        self.at(self.up.arrival(self.now), self._serve, message)

    def _keep_pinging(self):
        self._ping()
        self.at(self.now + 1000, self._keep_pinging)

    def _ping(self):
        self.at(self.up.arrival(self.now), self._serve, m.Ping(self.now))

    def _receive(self, message):
        if isinstance(message, m.Pong):
            self.events.append({"at": self.now, "round_trip": self.now - message.id})
            self.latency.add(self.now - message.id)
            return
        self.events.append({"at": self.now, "message": msgpack.unpackb(encode(message))})
        self.room.follow(message)
        if self.room.board and not (isinstance(message, m.Ticks) and self.room.is_paced):
            self._draw()

    def _draw_if_due(self):
        if self._wake == self.now:
            self._draw()

    def _draw(self):
        frame = self.room.frame()
        snakes = [
            {"seat": seat, "body": list(snake.body), "facing": int(snake.facing)}
            for seat, snake in frame.snakes.items()
        ]
        drawn = {
            "tick": frame.tick,
            "board_tick": frame.board.tick,
            "snakes": snakes,
            "food": sorted(frame.food),
            "fed": sorted(frame.fed),
            "counting_down": frame.counting_down,
            "died_late": self.room.predictor.died_late,
            "next_at": frame.next_at,
        }
        self.events.append({"at": self.now, "frame": drawn})
        self.frames.append({"at": self.now, **drawn})
        self._wake = frame.next_at
        if frame.next_at is not None:
            self.at(frame.next_at, self._draw_if_due)
        for tick in [tick for tick in self._scripts if tick <= frame.tick]:
            for after, action, arguments in self._scripts.pop(tick):
                self.at(self.now + after, action, *arguments)

    # The server.

    def announce(self, **changes):
        self._state = replace(self._state, **changes)
        self._tell(self._state)

    def pause(self, paused=True):
        self.announce(paused=paused)
        self._restart()

    def send_board(self):
        self._tell(m.BoardState(self.board.snapshot()))

    def stall(self, path, milliseconds):
        path.blocked_until = self.now + milliseconds

    def freeze(self, milliseconds):
        """The server stops, and writes off the time that it loses."""
        self._run += 1
        self.at(self.now + milliseconds, self._restart)

    def _tell(self, message):
        self.at(self.down.arrival(self.now), self._receive, message)

    def _count_down(self):
        self.announce(wait_ms=COUNTDOWN_MS)
        self.send_board()
        self.at(self.now + COUNTDOWN_MS, self._begin)

    def _begin(self):
        self.announce(phase=Phase.PLAYING, wait_ms=None)
        self._restart()

    def _restart(self):
        self._run += 1
        self._plan_tick(self._run, self.now)

    def _plan_tick(self, run, last):
        deadline = last + 1000 / self._state.speed
        self.at(round(deadline), self._tick, run, deadline)

    def _tick(self, run, deadline):
        board = self.board
        if run != self._run or self._state.paused or board.outcome is not None:
            return
        moves = [queue.pop(board, seat) for seat, queue in enumerate(self.queues)]
        diff = self._rules.step(board, moves, self._rng)
        board.apply(diff)
        self.bodies[board.tick] = [list(snake.body) for snake in board.snakes]
        self._tell(m.Ticks(board.tick, (diff,)))
        self._plan_tick(run, deadline)

    def _serve(self, message):
        if isinstance(message, m.Ping):
            self._tell(m.Pong(message.id))
        elif isinstance(message, m.Pause):
            self.pause(message.paused)
        elif not self._state.paused:
            seat, board = self._own[message.player], self.board
            if self._state.phase is Phase.PLAYING:
                self.queues[seat].push(board, seat, message.direction, message.tick)
            elif not board.is_reversal(seat, message.direction):
                self.queues[seat].clear()
                self.queues[seat].push(board, seat, message.direction)
