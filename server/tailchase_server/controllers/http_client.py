"""Requests to a Battlesnake server."""

import asyncio
import ssl
from typing import Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from tailchase_server.bots.faults import NO_ANSWER, BotError, one_line
from tailchase_shared.formats.battlesnake_json import Greeting, JsonError, decode_reply
from tailchase_shared.sockets import socket_problem

MAX_REPLY_BYTES = 64 * 1024
# A hosted bot may have to wake up, and nobody's clock is running yet.
GREETING_SECONDS = 10.0
# Before a host's next address is tried as well. Windows takes seconds to refuse a connection to
# ::1, and aiohttp's own 250 ms is longer than most ticks. To aiohttp, 0 means never.
_NEXT_ADDRESS_SECONDS = 0.001


class HttpClient:
    """A connection that stays open between requests.

    Every failure is a BotError, whose text never holds the URL's password or query.
    """

    greeting: Greeting

    def __init__(self, url: URL) -> None:
        self._url, self._proxy = url, _proxy_for(url)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS),
            # Uncompressed, so that the cap on a reply also bounds the memory it takes.
            auto_decompress=False,
            headers={"Accept-Encoding": "identity"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
        )

    @classmethod
    async def connect(cls, url: str) -> Self:
        """Greets the server with `GET /`."""
        try:
            client = cls(URL(url))
        except ValueError as error:
            raise BotError(f"The bot's URL is not usable: {one_line(str(error))}") from None
        try:
            client.greeting = await client._greet()
        except BaseException:
            await client.close()
            raise
        return client

    async def post(self, path: str, body: bytes) -> bytes:
        url = (self._url / path).with_query(self._url.query)
        return await self._request("POST", url, body)

    async def close(self) -> None:
        await self._session.close()

    async def _greet(self) -> Greeting:
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                return decode_reply(await self._request("GET", self._url, None), Greeting)
        except BotError as error:
            why = str(error)
        except TimeoutError:
            why = "It did not reply."
        except JsonError:
            why = "GET / gave no JSON object."
        place = self._url.with_user(None).with_query(None)
        raise BotError(f"{NO_ANSWER} {place}: {why}")

    async def _request(self, method: str, url: URL, body: bytes | None) -> bytes:
        # The arena's loop stands still between moves. Let it notice if the connection was closed.
        for _ in range(3):
            await asyncio.sleep(0)
        headers = None if body is None else {"Content-Type": "application/json"}
        try:
            async with self._session.request(
                method, url, data=body, headers=headers, proxy=self._proxy, allow_redirects=False
            ) as response:
                return await _read(response)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise BotError(f"The request failed ({_cause(error)}).") from None


async def _read(response: aiohttp.ClientResponse) -> bytes:
    if response.status != 200:
        raise BotError(f"It replied with status {response.status}.")
    reply = b""
    while chunk := await response.content.read(MAX_REPLY_BYTES):
        reply += chunk
        if len(reply) > MAX_REPLY_BYTES:
            raise BotError(f"Its reply is over {MAX_REPLY_BYTES // 1024} KB.")
    return reply


def _proxy_for(url: URL) -> str | None:
    host = url.host or ""
    if host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
        return None
    return getproxies().get(url.scheme)


def _cause(error: Exception) -> str:
    """In few words, and without the URL, which may hold a secret."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "unknown host"
    if isinstance(error, ssl.SSLError | aiohttp.ClientSSLError):
        return "it does not speak https"
    if isinstance(error, OSError) and error.errno:
        return socket_problem(error)
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return "it hung up"
    return "no valid HTTP reply"
