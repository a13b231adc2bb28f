"""The work behind analysis, puzzles and lessons."""
