"""The names of what the network is told about a position. features.py measures them.

Each lies near the range -1 to 1 on any board, so that one network serves boards of every size.
"""

from enum import IntEnum, auto


class _Numbered(IntEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count


class SideInput(_Numbered):
    """Measured twice: for the hunter, and for its rivals' territory and the nearest of them."""

    # Its territory: the cells that it reaches first.
    ROOM = auto()  # the moves that they allow, as a share of the board
    ROOM_FOR_LENGTH = auto()
    CRAMPED = auto()  # near 1 with only a few moves
    OPEN_FOR_LENGTH = auto()  # those that no body covers now
    CLEARING = auto()  # those that it gets as tails move on
    INTERIOR = auto()  # those well clear of walls
    BREADTH = auto()  # how many touch each other: near 0 for a corridor
    FIRST_STEP = auto()  # those one step away
    SECOND_STEP = auto()
    NEARBY = auto()
    TRAPPED = auto()
    TRAPPED_SOON = auto()
    SLACK = auto()  # spare moves at the tightest moment, which one new food can use up
    HOLDS_OWN_TAIL = auto()
    HOLDS_OTHER_TAIL = auto()
    # Food and health.
    FOODS = auto()
    FOOD_CLOSE = auto()
    FOOD_NEAR = auto()
    NEXT_FOOD_FAR = auto()  # the food that will be eaten first, whoever gets it
    BEYOND_NEXT_FOOD = auto()  # the share of the board that is nearer to its head than to that food
    HEALTH = auto()
    HUNGER = auto()  # little health to spare on reaching the nearest food
    HAZARDS = auto()  # the share of its territory that they cover
    IN_HAZARD = auto()
    # The snake itself.
    LENGTH = auto()
    GROWING = auto()
    TAIL_CLOSE = auto()
    WALLS_BESIDE = auto()
    EDGE_CLOSE = auto()
    CORNER_CLOSE = auto()
    OFF_CENTRE = auto()


class JointInput(_Numbered):
    """Measured once."""

    # The hunter's share less its rivals'.
    TERRITORY = auto()
    INTERIOR = auto()
    FOOD = auto()
    # The food that will be eaten first: whose it is, and how good a place it leaves them in.
    NEXT_FOOD = auto()
    NEXT_FOOD_OFF_CENTRE = auto()
    NEXT_FOOD_POST = auto()  # the other side's place for the food after it
    NEXT_FOOD_MARGIN = auto()
    # Against the nearest rival.
    LONGER = auto()
    LEVEL = auto()
    SMALL_LEAD = auto()
    LARGE_LEAD = auto()
    HEADS_CLOSE = auto()
    HEADS_APART = auto()
    HEADS_IN_LINE = auto()
    HEADS_CAN_MEET = auto()  # on one checkerboard colour
    PRESSURE = auto()  # close, and longer
    # Against them all.
    RIVALS = auto()
    LONGER_RIVALS = auto()
    LEAD_OVER_LONGEST = auto()
    LEAD_OVER_SHORTEST = auto()
    THREAT = auto()  # how close the other heads are that would not lose head-on
    PREY = auto()  # and those that would
    RIVALS_CLOSE = auto()  # the nearest rival to the others
    # The game.
    CROWDING = auto()
    SMALL_BOARD = auto()
    WRAPS = auto()
    NO_FOOD = auto()


# Where each group starts among the inputs.
MINE, THEIRS, JOINT = 0, len(SideInput), 2 * len(SideInput)
INPUT_NAMES = (
    *(f"my {name.name}".lower() for name in SideInput),
    *(f"their {name.name}".lower() for name in SideInput),
    *(name.name.lower() for name in JointInput),
)
INPUTS = len(INPUT_NAMES)
