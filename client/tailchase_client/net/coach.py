"""The client's end of the coach, a child process that runs the engine."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import cast

from tailchase_client.net.local_server import log_file, start_server
from tailchase_shared.errors import TailchaseError
from tailchase_shared.process import Child
from tailchase_shared.protocol.coach import (
    COACH_MODULE,
    Answer,
    Ask,
    Compiling,
    Done,
    Reply,
    Request,
)
from tailchase_shared.protocol.coach.base import Answered, Question

# How long a request waits for the one that it cancels. Compiling and some searches cannot be
# interrupted, so then the process is replaced.
_PATIENCE_SECONDS = 1.0


class Coach:
    """Answers one request at a time: a new one ends the answers to the one before.

    Its process starts when it is first needed, starts again if it has died, and cannot outlive
    the client. A refusal or a crash is raised as a TailchaseError.
    """

    def __init__(self, on_compiling: Callable[[int], object] = lambda percent: None) -> None:
        """`on_compiling` is told the percentage while a request waits for a compilation."""
        self._on_compiling = on_compiling
        self._child: Child[Reply] | None = None
        self._starting = asyncio.Lock()
        self._number = 0
        self._idle = asyncio.Event()
        self._replies: asyncio.Queue[Answer | Compiling | Done] = asyncio.Queue()

    async def start(self) -> Child[Reply]:
        """Start the process unless it is running. Calling this early shortens the first wait."""
        async with self._starting:
            if self._child is None:
                try:
                    self._child = await start_server(COACH_MODULE, Reply)
                except OSError as error:
                    raise TailchaseError(f"The coach could not start: {error.strerror}.") from None
                self._idle.set()
                self._reader = asyncio.create_task(self._read(self._child))
            return self._child

    async def stream(self, request: Question[Answered]) -> AsyncGenerator[Answered, None]:
        """Each answer as it comes. Closing this, or cancelling its reader, cancels the work."""
        self._replies.put_nowait(Done())
        replies = self._replies = asyncio.Queue()
        number = self._number = self._number + 1
        await self._cancel_work(number)
        child = await self.start() if number == self._number else None
        if child is None or number != self._number:
            return
        self._idle.clear()
        child.send(Ask(number, cast(Request, request)))
        try:
            while not isinstance(reply := await replies.get(), Done) and number == self._number:
                if isinstance(reply, Compiling):
                    self._on_compiling(reply.percent)
                else:
                    yield cast(Answered, reply)
        finally:
            if number == self._number:
                child.send(Ask(number))
        if isinstance(reply, Done) and reply.refusal is not None:
            raise TailchaseError(reply.refusal)

    async def ask(self, request: Question[Answered]) -> Answered:
        """The first answer. It is an error if a newer request comes before it."""
        async with aclosing(self.stream(request)) as answers:
            async for answer in answers:
                return answer
        raise TailchaseError("The coach gave no answer.")

    async def stop(self) -> None:
        """End the process, and with it any answers that are being read."""
        self._replies.put_nowait(Done())
        self._number += 1
        await self._end_child()

    async def _cancel_work(self, number: int) -> None:
        if self._child is None or self._idle.is_set():
            return
        self._child.send(Ask(number))
        try:
            await asyncio.wait_for(self._idle.wait(), _PATIENCE_SECONDS)
        except TimeoutError:
            if number == self._number:
                await self._end_child()

    async def _end_child(self) -> None:
        async with self._starting:
            child, self._child = self._child, None
            if child is not None:
                self._reader.cancel()
                await child.stop()

    async def _read(self, child: Child[Reply]) -> None:
        with suppress(EOFError):
            while True:
                reply = await child.receive()
                if isinstance(reply.content, Done):
                    self._idle.set()
                if reply.number == self._number:
                    self._replies.put_nowait(reply.content)
        self._child = None
        self._replies.put_nowait(Done(f"The coach stopped unexpectedly. See {log_file()}."))
        await child.stop()
