"""Writes what the browser client must know of the Python code: its message types and constants.

Run `python tools/web_protocol.py` after changing either. A test fails while the files are stale.
"""

import json
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path

import msgspec
from msgspec import inspect

from tailchase_client.model import showing
from tailchase_client.model.speeds import SPEEDS
from tailchase_client.model.terminal import FIT
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import BoardFields, speed_field
from tailchase_shared.game import maps, settings, turns
from tailchase_shared.game.diff import Cause, Ending
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.rules.standard import RACE_TARGET
from tailchase_shared.protocol import dial_in, ladder, messages, names, rooms

WEB = Path(__file__).parents[1] / "client" / "tailchase_web"
HEADER = "// Written by tools/web_protocol.py. Do not edit.\n"

# The page is never a bot, and has a limit on its size.
RECEIVED = {k: kind for k, kind in messages.FROM_SERVER.items() if k not in dial_in.FROM_SERVER}
_AT_FIRST = {k: kind for k, kind in RECEIVED.items() if k not in ladder.FROM_SERVER}
_FORM = BoardFields(Preferences())
CONSTANTS = {
    "CHOICES": {
        "sizes": [size for size in _FORM.size.values if size != FIT],
        "battlesnakeSizes": _FORM.battlesnake_size.values,
        "foods": _FORM.food.values,
        "speeds": speed_field(rooms.DEFAULT_SPEED).values,
    },
    "PROTOCOL_VERSION": messages.PROTOCOL_VERSION,
    "RECONNECT_SECONDS": messages.RECONNECT_SECONDS,
    "MAX_NAME_WIDTH": names.MAX_NAME_WIDTH,
    "MAX_SIDE": settings.MAX_SIDE,
    "MAX_SNAKES": settings.MAX_SNAKES,
    "MIN_MAP_SIDE": maps.MIN_MAP_SIDE,
    "MAX_QUEUED_TURNS": turns.MAX_QUEUED_TURNS,
    "RACE_TARGET": RACE_TARGET,
    "MAX_DRAWS": rooms.MAX_DRAWS,
    "DIFFICULTIES": rooms.DIFFICULTIES,
    "WATCHING_SPEEDS": SPEEDS,
    "WATCHING_SPEED": {"alone": rooms.watching_speed(1), "rivals": rooms.watching_speed(2)},
}
LADDER_CONSTANTS = {
    "REPLAY_SPEED": ladder.REPLAY_SPEED,
    "GAME_ENDINGS": list(ladder.GAME_ENDINGS.values()),
    "PROJECTOR": {
        "gameSeconds": showing.GAME_SECONDS,
        "resultSeconds": showing.RESULT_SECONDS,
        "pageSeconds": showing.PAGE_SECONDS,
    },
}
# Tables that are looked up by a name from the wire, each with the type of its values.
TABLES: dict[str, tuple[str, Mapping[str, object]]] = {
    "EMOTES": ("string", rooms.EMOTES),
    "MAP_SUMMARIES": ("string", {name: design.summary for name, design in maps.MAPS.items()}),
    "RULES": (
        "{summary: string, size: number[], solid: boolean, wraps: boolean, ignores: string[]}",
        {
            name: {
                "summary": rules.summary,
                "size": rules.default_size,
                "solid": rules.solid,
                "wraps": rules.wraps,
                "ignores": sorted(rules.ignores),
            }
            for name, rules in RULE_SETS.items()
        },
    ),
}
_PLAIN_TYPES = {
    inspect.IntType: "number",
    inspect.StrType: "string",
    inspect.BoolType: "boolean",
    inspect.BytesType: "Uint8Array",
    inspect.NoneType: "null",
}


def _parts(kind: inspect.Type) -> tuple[inspect.Type, ...]:
    """The types that this one is made of."""
    match kind:
        case inspect.StructType():
            return tuple(field.type for field in kind.fields)
        case inspect.UnionType():
            return kind.types
        case inspect.TupleType():
            return kind.item_types
        case inspect.VarTupleType():
            return (kind.item_type,)
    return ()


def _structs(*kinds: inspect.Type) -> dict[str, inspect.StructType]:
    """Every struct in these types, by name."""
    found = {}
    for kind in kinds:
        if isinstance(kind, inspect.StructType):
            found[kind.cls.__name__] = kind
        found |= _structs(*_parts(kind))
    return found


