"""A greeted connection, for commands that ask a server for something."""

import asyncio
from typing import Self, TypeVar

from websockets.exceptions import ConnectionClosed

from tailchase_shared.errors import TailchaseError
from tailchase_shared.net.handshake import Handshake, Login, UnreachableError, connect
from tailchase_shared.protocol.base import Message
from tailchase_shared.protocol.codec import decode_from_server, encode
from tailchase_shared.protocol.messages import Error, Nodes, Redirect, RefusedError, Welcome
from tailchase_shared.protocol.packing import MalformedError

Answer = TypeVar("Answer", bound=Message)

ANSWER_SECONDS = 30.0
# Nodes can disagree for a moment about which of them serves a request.
_MAX_REDIRECTS = 3


class Channel:
    """Connects on entering `async with`, and closes on leaving it.

    Everything raises UnreachableError if the server cannot be reached or is lost, and RefusedError
    if it turns the connection down.
    """

    _handshake: Handshake

    def __init__(self, login: Login) -> None:
        # Once connected, it holds the address that was reached in the end.
        self.login = login
        # The site's nodes, if the server has named them.
        self.nodes: tuple[str, ...] = ()

    async def __aenter__(self) -> Self:
        await self._connect(self.login)
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._handshake.websocket.close()

    @property
    def welcome(self) -> Welcome:
        return self._handshake.welcome

    async def send(self, message: Message) -> None:
        try:
            await self._handshake.websocket.send(encode(message))
        except ConnectionClosed:
            raise self._lost() from None

    async def receive(self) -> Message:
        """The next message that this version knows, which may be an error that is not fatal."""
        message = None
        while message is None:
            try:
                message = decode_from_server(await self._handshake.websocket.recv())
            except ConnectionClosed:
                raise self._lost() from None
            except MalformedError as error:
                problem = f"The server sent a message that this version cannot read: {error}."
                raise TailchaseError(problem) from None
        if isinstance(message, Error) and message.fatal:
            raise RefusedError(message.code, message.message)
        if isinstance(message, Nodes):
            self.nodes = message.urls
        return message

    async def ask(self, request: Message, kind: type[Answer]) -> Answer:
        """The first message of this kind, from whichever node of a site serves the request.
        Others that come before it are dropped, and an error is raised as RefusedError."""
        for _ in range(_MAX_REDIRECTS):
            await self.send(request)
            answer = await self._answer(kind)
            if isinstance(answer, kind):
                return answer
            assert isinstance(answer, Redirect)
            await self._handshake.websocket.close()
            await self._connect(self.login.at(answer.url))
        raise UnreachableError("The site's servers keep sending you on to each other.")

    async def _connect(self, login: Login) -> None:
        self._handshake = await connect(login)
        self.login = self._handshake.login

    async def _answer(self, kind: type[Message]) -> Message:
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                while not isinstance(message := await self.receive(), kind | Redirect):
                    if isinstance(message, Error):
                        raise RefusedError(message.code, message.message)
                return message
        except TimeoutError:
            raise UnreachableError(f"{self.login.address} did not answer in time.") from None

    def _lost(self) -> UnreachableError:
        return UnreachableError(f"The connection to {self.login.address} was lost.")
