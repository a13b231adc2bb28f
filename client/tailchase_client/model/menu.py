"""What the menu offers, and how that is grouped."""

from enum import Enum
from typing import NamedTuple


class Mode(Enum):
    """A row of the menu, with its title and a line about it."""

    VERSUS = "Play against the AI", "First to three round wins takes the match."
    ALONE = "Play alone", "Grow for as long as you can."
    FRIENDS = "Play with friends", "At one keyboard, on your network, or on any server."
    HOTSEAT = "Two at one keyboard", "One steers with the arrows, and the other with the letters."
    HOST = "Host a game", "Friends on your network join by a link, or from a terminal."
    ONLINE = "Play online", "Join a game that a friend hosts, or any other server."
    DAILY = "Daily run", "20 food in the fewest ticks, on today's map. Beat the AI's par."
    PUZZLES = "Puzzles", "Get out of traps and set your own, with no clock."
    LESSONS = "Lessons", "A ten-minute tour of how snake bots think."
    WATCH = "Watch", "See bots play, or replay and analyse your own matches."
    WATCH_ONE = "Watch one AI", "See a bot try to fill the board. E shows how it thinks."
    WATCH_MANY = "Watch AIs compete", "Match after match. E shows how they think."
    REPLAYS = "Replays", "Your recent matches, and those you kept."
    SCORES = "Scores", "High scores, your record against the AI, and ratings."
    SETTINGS = "Settings", "Name, keys, theme and more."
    BACK = "Back", "To the main menu."

    def __init__(self, title: str, about: str) -> None:
        self.title, self.about = title, about


class Badge(NamedTuple):
    """A few words beside a mode. `fresh` is whether something new is waiting there."""

    words: str
    fresh: bool = False


# None is a gap.
MAIN_MENU = (
    *(Mode.VERSUS, Mode.ALONE, Mode.FRIENDS, None),
    *(Mode.DAILY, Mode.PUZZLES, Mode.LESSONS, None),
    *(Mode.WATCH, Mode.SCORES, Mode.SETTINGS),
)
SUBMENUS = {
    Mode.FRIENDS: (Mode.HOTSEAT, Mode.HOST, Mode.ONLINE),
    Mode.WATCH: (Mode.WATCH_ONE, Mode.WATCH_MANY, Mode.REPLAYS),
}
