"""The interface between a game and whatever steers a snake in it."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from tailchase_shared.game.diff import Diff
from tailchase_shared.game.geometry import Direction


class Controller(ABC):
    """Chooses the moves of one seat for one game. It always has a move, and never raises.

    A game calls `prepare` once. On each tick it lets the controller think, takes its `move`, and
    has it `observe` the diff. However the game ends, it calls `close`.
    """

    async def prepare(self) -> None:  # noqa: B027
        """Get ready, which may mean compiling. Nobody's clock is running yet."""

    async def think(self) -> None:  # noqa: B027
        """Return once there is a move for the present board, or none will come."""

    def think_ahead(
        self, on_explained: Callable[[bytes], None] | None = None
    ) -> asyncio.Future[Any] | None:
        """Start to `think`, for a game that may not wait. The callback gets `explain`'s frame."""
        return None

    @abstractmethod
    def move(self) -> Direction:
        """The move for the present board. It never waits."""

    async def explain(self) -> bytes | None:
        """The `reasoning` frame for that move, if there is one."""
        return None

    @abstractmethod
    def observe(self, diff: Diff) -> None:
        """The board has just had this diff applied."""

    @abstractmethod
    def close(self) -> None:
        """Release whatever is held. It never waits."""
