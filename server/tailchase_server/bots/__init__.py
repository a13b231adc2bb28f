"""The built-in bots, and the catalogue of those that can take a seat."""
