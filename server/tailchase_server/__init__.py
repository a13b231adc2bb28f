"""The game server, its bots and the arena."""
