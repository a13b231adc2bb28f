"""The work behind analysis, puzzles, lessons and the daily run."""
