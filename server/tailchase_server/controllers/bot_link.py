"""The way to a bot that has dialled in: questions out, and answers back to whoever asked."""

import asyncio
import time
from collections.abc import Callable
from itertools import count
from typing import Protocol

from tailchase_shared.protocol.base import Message
from tailchase_shared.protocol.codec import encode
from tailchase_shared.protocol.dial_in import BotAsk, BotMove, BotReady, BotStart
from tailchase_shared.protocol.messages import RefusedError

Answer = BotReady | BotMove

# Whole boards can be large, and anyone may connect a bot that asks for them as fast as it can.
BYTES_PER_SECOND = 256 << 10
_BURST_SECONDS = 0.25


class BotConnection(Protocol):
    """A bot's websocket. Nothing here waits."""

    def deliver(self, frame: bytes) -> None:
        """Send the frame, or end the connection."""

    def expect_answer(self) -> None:
        """Let one more small frame pass the rate limit."""

    def refuse(self, refusal: RefusedError) -> None:
        """Say why, and hang up."""


class BotLink:
    """Matches one connection's answers to its questions, of which each game has one open at most.

    An answer that is late, repeated or for no known game is ignored. A link that is closed stays
    closed: a bot that comes back has a new one.
    """

    def __init__(self, connection: BotConnection | None = None) -> None:
        """With no connection, it stands for a bot that is not there."""
        self._connection = connection
        # As in its last `enter_bot`.
        self.version = ""
        self.wants_boards = False
        self.on_declined: Callable[[], None] = lambda: None
        self._games = count(1)
        # When all that was sent will have been paid for.
        self._paid_at = 0.0
        # By game: the tick that is asked about, or None for the start, and who waits.
        self._questions: dict[int, tuple[int | None, asyncio.Future[Answer | None]]] = {}

    @property
    def closed(self) -> bool:
        return self._connection is None

    def new_game(self) -> int:
        return next(self._games)

    def send(self, message: Message) -> None:
        if self._connection is not None:
            frame, earliest = encode(message), time.monotonic() - _BURST_SECONDS
            self._paid_at = max(self._paid_at, earliest) + len(frame) / BYTES_PER_SECOND
            self._connection.deliver(frame)

    async def pace(self) -> None:
        """Wait until the next question keeps within `BYTES_PER_SECOND`."""
        if (wait := self._paid_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)

    def ask(self, question: BotStart | BotAsk) -> asyncio.Future[Answer | None]:
        """Its answer, or None once the link is closed or the question is forgotten."""
        self.forget(question.game)
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        if self._connection is None:
            answer.set_result(None)
        else:
            tick = question.tick if isinstance(question, BotAsk) else None
            self._questions[question.game] = tick, answer
            self._connection.expect_answer()
            self.send(question)
        return answer

    def receive(self, answer: Answer) -> None:
        tick = answer.tick if isinstance(answer, BotMove) else None
        if answer.game in self._questions and self._questions[answer.game][0] == tick:
            self._questions.pop(answer.game)[1].set_result(answer)
            if isinstance(answer, BotReady) and not answer.ready:
                self.on_declined()

    def forget(self, game: int) -> None:
        """Stop waiting for this game's answer."""
        if game in self._questions:
            self._questions.pop(game)[1].set_result(None)

    def close(self, refusal: RefusedError | None = None) -> None:
        """The connection has ended or, with a refusal, is to end now."""
        connection, self._connection = self._connection, None
        if connection is not None and refusal is not None:
            connection.refuse(refusal)
        for game in list(self._questions):
            self.forget(game)
