"""Finding the order of the segments in a drawing, where letters show only which cells are body."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, zip_longest

from tailchase_shared.game.geometry import Cell, Direction, Grid

Bodies = list[list[Cell]]

# Finding a path through given cells is NP-complete, so the search stops after looking at this many.
_MAX_WORK = 200_000
_ADVICE = "Draw the segments there as arrows (^ > v <), each pointing to the one before it."


class Tracer:
    """Joins every segment to a head, if there is exactly one way to do so.

    A segment is a letter, which may follow any neighbour in a snake of that letter, or an arrow,
    which follows the cell that it points to. Any fault is a ValueError that names its place.
    """

    def __init__(
        self,
        grid: Grid,
        heads: Mapping[Cell, str],
        letters: Mapping[Cell, str],
        arrows: Mapping[Cell, Direction],
    ) -> None:
        self._grid, self._heads = grid, list(heads)
        self._letters = {**heads, **letters}
        self._segments = {*letters, *arrows}
        # For each cell that an arrow points to, that arrow's cell.
        self._behind: dict[Cell, Cell] = {}
        for cell, way in arrows.items():
            ahead = grid.step(cell, way)
            if ahead is None or not (ahead in heads or ahead in self._segments):
                raise ValueError(
                    f"The arrow at {grid.xy(cell)} points to no snake. "
                    "An arrow points to the segment before it, towards the head."
                )
            if self._behind.setdefault(ahead, cell) != cell:
                raise ValueError(f"Two arrows point to {grid.xy(ahead)}, but a body cannot fork.")
        self._work = 0
        # The first cell from which a body could go on in several ways.
        self._fork: Cell | None = None

    def bodies(self) -> Bodies:
        """One for each head, in their order."""
        xy = self._grid.xy
        if stray := self._segments - self._reach(self._heads, self._segments):
            raise ValueError(
                f"The segment at {xy(min(stray))} is joined to no head. "
                "A head is a capital, and its body is the same letter in lower case."
            )
        match list(islice(self._readings(), 2)):
            case [only]:
                return only
            case [first, second]:
                place = xy(_parting(first, second))
                raise ValueError(f"The body at {place} can be read in more than one way. {_ADVICE}")
        raise ValueError(f"The body forks at {self._place()}: no one line takes in all of it.")

    def _readings(self) -> Iterator[Bodies]:
        """Depth first, through one snake after another."""
        heads = self._heads
        # For each snake, the segments that a later one might take.
        later = [self._reach(heads[n + 1 :], self._segments) for n in range(len(heads))]
        stack = [([[heads[0]]], set(self._segments))]
        while stack:
            bodies, left = stack.pop()
            body, number = bodies[-1], len(bodies) - 1
            options = self._followers(body[0], body[-1], left)
            while len(options) == 1 and options[0] not in later[number]:
                body.append(options[0])
                left.remove(options[0])
                options = self._followers(body[0], body[-1], left)
            if len(options) > 1 and self._fork is None:
                self._fork = body[-1]
            if not left:
                yield bodies + [[head] for head in heads[number + 1 :]]
            elif self._can_finish(body, heads[number + 1 :], left):
                may_end = body[-1] not in self._behind and later[number].issuperset(options)
                if may_end and number + 1 < len(heads):
                    stack.append(([*bodies, [heads[number + 1]]], set(left)))
                # The most hemmed-in cell comes off the stack first, which seldom strands another.
                options.sort(key=lambda cell: -len(self._followers(body[0], cell, left)))
                stack += [([*bodies[:-1], [*body, cell]], left - {cell}) for cell in options]

    def _followers(self, head: Cell, cell: Cell, left: set[Cell]) -> list[Cell]:
        """The segments that could come straight after this cell in this head's snake."""
        if cell in self._behind:
            return [self._behind[cell]]
        letter = self._letters[head]
        near = self._grid.neighbours[cell]
        return [to for to in near if to in left and self._letters.get(to) == letter]

    def _reach(self, heads: Iterable[Cell], left: set[Cell]) -> set[Cell]:
        return set[Cell]().union(*[self._reach_from(head, head, left) for head in heads])

    def _reach_from(self, head: Cell, start: Cell, left: set[Cell]) -> set[Cell]:
        reached, queue = set(), [start]
        for cell in queue:
            for to in self._followers(head, cell, left):
                if to not in reached:
                    reached.add(to)
                    queue.append(to)
        return reached

    def _can_finish(self, body: Sequence[Cell], heads: Sequence[Cell], left: set[Cell]) -> bool:
        """False if a segment is cut off, or if there are more dead ends than tails to come."""
        self._work += len(left) * (len(heads) + 1)
        if self._work > _MAX_WORK:
            raise ValueError(f"The body at {self._place()} is too coiled to follow. {_ADVICE}")
        if self._reach_from(body[0], body[-1], left) | self._reach(heads, left) != left:
            return False
        usable, near = {*left, *heads, body[-1]}, self._grid.neighbours
        dead_ends = sum(len(usable.intersection(near[cell])) == 1 for cell in left)
        return dead_ends <= len(heads) + 1

    def _place(self) -> tuple[int, int]:
        return self._grid.xy(self._heads[0] if self._fork is None else self._fork)


def _parting(first: Bodies, second: Bodies) -> Cell:
    """The last cell on which two different readings agree."""
    one, other = next(pair for pair in zip(first, second, strict=True) if pair[0] != pair[1])
    return next(one[n - 1] for n, (a, b) in enumerate(zip_longest(one, other)) if a != b)
