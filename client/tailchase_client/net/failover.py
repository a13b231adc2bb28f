"""Finding another node of the site when the client's node has gone."""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed

from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.handshake import Handshake, Login, connect
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.messages import Nodes

_GAP_SECONDS = 1.0
_ANSWER_SECONDS = 2.0


class Failover:
    """Knows the site's other nodes, and is false if there are none."""

    def __init__(self, urls: Sequence[str] = ()) -> None:
        """`urls` come from a `nodes` message, which lists the client's own node first."""
        self._urls = urls
        self._asked_at = 0.0
        # Whether the node said that it was stopping.
        self.node_left = False

    def __bool__(self) -> bool:
        return len(self._urls) > 1

    async def find(self, login: Login, token: str | None, *, at_once: bool) -> Handshake | None:
        """Connect to another node. Unless `at_once`, that node must have the token's place, or
        have lost the client's own node, which may otherwise still be holding it."""
        at_once = at_once or self.node_left
        if not self or (not at_once and time.monotonic() < self._asked_at + _GAP_SECONDS):
            return None
        self._asked_at = time.monotonic()
        with suppress(TailchaseError):
            handshake = await connect(login.at(random.choice(self._urls[1:])), token)
            if handshake.welcome.resumed:
                self.node_left = False
                return handshake
            with ExitStack() as unless_kept:
                unless_kept.callback(handshake.websocket.transport.abort)
                urls = await _nodes_known(handshake)
                if urls and (at_once or self._urls[0] not in urls):
                    self._urls, self.node_left = urls, False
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
