"""The screens for solving puzzles and for choosing among them."""
