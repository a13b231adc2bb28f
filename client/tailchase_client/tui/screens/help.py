"""The help screen."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.keys import steering_names
from tailchase_client.tui.screens.text import TextScreen
from tailchase_shared.game.rules import RULE_SETS

_PLAYING = (
    ("P Space", "pause, if nobody else plays"),
    ("Enter", "start, or rematch"),
    ("R", "see the last five seconds"),
    ("F", "keep the replay for good"),
    ("O", "owner: lock, remove people"),
    ("T", "spectator: take a free seat"),
    ("X", "a failed bot's traceback"),
    ("Esc", "back; Ctrl+C quits"),
)
_WATCHING = (
    ("E", "show the AI's reasoning"),
    ("C", "change to the next bot"),
    ("P Space", "pause"),
    (". ,", "step on; replay: step back"),
    ("+ -", "faster, slower"),
    ("← →", "replay: step"),
    ("↑ ↓ 0-9", "replay: seek"),
    ("N", "replay: next death"),
)


def help_screen(tileset: Tileset, layout: str) -> TextScreen:
    heading, steering = f"bold {tileset.palette.accent}", steering_names(layout)

    def keys(title: str, rows: Sequence[tuple[str, str]]) -> Table:
        table = Table.grid(Column(style="bold", width=9), Column())
        table.title, table.title_justify = Text(title, heading), "left"
        for row in rows:
            table.add_row(*row)
        return table

    tiles = {"food": tileset.food, "hazard": tileset.hazard, "crash": tileset.fatal}
    legend = [tileset.sample(0, None) + " you", tileset.sample(1, 0) + " a rival"]
    legend += [Text.assemble(tile[:2], f" {name}") for name, tile in tiles.items()]
    lines: list[RenderableType] = [
        Text(f"Steer with {steering}. Eat to grow, and do not crash."),
        Text(),
        Text("   ").join(legend),
        Text(),
        Columns([keys("Playing", _PLAYING), keys("Watching and replays", _WATCHING)], (1, 3)),
        Text(),
    ]
    for name in ("survival", "race"):
        lines += [Text(rules_title(name), heading), Text(RULE_SETS[name].summary)]
    last = "Uneaten food moves after a while. When time runs out, the longest wins."
    return TextScreen("Help", Group(*lines, Text(), Text(last)))
