"""Whole games in the caller's process: playing them, and reading them back."""
