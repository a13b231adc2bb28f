"""The text around a board: banners, the clock, and a bot's figures."""

import math
from collections.abc import Callable, Iterable

from rich.text import Text

from tailchase_client.drawing.overlay import ARROWS
from tailchase_client.drawing.palettes import Palette
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.reasoning import Explanation

DOT = " · "
_BAR_CELLS = 20
# A function that gives a text for that many columns.
Fitted = Callable[[int], Text]


def fitting(parts: Iterable[Text], width: int) -> Text:
    """The first part, cut short if need be, and as many of the others as fit after it."""
    line = Text()
    for part in parts:
        if not line:
            line.append(part).truncate(max(1, width), overflow="ellipsis")
        elif line.cell_len + len(DOT) + part.cell_len <= width:
            line.append(DOT).append(part)
    return line


def banner(headline: str, colour: str, rest: str = "") -> Text:
    return Text.assemble((f" {headline} ", f"bold reverse {colour}"), f" {rest}" if rest else "")


def compile_bar(percent: int, palette: Palette) -> Text:
    done = percent * _BAR_CELLS // 100
    bar = ("█" * done, palette.accent), ("·" * (_BAR_CELLS - done), palette.muted)
    return Text.assemble(f"Compiling the AI for its first use: {percent:2}% ", *bar)


def rules_title(rules: str) -> str:
    return rules.replace("-", " ").capitalize()


def time_left(board: Board, speed: int) -> str | None:
    limit = rule_set(board.settings.rules).tick_limit(board)
    if limit is None:
        return None
    return "{}:{:02} left".format(*divmod(math.ceil(max(0, limit - board.tick) / speed), 60))


def thinking_time(explanation: Explanation) -> str:
    micros = explanation.micros
    return f"{micros} µs" if micros < 1000 else f"{micros / 1000:.1f} ms"


def move_scores(explanation: Explanation, palette: Palette) -> list[Text]:
    return [
        Text(f"{ARROWS[way]} {score}", f"bold {palette.accent}" if way == explanation.move else "")
        for way, score in explanation.insight.scores[: len(Direction)]
    ]


def figures(explanation: Explanation, palette: Palette, width: int) -> Text:
    """The time taken, each move's score, and as many facts as fit on one line."""
    line = Text.assemble(("took ", palette.muted), thinking_time(explanation))
    facts = (
        Text.assemble((f"{name} ", palette.muted), value)
        for name, value in explanation.insight.facts
    )
    for part in (*move_scores(explanation, palette), *facts):
        if line.cell_len + part.cell_len + 2 <= width:
            line.append("  ").append(part)
    return line
