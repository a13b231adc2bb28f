"""Daily runs as the client knows them: checked runs, a player's standing, and ghosts."""
