"""The pace of a ladder's view for a projector."""

import math

from tailchase_shared.protocol.ladder import REPLAY_SPEED

# A game that would take longer is played faster.
GAME_SECONDS = 40
RESULT_SECONDS = 4
# How long each page of the standings stays.
PAGE_SECONDS = 8


def showing_speed(ticks: int) -> int:
    return max(REPLAY_SPEED, math.ceil(ticks / GAME_SECONDS))
