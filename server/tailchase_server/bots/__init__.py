"""The bots, and the worker processes they think in."""
