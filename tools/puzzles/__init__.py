"""Finds puzzles in the engine's games: `python -m tools.puzzles`."""
