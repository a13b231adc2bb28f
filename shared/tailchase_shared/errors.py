"""Errors whose text is written for the person who will read it."""


class TailchaseError(Exception):
    """A fault with a short, plain message. Commands print it without a traceback."""


class SettingsError(TailchaseError):
    """Settings that cannot be played."""


class BoardError(TailchaseError):
    """A snapshot or diff that does not describe a possible board."""
