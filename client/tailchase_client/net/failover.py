"""Finding another node of the site when the client's node has gone."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed

from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.handshake import Handshake, Login, connect
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.messages import Nodes

_GAP_SECONDS = 1.0
_ANSWER_SECONDS = 2.0
_FORMER_NODES_KEPT = 8


class Failover:
    """Knows the site's other nodes, and is false if there are none."""

    def __init__(self) -> None:
        self._own = ""
        # In the order in which they are tried.
        self._others: deque[str] = deque()
        self._asked_at = 0.0
        # Whether the node said that it was stopping.
        self.node_left = False

    def __bool__(self) -> bool:
        return bool(self._others)

    def learn(self, urls: Sequence[str]) -> None:
        """`urls` come from a `nodes` message, which lists the client's own node first. Nodes that
        it no longer lists are tried last, as they may be back by the time they are needed."""
        if not urls:
            return
        former = [url for url in (self._own, *self._others) if url and url not in urls]
        listed = random.sample(urls[1:], len(urls) - 1)
        self._own, self._others = urls[0], deque(listed + former[:_FORMER_NODES_KEPT])
        self.node_left = False

    async def find(self, login: Login, token: str | None, *, at_once: bool) -> Handshake | None:
        """Connect to another node. Unless `at_once`, that node must have the token's place, or
        have lost the client's own node, which may otherwise still be holding it."""
        at_once = at_once or self.node_left
        if not self or (not at_once and time.monotonic() < self._asked_at + _GAP_SECONDS):
            return None
        self._asked_at = time.monotonic()
        url = self._others[0]
        self._others.rotate(-1)
        with suppress(TailchaseError):
            handshake = await connect(login.at(url), token)
            if handshake.welcome.resumed:
                self.node_left = False
                return handshake
            with ExitStack() as unless_kept:
                unless_kept.callback(handshake.websocket.transport.abort)
                urls = await _nodes_known(handshake)
                if urls and (at_once or self._own not in urls):
                    self.learn(urls)
                    unless_kept.pop_all()
                    return handshake
        return None


async def _nodes_known(handshake: Handshake) -> tuple[str, ...] | None:
    with suppress(TimeoutError, ConnectionClosed):
        async with asyncio.timeout(_ANSWER_SECONDS):
            async for frame in handshake.websocket:
                if isinstance(message := decode_from_server(frame), Nodes):
                    return message.urls
    return None
