"""Files and other programs' data: replays, map files, and Battlesnake's JSON and logs."""
