"""The help screen."""

from typing import TYPE_CHECKING

from rich.text import Text

from tailchase_client.drawing.captions import rules_title
from tailchase_client.keys import steering_names
from tailchase_client.screens.reading import ReadingScreen
from tailchase_shared.game.rules import RULE_SETS

if TYPE_CHECKING:
    from tailchase_client.app import TailchaseApp

_COLUMN = 38
_TWO_COLUMNS = 80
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


def help_screen(app: "TailchaseApp") -> ReadingScreen:
    looks, palette = app.looks, app.looks.palette
    heading = f"bold {palette.accent}"

    def row(keys: tuple[str, str]) -> Text:
        line = Text.assemble((f"{keys[0]:9}", "bold"), keys[1])
        line.truncate(_COLUMN + 1, pad=True)
        return line

    playing = [Text("Playing".ljust(_COLUMN + 1), heading), *map(row, _PLAYING)]
    watching = [Text("Watching and replays", heading), *map(row, _WATCHING)]
    if app.size.width >= _TWO_COLUMNS:
        keys = [left + right for left, right in zip(playing, watching, strict=True)]
    else:
        keys = [*playing, Text(), *watching]
    steering = steering_names(app.launcher.preferences.keys)
    lines = [
        Text(f"Steer with {steering}. Eat to grow, and do not crash."),
        Text(),
        Text.assemble(
            *(looks.sample(0, None), " you   ", looks.sample(1, 0), " a rival   "),
            *(
                looks.food[:2],
                " food   ",
                looks.hazard[:2],
                " hazard   ",
                looks.fatal[:2],
                " crash",
            ),
        ),
        Text(),
        *keys,
        Text(),
    ]
    for name in ("survival", "race"):
        lines += [Text(rules_title(name), heading), Text(RULE_SETS[name].summary)]
    lines += [
        Text(),
        Text("Uneaten food moves after a while. When time runs out, the longest wins."),
    ]
    for line in lines:
        line.rstrip()
    return ReadingScreen("Help", Text("\n").join(lines))
