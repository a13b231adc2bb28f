"""English that the client and the server both write."""


def counted(number: int, noun: str) -> str:
    """Such as "1 day" or "1,200 ticks". The noun's plural must be regular."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
