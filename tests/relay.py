"""A TCP relay on loopback that can delay, stall and cut what passes through it."""

import asyncio
from contextlib import suppress
from random import Random


class Relay:
    def __init__(self, target, delay=0.0, jitter=0.0):
        """`delay` and up to `jitter` seconds are added in each direction."""
        self._target, self._delay, self._jitter = target, delay, jitter
        self._rng = Random(1)
        self._writers, self._silenced, self._tasks = [], set(), set()
        self.accepting = True
        # Called with each piece on its way to a client, just before it is written.
        self.on_downstream = lambda data: None

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *exception):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()

    def go_silent(self):
        """The present connections stay open, and carry nothing more."""
        self._silenced.update(self._writers)

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        self._writers.append(writer)
        if not self.accepting:
            writer.transport.abort()
            return
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
            self._writers.append(far_writer)
            await asyncio.gather(
                self._carry(reader, far_writer, lambda data: None),
                self._carry(far_reader, writer, lambda data: self.on_downstream(data)),
            )
        writer.close()

    async def _carry(self, reader, writer, observe):
        loop, due = asyncio.get_running_loop(), 0.0

        def deliver(data):
            if writer not in self._silenced and not writer.is_closing():
                observe(data)
                writer.write(data) if data else writer.close()

        while True:
            data = b""
            with suppress(OSError):
                data = await reader.read(1 << 16)
            # Like TCP itself, it never lets a piece overtake another.
            due = max(due + 1e-6, loop.time() + self._delay + self._rng.uniform(0, self._jitter))
            loop.call_at(due, deliver, data)
            if not data:
                await asyncio.sleep(due - loop.time() + 1e-3)
                return
