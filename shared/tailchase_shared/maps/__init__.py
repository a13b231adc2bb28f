"""Maps: the built-in ones by name, and those drawn in text files.

A map ends up as the walls in `MatchSettings`, which is how it reaches other players and replays.
"""

import os
from pathlib import Path

from msgspec.structs import replace

from tailchase_shared.errors import SettingsError
from tailchase_shared.maps.designs import DESIGNS, Map
from tailchase_shared.maps.text import read_map
from tailchase_shared.settings import MatchSettings

MAPS: dict[str, Map] = {design.name: design for design in DESIGNS}


def with_map(settings: MatchSettings, name_or_file: str) -> MatchSettings:
    """The settings with a map's walls. A built-in map fits their size; a file brings its own.

    It opens files, so a server never passes it a client's text. Raises SettingsError.
    """
    if design := MAPS.get(name_or_file.strip().lower()):
        return replace(settings, walls=design.walls(settings.width, settings.height))
    path = Path(os.path.expanduser(name_or_file))  # noqa: PTH111 (Path's raises on ~unknown)
    if not name_or_file or not os.path.lexists(path):
        raise SettingsError(f"There is no map or file {name_or_file!r}. Try {', '.join(MAPS)}.")
    grid = read_map(path, settings.wrap)
    return replace(settings, width=grid.width, height=grid.height, walls=tuple(sorted(grid.walls)))
