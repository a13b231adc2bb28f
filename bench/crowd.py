"""Thousands of clients in one thread, for bench/load.py.

They speak just enough WebSocket to be cheaper than the server they measure.
"""

import os
import selectors
import socket
import time
from collections import deque
from contextlib import suppress
from functools import lru_cache, partial
from itertools import count

from tailchase_client.net.connection import PING_SECONDS, SPECTATOR_PINGS
from tailchase_server.bots.safety import contested, open_moves
from tailchase_shared.game.board import Board
from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.rooms import Phase

_PATIENCE_SECONDS = 40
_RETRY_SECONDS = 0.6
_POLL_SECONDS = 0.001
_UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: bench\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
_BINARY, _PING, _PONG = 0x82, 0x89, 0x8A
_MASKED, _LONG = 0x80, 126

# A room's members all get the same bytes, and rooms on the same tick often do.
decode = lru_cache(maxsize=1 << 15)(decode_from_server)
_PONG_MESSAGE = encode(m.Pong(0))[:6]
# These keep spectators from all pinging in the same second.
_numbers = count()


def total(clients, field):
    return sum(getattr(client, field) for client in clients)


class Listener:
    """Reads whatever comes."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.bytes = 0

    def receive(self, data):
        self.bytes += len(data)


class Client(Listener):
    """Greets, sends `request`, and then follows its room on a board of its own, which it checks
    against every checksum. With a seat, it plays."""

    def __init__(self, port, name, request):
        super().__init__(port)
        self._opening = [m.Hello(m.PROTOCOL_VERSION, name, secret=os.urandom(32)), request]
        self._request, self._refused_at, self.refusals = request, None, []
        self._unread = b""
        self.joined = self.board = self._seat = None
        self.ticks = self.frames = self.turns = self.checked = self.wrong = 0
        self._pings = next(_numbers)
        self.socket.sendall(_UPGRADE)

    def send(self, message):
        self._write(_BINARY, encode(message))

    def ping(self):
        self._pings += 1
        if self._seat is not None or not self._pings % SPECTATOR_PINGS:
            self.send(m.Ping(time.perf_counter_ns() // 1000))

    def ask_again(self):
        """A server that is too busy for a room may have time once its newest rooms have settled."""
        if self._refused_at is not None and time.monotonic() > self._refused_at + _RETRY_SECONDS:
            self._refused_at = None
            self.send(self._request)

    def receive(self, data):
        data = self._unread + data
        if self._opening and b"\r\n\r\n" in data:
            head, _, data = data.partition(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 101"), head
            while self._opening:
                self.send(self._opening.pop(0))
        while not self._opening and len(data) >= 2:
            start, size = (4, int.from_bytes(data[2:4])) if data[1] == _LONG else (2, data[1])
            if len(data) < start + size:
                break
            kind, payload, data = data[0], data[start : start + size], data[start + size :]
            self.frames += 1
            if kind == _PING:
                self._write(_PONG, payload)
            elif not payload.startswith(_PONG_MESSAGE):
                self._follow(decode(payload))
        self._unread = data

    def _write(self, kind, payload):
        size = len(payload)
        length = [_MASKED | size] if size < _LONG else [_MASKED | _LONG, *size.to_bytes(2)]
        # A mask of zeros leaves the payload as it is.
        self.socket.sendall(bytes([kind, *length, 0, 0, 0, 0]) + payload)

    def _follow(self, message):
        match message:
            case m.Ticks():
                self._advance(message)
            case m.Joined():
                self.joined = message
            case m.BoardState():
                self.board = Board(message.snapshot)
            case m.RoomState():
                members = [seat.member for seat in message.seats]
                if self.joined.member in members:
                    self._seat = members.index(self.joined.member)
                    if message.phase is Phase.FINISHED and not message.seats[self._seat].ready:
                        self.send(m.Ready())
            case m.Error(code=m.Reason.FULL, request="create"):
                self.refusals.append(message.message)
                self._refused_at = time.monotonic()
            case m.Error() | m.Left():
                raise RuntimeError(message)

    def _advance(self, ticks):
        board = self.board
        for diff in ticks.diffs:
            board.apply(diff)
        self.ticks += len(ticks.diffs)
        self.checked += ticks.checksum is not None
        self.wrong += board.tick != ticks.tick or (
            ticks.checksum is not None and ticks.checksum != board.checksum()
        )
        if self._seat is not None and board.outcome is None:
            self._steer(board, board.snakes[self._seat])

    def _steer(self, board, snake):
        """Towards the food, in straight lines, and clear of the rival's head."""
        food = next(iter(board.food), snake.head)
        if self._may_go_straight(board, snake, food):
            return
        risky = contested(board, self._seat)

        def cost(option):
            move, cell = option
            return cell in risky, board.grid.distance(cell, food), move != snake.heading

        move, _ = min(open_moves(board, self._seat), key=cost, default=(snake.heading, None))
        if move != snake.heading:
            self.turns += 1
            self.send(m.Turn(move))

    def _may_go_straight(self, board, snake, food):
        """A quick test that settles most ticks, and only as the full comparison would."""
        head, distance = snake.head, board.grid.distance
        ahead = board.grid.step(head, snake.heading)
        if ahead is None or distance(ahead, food) >= distance(head, food):
            return False
        for other, covered in zip(board.snakes, board.covered, strict=True):
            if ahead in covered or (other is not snake and distance(ahead, other.head) == 1):
                return False
        return True


