"""What all messages derive from."""

from msgspec import Struct


class Message(Struct, frozen=True, omit_defaults=True):
    """Anything that travels in a frame."""
