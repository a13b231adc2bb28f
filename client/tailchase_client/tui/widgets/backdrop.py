"""An AI snake playing around the menu, on the local server."""

import asyncio
import copy
import random
from contextlib import suppress
from functools import partial

from textual.geometry import Region
from textual.worker import Worker

from tailchase_client.drawing.painter import paint
from tailchase_client.drawing.scene import Scene
from tailchase_client.drawing.tiles import Tile
from tailchase_client.model.client_room import ClientRoom
from tailchase_client.model.terminal import Scale
from tailchase_client.net.connector import Connector
from tailchase_client.tui.widgets.board import TileRows
from tailchase_shared.errors import TailchaseError
from tailchase_shared.game.settings import MAX_SIDE, GameSettings
from tailchase_shared.protocol.messages import Create
from tailchase_shared.protocol.rooms import RoomOptions

_SPEED = 10
_FOOD = 3
_START_LENGTH = 10
# The delay lets the menu appear first, and lets a resize settle.
_DELAY_SECONDS = 0.3


class Backdrop(TileRows):
    """Watches a bot on the local server, in a room that counts towards no scores."""

    def __init__(self, connector: Connector) -> None:
        super().__init__()
        self._connector = connector
        self._playing: Worker[None] | None = None

    def play_around(self, menu: Region) -> None:
        self.stop()
        # A coroutine that is cancelled before it starts would print a warning.
        self._playing = self.run_worker(partial(self._play, menu))

    def stop(self) -> None:
        if self._playing is not None:
            self._playing.cancel()
        self.set_rows(())

    async def _play(self, menu: Region) -> None:
        await asyncio.sleep(_DELAY_SECONDS)
        # If there is no space for a snake, or no server, the menu has no backdrop.
        with suppress(TailchaseError):
            async with self._connector.session(None, record=False) as session:
                room = await session.enter([Create(self._options(menu), seats=0)])
                self._blank = copy.copy(self.app.tileset)
                self._blank.empty = self._blank.wall = Tile("  ", self.app.tileset.text)
                session.listeners.append(lambda _: self._draw(room))
                await asyncio.Event().wait()

    def _options(self, menu: Region) -> RoomOptions:
        """The menu is a wall, and the hints are off the board, so nothing hides the snake."""
        width, height = min(self.size.width // 2, MAX_SIDE), min(self.size.height - 1, MAX_SIDE)
        walls = tuple(
            y * width + x
            for y in range(height)
            for x in range(width)
            if menu.overlaps(Region(2 * x, y, 2, 1))
        )
        settings = GameSettings("survival", width, height, _START_LENGTH, _FOOD, walls=walls)
        # With a chosen seed, it counts towards no scores.
        seed = random.getrandbits(32)
        return RoomOptions(settings, 0, ("classic",), speed=_SPEED, seed=seed, private=True)

    def _draw(self, room: ClientRoom) -> None:
        if room.board is not None and room.ended is None and self.is_attached:
            self.set_rows(paint(Scene(room.board, room.state.seats), self._blank, Scale.FULL))
