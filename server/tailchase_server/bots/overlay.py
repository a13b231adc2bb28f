"""Overlay layers that several bots show."""

from collections.abc import Sequence

from tailchase_server.search.bitboard import Bits, to_cells
from tailchase_shared.protocol.reasoning import Layer, LayerKind


def distance_field(label: str, rings: Sequence[Bits]) -> Layer:
    """Each cell that a breadth-first search reached, with its distance."""
    distances = {cell: steps for steps, ring in enumerate(rings) for cell in to_cells(ring)}
    return Layer(LayerKind.FIELD, label, tuple(distances), tuple(distances.values()))
