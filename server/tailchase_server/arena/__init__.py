"""Headless games between bots, with their statistics and reports."""
