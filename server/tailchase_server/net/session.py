"""One connection's conversation: the greeting, then requests until it ends."""

import asyncio
import hashlib
import hmac
from functools import partial

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from tailchase_server import metrics
from tailchase_server.net.gate import Gate
from tailchase_server.net.link import Link
from tailchase_server.net.requests import COSTLY, Requests
from tailchase_server.play.lobby import SHUTTING_DOWN, Lobby
from tailchase_server.play.member import Member
from tailchase_shared.errors import TailchaseError
from tailchase_shared.protocol.codec import decode_from_client
from tailchase_shared.protocol.messages import (
    PROTOCOL_VERSION,
    Hello,
    Left,
    Message,
    Reason,
    RefusedError,
    Welcome,
)
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.packing import MalformedError

SECRET_BYTES = range(16, 65)
# Larger frames can be slow to decode.
_SMALL_FRAME_BYTES = 256


class Session:
    def __init__(self, link: Link, lobby: Lobby, gate: Gate) -> None:
        self._link, self._lobby, self._venue = link, lobby, lobby.venue
        self._gate = gate
        self._member: Member | None = None

    async def run(self) -> None:
        link, on_purpose = self._link, False
        try:
            member = await self._greet()
            requests = Requests(member, self._lobby, self._gate.code_guesses)
            link.on_writable = requests.catch_up
            link.watch(self._patience)
            while not link.refused:
                message = await self._receive()
                if isinstance(message, COSTLY):
                    await self._wait_and_handle(requests, message)
                elif not link.refused:
                    requests.handle(message)
        except ConnectionClosed as closed:
            on_purpose = closed.rcvd is not None and closed.rcvd.code == CloseCode.NORMAL_CLOSURE
            if closed.sent is not None and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                metrics.REFUSALS.labels(Reason.TOO_BIG).inc()
        except MalformedError as error:
            link.refuse(RefusedError(Reason.MALFORMED, f"That message is malformed: {error}."))
        except RefusedError as refusal:
            link.refuse(refusal)
        finally:
            self._part(on_purpose)
            link.hang_up(CloseCode.INTERNAL_ERROR)

    async def _receive(self) -> Message:
        frame = await self._link.recv()
        if len(frame) <= _SMALL_FRAME_BYTES:
            return decode_from_client(frame)
        decode = partial(decode_from_client, frame)
        return await self._gate.turnstile.run(self._link.address, decode)

    async def _wait_and_handle(self, requests: Requests, message: Message) -> None:
        def handle() -> None:
            # Meanwhile, another connection may have resumed this member.
            if not self._link.refused:
                requests.handle(message)

        if self._venue.site is not None:
            await self._venue.site.prepare_for(message)
        await self._gate.turnstile.run(self._link.address, handle)
        # They may have taken a seat.
        self._link.watch(self._patience)

    async def _greet(self) -> Member:
        hello = await self._hello()
        # A token proves an earlier welcome, so a classmate's wrong guesses cannot cost a seat.
        resuming = self._lobby.holds(hello.resume)
        if not resuming:
            self._check_password(hello.password or "")
        self._gate.admit(self._link, resuming=resuming)
        resumed = self._lobby.resume(hello.resume, self._link) if hello.resume else None
        member = self._member = resumed or self._newcomer(hello)
        bots = self._venue.roster.describe()
        member.send(Welcome(PROTOCOL_VERSION, member.name, bots, self._venue.practice))
        self._lobby.welcome_back(member)
        if hello.resume and resumed is None:
            member.send(Left(Reason.SEAT_GONE, "Your place in the room is gone."))
        if self._venue.site is not None:
            self._venue.site.greet(member)
        if self._venue.scores is not None and resumed is None:
            self._venue.scores.greet(member)
        return member

    async def _hello(self) -> Hello:
        seconds = self._venue.options.handshake_seconds
        try:
            async with asyncio.timeout(seconds):
                hello = await self._receive()
        except TimeoutError:
            raise RefusedError(Reason.TOO_SLOW, f"No hello came within {seconds:g} s.") from None
        if not isinstance(hello, Hello):
            raise MalformedError("the first message must be hello")
        if hello.secret is not None and len(hello.secret) not in SECRET_BYTES:
            raise MalformedError(f"a secret has {SECRET_BYTES[0]} to {SECRET_BYTES[-1]} bytes")
        return hello

    def _check_password(self, given: str) -> None:
        wanted = self._venue.options.password
        if not wanted:
            return
        guesses = self._gate.password_guesses[self._link.address]
        if not guesses.has():
            raise RefusedError(Reason.TOO_FAST, "Too many wrong guesses. Wait a moment.")
        if not hmac.compare_digest(given.encode(), wanted.encode()):
            # Giving none is no guess: it is how a client learns that one is needed.
            if given:
                guesses.take()
            problem = "That password is wrong." if given else "This server needs a password."
            raise RefusedError(Reason.PASSWORD, problem)

    def _newcomer(self, hello: Hello) -> Member:
        if self._venue.draining:
            raise RefusedError(Reason.SHUTDOWN, SHUTTING_DOWN)
        try:
            name = clean_name(hello.name)
        except TailchaseError as error:
            raise RefusedError(Reason.NAME, str(error)) from None
        identity = None if hello.secret is None else hashlib.sha256(hello.secret).digest()
        return Member(name, identity, self._link.address, self._link)

    def _patience(self) -> float:
        member, timing = self._member, self._venue.timing
        seated = member is not None and member.room is not None and member.room.seating.of(member)
        return timing.player_silence if seated else timing.silence

    def _part(self, on_purpose: bool) -> None:
        member = self._member
        # After a resume, the member belongs to the newer connection.
        if member is not None and member.line is self._link:
            self._lobby.listing.remove(member)
            if self._venue.site is not None:
                self._venue.site.members.discard(member)
            if on_purpose:
                self._lobby.leave(member)
            self._lobby.drop(member)
