"""msgpack for frames and replays, whose bytes may come from anyone."""

from typing import Any, TypeVar

import msgpack
import msgspec

from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.diff import Diff
from tailchase_shared.protocol.names import printable

Value = TypeVar("Value")

_DIFF_DEFAULTS = [field.default for field in msgspec.structs.fields(Diff)]
_MAX_MAP_KEYS = 64
# Below this size, even false array lengths cost next to nothing.
_HARMLESS_BYTES = 128


class MalformedError(TailchaseError):
    """Bytes that are not the data they should be."""


class UnsupportedError(MalformedError):
    """A whole message with a value that this version does not know, and a later one may."""


def plain(value: object) -> Any:
    """Structs and enums as the lists, maps and numbers that msgpack takes."""
    return msgspec.to_builtins(value, builtin_types=(bytes,))


def plain_diff(diff: Diff) -> list[Any]:
    """Like `plain`, without the trailing fields that hold their defaults."""
    if diff == Diff(diff.moves):
        return [diff.moves]
    fields = list(plain(diff))
    while fields[-1] == _DIFF_DEFAULTS[len(fields) - 1]:
        fields.pop()
    return fields


def pack(value: object) -> bytes:
    return msgpack.packb(value)


def unpack(data: bytes, *, for_display: bool) -> Any:
    """Raises MalformedError. With `for_display`, no string in the result has control characters."""
    hooks: dict[str, Any] = (
        {"list_hook": _printable_list, "object_hook": _printable_map} if for_display else {}
    )
    try:
        if len(data) > _HARMLESS_BYTES:
            # Unpacking allocates whatever a header claims. Skipping first proves the claims true.
            walker = msgpack.Unpacker(max_buffer_size=len(data))
            walker.feed(data)
            walker.skip()
        return msgpack.unpackb(data, max_map_len=_MAX_MAP_KEYS, max_ext_len=0, **hooks)
    except (ValueError, msgpack.UnpackException):
        raise MalformedError("it is not valid msgpack") from None


def typed(value: object, kind: type[Value]) -> Value:
    """The unpacked value as `kind`. Raises UnsupportedError, naming the field that is wrong."""
    try:
        return msgspec.convert(value, kind, builtin_types=(bytes,))
    except msgspec.ValidationError as error:
        raise UnsupportedError(printable(str(error)[:200])) from None


def _printable_list(items: list[Any]) -> list[Any]:
    return [printable(item) if type(item) is str else item for item in items]


def _printable_map(items: dict[Any, Any]) -> dict[Any, Any]:
    return dict(zip(items, _printable_list(list(items.values())), strict=True))
