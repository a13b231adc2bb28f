"""Messages to frames and back. A frame is the msgpack array [type, payload]."""

from typing import Any

import msgspec

from tailchase_shared.protocol.messages import (
    FROM_CLIENT,
    FROM_SERVER,
    PROTOCOL_VERSION,
    Message,
    Ping,
    Reason,
    RefusedError,
    Ticks,
    Turn,
)
from tailchase_shared.protocol.packing import MalformedError, plain, plain_diff, typed, unpack

MAX_NESTING = 8

_TYPE_NAMES = {kind: name for name, kind in (FROM_CLIENT | FROM_SERVER).items()}
_pack = msgspec.msgpack.Encoder().encode


class _ExactPing(Ping, frozen=True, forbid_unknown_fields=True):
    """A field that is not known would need the checks of `decode_from_client`."""


class _ExactTurn(Turn, frozen=True, forbid_unknown_fields=True):
    """Likewise."""


_decode_ping = msgspec.msgpack.Decoder(tuple[str, _ExactPing]).decode
_decode_turn = msgspec.msgpack.Decoder(tuple[str, _ExactTurn]).decode


def type_name(message: Message) -> str:
    return _TYPE_NAMES[type(message)]


def encode(message: Message) -> bytes:
    if isinstance(message, Ticks):
        payload = [message.tick, [plain_diff(diff) for diff in message.diffs]]
        if message.checksum is not None:
            payload.append(message.checksum)
    else:
        payload = plain(message)
    return _pack((_TYPE_NAMES[type(message)], payload))


def decode_from_client(frame: bytes | str) -> Message:
    """Raises MalformedError, or RefusedError for a greeting in another version of the protocol."""
    name, payload = _split(frame, for_display=False)
    _check_nesting(payload, MAX_NESTING - 1)
    if name not in FROM_CLIENT:
        raise MalformedError(f"there is no message called {name[:32]!r}")
    # Another version's greeting may have other fields, so the version is read first.
    if name == "hello" and isinstance(payload, dict):
        _check_version(payload.get("version"))
    return typed(payload, FROM_CLIENT[name])


def decode_frequent(frame: bytes) -> Ping | Turn | None:
    """A quicker `decode_from_client` for a small frame. None unless it is a valid ping or turn."""
    try:
        if frame.startswith(b"\x92\xa4ping"):
            return Ping(_decode_ping(frame)[1].id)
        if frame.startswith(b"\x92\xa4turn"):
            return Turn(*msgspec.structs.astuple(_decode_turn(frame)[1]))
    except (msgspec.DecodeError, UnicodeError):
        pass
    return None


def decode_from_server(frame: bytes | str) -> Message | None:
    """None for a message that only later clients know. Raises MalformedError."""
    name, payload = _split(frame, for_display=True)
    return typed(payload, FROM_SERVER[name]) if name in FROM_SERVER else None


def _split(frame: bytes | str, *, for_display: bool) -> tuple[str, Any]:
    if isinstance(frame, str):
        raise MalformedError("it is a text frame, and messages are binary msgpack")
    match unpack(frame, for_display=for_display):
        case [str(name), payload]:
            return name, payload
    raise MalformedError("it is not an array of a type and a payload")


def _check_nesting(value: object, levels: int) -> None:
    if isinstance(value, list | dict):
        if levels == 0:
            raise MalformedError(f"it is nested more than {MAX_NESTING} deep")
        for item in value.values() if isinstance(value, dict) else value:
            if type(item) is not int:
                _check_nesting(item, levels - 1)


def _check_version(version: object) -> None:
    if isinstance(version, int) and version != PROTOCOL_VERSION:
        behind = "the server" if version > PROTOCOL_VERSION else "your client"
        raise RefusedError(
            Reason.VERSION,
            f"Your client speaks protocol version {version} and the server speaks "
            f"{PROTOCOL_VERSION}: upgrade {behind}.",
        )