class Onlooker(Client):
    """A spectator that keeps no board, and checks only that no tick is missing."""

    _tick = None

    def _follow(self, message):
        if type(message) is m.Ticks:
            count = len(message.diffs)
            self.ticks += count
            self.wrong += message.tick != self._tick + count
            self._tick = message.tick
        elif type(message) is m.BoardState:
            self._tick = message.snapshot.tick
        else:
            super()._follow(message)


def _have_entered(clients):
    for client in clients:
        client.ask_again()
    return all(client.joined for client in clients)


class Crowd:
    def __init__(self, *, pinging):
        """With `pinging`, each client measures its round trip as often as real ones do."""
        self._selector = selectors.DefaultSelector()
        self._pinging = pinging
        self._pings = deque()
        self._pinged_at = time.monotonic()

    def add(self, listener):
        self._selector.register(listener.socket, selectors.EVENT_READ, listener)
        return listener

    def enter(self, port, requests, at_once=50, kind=Client):
        """A client for each request, once all are in their rooms."""
        clients = []
        for start in range(0, len(requests), at_once):
            batch = [
                self.add(kind(port, f"client {number}", request))
                for number, request in enumerate(requests[start : start + at_once], start)
            ]
            try:
                self.run_until(partial(_have_entered, batch))
            except TimeoutError as error:
                for refusal in {refusal for client in batch for refusal in client.refusals}:
                    error.add_note(refusal)
                raise
            clients += batch
            self._pings += batch if self._pinging else []
        return clients

    def run_for(self, seconds):
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self._turn()

    def run_until(self, condition):
        end = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > end:
                raise TimeoutError("The server did not take the load in time.")
            self._turn()

    def close(self):
        for key in list(self._selector.get_map().values()):
            with suppress(OSError):
                key.fileobj.close()
        self._selector.close()

    def _turn(self):
        # Waiting on the sockets would have the server pay to wake this process, as over a real
        # network it never does.
        time.sleep(_POLL_SECONDS)
        for key, _ in self._selector.select(0):
            data = key.fileobj.recv(1 << 14)
            if not data:
                raise ConnectionError("The server dropped a client.")
            key.data.receive(data)
        now = time.monotonic()
        gap = PING_SECONDS / max(1, len(self._pings))
        while self._pings and self._pinged_at + gap <= now:
            self._pinged_at += gap
            self._pings[0].ping()
            self._pings.rotate()
        if not self._pings:
            self._pinged_at = now
