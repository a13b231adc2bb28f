"""Headless matches, their statistics and reports: the `tailchase-arena` command."""
