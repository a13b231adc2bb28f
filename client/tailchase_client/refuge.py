"""Finding another node of the site when one's own has gone."""

import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from websockets.exceptions import ConnectionClosed

from tailchase_client.dialling import Call, Login, dial
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.codec import decode_from_server
from tailchase_shared.protocol.messages import Nodes

_GAP_SECONDS = 1.0
_ANSWER_SECONDS = 2.0


class Refuges:
    def __init__(self, urls: Sequence[str] = ()) -> None:
        """From a `nodes` message, where the client's own comes first."""
        self._urls = urls
        self._asked_at = 0.0
        # The node said that it was stopping.
        self.node_left = False

    def __bool__(self) -> bool:
        return len(self._urls) > 1

    async def find(self, login: Login, *, at_once: bool) -> Call | None:
        """A call to another node. Unless `at_once`, only if that one has also lost sight of the
        client's own: while the site still sees it, a seat is waiting there."""
        at_once = at_once or self.node_left
        if not self or (not at_once and time.monotonic() < self._asked_at + _GAP_SECONDS):
            return None
        self._asked_at = time.monotonic()
        with suppress(TailchaseError):
            call = await dial(login.at(random.choice(self._urls[1:])))
            with ExitStack() as unless_kept:
                unless_kept.callback(call.line.transport.abort)
                urls = await _nodes_known(call)
                if urls and (at_once or self._urls[0] not in urls):
                    self._urls, self.node_left = urls, False
                    unless_kept.pop_all()
                    return call
        return None


async def _nodes_known(call: Call) -> tuple[str, ...] | None:
    with suppress(TimeoutError, ConnectionClosed):
        message = decode_from_server(await asyncio.wait_for(call.line.recv(), _ANSWER_SECONDS))
        if isinstance(message, Nodes):
            return message.urls
    return None
