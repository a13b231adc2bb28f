"""Proving puzzles. The search is plain Python on the real rules, so nothing must be compiled."""
