"""Emotes, and the keys that send them, as one line."""

from rich.text import Text

from tailchase_client.drawing.captions import fitting
from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.emotes import emote_keys
from tailchase_shared.protocol.messages import Emoted
from tailchase_shared.protocol.rooms import EMOTES


def emote_hints(layout: str, *, muted: bool) -> list[tuple[str, str]]:
    keys = emote_keys(layout)
    send = f"{keys.send[0]}-{keys.send[-1]}".upper(), "emote"
    return [send, (keys.mute.upper(), "unmute" if muted else "mute")]


def emote_legend(layout: str, palette: Palette, width: int, *, muted: bool) -> Text:
    """What each key says, or only which keys there are if that is too long."""
    send, mute = emote_hints(layout, muted=muted)
    each = zip(map(str.upper, emote_keys(layout).send), EMOTES.values(), strict=True)
    full, short = (
        [Text.assemble((key, "bold"), (f" {words}", palette.muted)) for key, words in hints]
        for hints in ([*each, mute], [send, mute])
    )
    lines = Text("  ").join(full), Text(" ").join(full)
    return next((line for line in lines if line.cell_len <= width), Text("  ").join(short))


def recent_emotes(room: ClientRoom, palette: Palette, width: int, *, muted: bool) -> Text:
    """The newest first. Someone who has muted them still sees their own."""
    shown = [one for one in room.emotes.shown if not muted or one.member == room.member]
    parts = [_said(room, one, palette) for one in shown]
    if room.emotes.refused:
        parts.insert(0, Text("Too many emotes.", palette.bad))
    return fitting(parts, width)


def _said(room: ClientRoom, emoted: Emoted, palette: Palette) -> Text:
    seat = next((seat for seat in room.state.seats if seat.member == emoted.member), None)
    name, colour = (seat.name, palette.snake(seat.colour)) if seat else (emoted.name, palette.text)
    return Text.assemble((f"{name}: ", colour), (EMOTES[emoted.emote], "bold"))
