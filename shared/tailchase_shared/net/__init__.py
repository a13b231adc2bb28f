"""Reaching a server: the identity that is shown to it, and the greeting."""
