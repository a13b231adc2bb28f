"""A bot's reasoning as data, in a form any client can draw without knowing the bot."""

from enum import StrEnum

from msgspec import Struct

from tailchase_shared.game.geometry import Cell, Direction


class LayerKind(StrEnum):
    """How a layer's cells are to be drawn."""

    # A set of cells: those explored, or a snake's territory.
    AREA = "area"
    # Cells with one number each, such as distances.
    FIELD = "field"
    # A closed loop through the cells, in order.
    CYCLE = "cycle"
    # An imagined snake, head first.
    GHOST = "ghost"
    # A route through the cells, in order.
    TRAIL = "trail"

    @classmethod
    def _missing_(cls, value: object) -> "LayerKind":
        """Whatever a later version's kind means, its cells can be marked."""
        return cls.AREA


class Layer(Struct, frozen=True, omit_defaults=True):
    """Drawn under the snakes, later layers on top. Layers with one label share a legend entry."""

    kind: LayerKind
    label: str
    cells: tuple[Cell, ...]
    values: tuple[int, ...] = ()
    # Whose colour to draw it in.
    seat: int | None = None


class Insight(Struct, frozen=True, omit_defaults=True):
    """The data behind one decision."""

    layers: tuple[Layer, ...] = ()
    # Short (name, value) pairs, most important first: ("depth", "9").
    facts: tuple[tuple[str, str], ...] = ()
    # What each move considered was worth, as short text: "+12", "wins", "dies".
    scores: tuple[tuple[Direction, str], ...] = ()


class Explanation(Struct, frozen=True, omit_defaults=True):
    """Why a bot chose its move on the board at `tick`."""

    seat: int
    tick: int
    move: Direction
    reason: str
    # Starts with the cell that `move` enters.
    path: tuple[Cell, ...]
    micros: int
    insight: Insight = Insight()
