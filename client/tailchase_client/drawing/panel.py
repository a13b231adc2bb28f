"""The side panel of the overlay."""

from rich.text import Text

from tailchase_client.drawing.braille import length_chart
from tailchase_client.drawing.captions import move_scores, thinking_time
from tailchase_client.drawing.overlay import Overlay
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.terminal import Scale

MIN_PANEL_WIDTH = 26
MAX_PANEL_WIDTH = 44
_CHART_ROWS = range(4, 11)
_MAX_FACTS = 6


def panel(
    scene: Scene, seat: int, tileset: Tileset, scale: Scale, width: int, height: int
) -> list[Text]:
    palette, explanation = tileset.palette, scene.explanation
    player = scene.seats[seat]
    lines = [Text.assemble((player.name, f"bold {palette.snake(player.colour)}"), " thinks")]
    if explanation is not None:
        facts = [("took", thinking_time(explanation)), *explanation.insight.facts[:_MAX_FACTS]]
        indent = max(len(name) for name, _ in facts) + 2
        lines += [Text.assemble((name.ljust(indent), palette.muted), text) for name, text in facts]
        lines += move_scores(explanation, palette)
        lines += [Text(), *Overlay(scene, explanation, tileset).legend(scale)]
    # The chart keeps its place at the bottom, however much there is above it.
    rows = min(max(height // 3, _CHART_ROWS[0]), _CHART_ROWS[-1])
    colours = [palette.snake(seat.colour) for seat in scene.seats[: len(scene.board.snakes)]]
    chart = length_chart(scene.history, scene.board.tick, colours, width, rows, palette.muted)
    above = height - rows - 1
    return [*(lines + [Text()] * above)[:above], Text("Length over time", palette.muted), *chart]