def _typescript(kind: inspect.Type) -> str:
    match kind:
        case inspect.StructType():
            return kind.cls.__name__
        case inspect.EnumType() if issubclass(kind.cls, int):
            return "number"
        case inspect.EnumType():
            return " | ".join(json.dumps(member.value) for member in kind.cls)
        case inspect.UnionType():
            return " | ".join(map(_typescript, kind.types))
        case inspect.TupleType():
            return f"[{', '.join(map(_typescript, kind.item_types))}]"
        case inspect.VarTupleType():
            return f"Array<{_typescript(kind.item_type)}>"
    return _PLAIN_TYPES[type(kind)]


def _declarations() -> Iterator[str]:
    """A client may leave out a field that has a default. In what it receives, all are filled in."""
    sides = {"FromClient": messages.FROM_CLIENT, "FromServer": RECEIVED}
    for side, kinds in sides.items():
        yield f"export type {side} ="
        yield from (f'  | ({{ type: "{name}" }} & {kind.__name__})' for name, kind in kinds.items())
        yield ""
    every = inspect.multi_type_info([kind for side in sides.values() for kind in side.values()])
    for name, struct in _structs(*every).items():
        is_sent = struct.cls in messages.FROM_CLIENT.values()
        yield f"export interface {name} {{"
        for field in struct.fields:
            mark = "?" if is_sent and not field.required else ""
            yield f"  {field.encode_name}{mark}: {_typescript(field.type)};"
        yield "}"


def _field(field: inspect.Field) -> dict[str, object]:
    """What the decoder needs: the field's default, and the struct that it holds one or many of."""
    described: dict[str, object] = {}
    if isinstance(field.default, msgspec.Struct):
        assert field.default == type(field.default)(), "The decoder fills in an empty struct."
        described["default"] = {}
    elif not field.required:
        described["default"] = msgspec.to_builtins(field.default)
    if inner := next(iter(_structs(field.type)), None):
        described["many" if isinstance(field.type, inspect.VarTupleType) else "one"] = inner
    return described


def _described(received: Mapping[str, type]) -> dict[str, object]:
    """The fields of every struct in these messages."""
    structs = _structs(*inspect.multi_type_info(received.values()))
    return {name: {f.encode_name: _field(f) for f in one.fields} for name, one in structs.items()}


def _table(name: str, value_type: str, rows: Mapping[str, object]) -> Iterator[str]:
    yield f"/** @type {{Record<string, {value_type}>}} */"
    yield f"export const {name} = {{"
    yield from (f"  {json.dumps(key)}: {json.dumps(row)}," for key, row in rows.items())
    yield "};"


def _constants() -> Iterator[str]:
    enums: tuple[type[Enum], ...] = (Direction, Cause, Ending)
    members = {enum.__name__: {one.name: one.value for one in enum} for enum in enums}
    for name, value in (CONSTANTS | members).items():
        yield f"export const {name} = {json.dumps(value)};"
    for name, (value_type, rows) in TABLES.items():
        yield from _table(name, value_type, rows)
    yield from _table("FROM_SERVER", "string", {k: kind.__name__ for k, kind in _AT_FIRST.items()})
    yield from _table(
        "STRUCTS",
        "Record<string, {default?: unknown, one?: string, many?: string}>",
        _described(_AT_FIRST),
    )


def _ladder_constants() -> Iterator[str]:
    """Fetched with the ladder's screens, which alone ask for its messages."""
    yield 'import { FROM_SERVER, STRUCTS } from "./protocol.js";'
    for name, value in LADDER_CONSTANTS.items():
        yield f"export const {name} = {json.dumps(value)};"
    types = {key: kind.__name__ for key, kind in ladder.FROM_SERVER.items()}
    yield f"Object.assign(FROM_SERVER, {json.dumps(types)});"
    known = _described(_AT_FIRST)
    for name, fields in _described(ladder.FROM_SERVER).items():
        if name not in known:
            yield f"STRUCTS.{name} = {json.dumps(fields)};"


def generated() -> dict[Path, str]:
    """Each file's path and what it should hold."""
    files = {
        "types/messages.d.ts": _declarations(),
        "static/model/protocol.js": _constants(),
        "static/model/ladder-protocol.js": _ladder_constants(),
    }
    return {WEB / path: "\n".join([HEADER, *lines, ""]) for path, lines in files.items()}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8", newline="\n")
