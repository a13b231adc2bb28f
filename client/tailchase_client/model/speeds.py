"""Speeds for watching, in ticks a second."""

# What + and - step through.
SPEEDS = (1, 2, 4, 8, 15, 30, 60, 120, 250, 500, 1000)


def next_speed(speed: int, step: int) -> int:
    if step > 0:
        return next((one for one in SPEEDS if one > speed), SPEEDS[-1])
    return next((one for one in reversed(SPEEDS) if one < speed), SPEEDS[0])
