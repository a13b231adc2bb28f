"""The text around a board: scoreboard, clock, and a bot's figures."""

import math

from rich.text import Text

from tailchase_client.drawing.overlay import ARROWS
from tailchase_client.drawing.painter import rival
from tailchase_client.drawing.palettes import Palette
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tileset
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.rules import rule_set
from tailchase_shared.protocol.names import MAX_NAME_WIDTH
from tailchase_shared.protocol.reasoning import Explanation

DOT = " · "
# The scoreboard's layouts, widest first: the width of a name, and whether there is room for extras.
_LAYOUTS = ((MAX_NAME_WIDTH + 3, True), (8, True), (7, False), (4, False), (1, False))
_MAX_PIPS = 5
_LOW_HEALTH = 25


def scoreboard(scene: Scene, tileset: Tileset, width: int) -> Text:
    """Names shrink, and then the round wins go, until it fits."""
    snakes = range(len(scene.board.snakes))
    for name_width, roomy in _LAYOUTS:
        entries = [_entry(scene, seat, tileset, name_width, roomy=roomy) for seat in snakes]
        line = Text("    " if roomy else " ").join(entries)
        if line.cell_len <= width:
            break
    return line


def _entry(scene: Scene, index: int, tileset: Tileset, name_width: int, *, roomy: bool) -> Text:
    palette, seat, snake = tileset.palette, scene.seats[index], scene.board.snakes[index]
    sample = tileset.snake(seat.colour, rival(scene, index)).body[1 << Direction.RIGHT]
    name = Text(seat.name, palette.snake(seat.colour) if snake.alive else palette.muted)
    name.truncate(name_width, overflow="ellipsis" if name_width > 4 else "crop")
    name.stylize("underline" if index == scene.explained else "bold" if index in scene.own else "")
    swatch = Text(sample.text, sample.style) if snake.alive else Text("><", palette.bad)
    # Or "easy 2" with a length of 3 would read as two numbers.
    gap = ": " if name.plain[-1:].isdigit() else " "
    entry = Text.assemble(swatch, " " * roomy, name, gap, (_points(scene.board, index), "bold"))
    if snake.health is not None and snake.alive:
        low = snake.health <= _LOW_HEALTH
        entry.append(
            f"{' ' * roomy}♥{snake.health:<{3 * roomy}}", palette.bad if low else palette.muted
        )
    if roomy and scene.wins_needed > 1:
        entry.append(f" {_pips(seat.wins, scene.wins_needed)}", palette.accent)
    if roomy and seat.tally:
        entry.append(f" won {seat.tally}", palette.muted)
    if seat.stand_in:
        entry.append(" (stand-in)" if roomy else "*", palette.bad)
    if seat.faults:
        entry.append(f" {seat.faults} missed" if roomy else "!", palette.bad)
    return entry


def _points(board: Board, seat: int) -> str:
    """What decides the game: food in a race or alone, and otherwise length."""
    snake, target = board.snakes[seat], rule_set(board.settings.rules).food_target(board)
    if len(board.snakes) == 1:
        return f"score {snake.score}{DOT}length {snake.length}"
    return str(snake.length) if target is None else f"{snake.score}/{target}"


def _pips(wins: int, needed: int) -> str:
    if needed > _MAX_PIPS or not 0 <= wins <= needed:
        return f"{wins} of {needed}"
    return "●" * wins + "○" * (needed - wins)


def banner(headline: str, colour: str, rest: str = "") -> Text:
    return Text.assemble((f" {headline} ", f"bold reverse {colour}"), f" {rest}" if rest else "")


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
