"""`tailchase-arena serve`: any bot as a Battlesnake HTTP server."""
