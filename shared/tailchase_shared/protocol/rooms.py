"""Rooms, as clients ask for them and see them."""

from datetime import date
from enum import StrEnum

from msgspec import Struct

from tailchase_shared.errors import SettingsError
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.rules import DAILY, check_playable
from tailchase_shared.game.settings import MAX_SEED, MAX_SNAKES, GameSettings, check_range

# The bots that the menu offers, weakest first.
DIFFICULTIES = ("easy", "normal", "tricky", "tough", "hard", "fierce", "brutal")
DEFAULT_SPEED = 8
# Runs are comparable, in any release, only at one speed.
DAILY_SPEED = 8
MAX_SPEED = 1000
MAX_SPEED_WITH_PEOPLE = 60
DEFAULT_ROUNDS = 3
MAX_ROUNDS = 20
# This many drawn rounds end a match. Two idle players would otherwise draw for ever.
MAX_DRAWS = 5
# How many people can share one keyboard.
MAX_PLAYERS_PER_CLIENT = 2
ROOMS_LISTED = 60


class RoomOptions(Struct, frozen=True, omit_defaults=True):
    """What a room is opened with. They are not known to be playable before `check`."""

    settings: GameSettings = GameSettings()
    # Seats for people. With none, the room is AI-only.
    people: int = 1
    bots: tuple[str, ...] = ()
    # The bot that takes seats still empty at the start. With none, they stay empty.
    substitute: str | None = None
    speed: int = DEFAULT_SPEED
    # Round wins that take a match with people and rivals. Other matches are one round.
    rounds: int = DEFAULT_ROUNDS
    seed: int | None = None
    private: bool = False
    # A person playing alone goes faster as they grow.
    speed_up: bool = False
    # With more people than seats, those who lose a match give their seats to those who queue.
    winner_stays: bool = False

    @property
    def snakes(self) -> int:
        return self.people + len(self.bots)

    @property
    def is_daily(self) -> bool:
        return self.settings.rules == DAILY.name

    def check(self) -> None:
        """Raise SettingsError unless a match can be played with these options."""
        check_range("The number of players", self.people, 0, MAX_SNAKES)
        self.check_speed(self.speed)
        check_range("The number of rounds", self.rounds, 1, MAX_ROUNDS)
        check_range("The seed", self.seed or 0, 0, MAX_SEED)
        if self.speed_up and (self.people, self.snakes) != (1, 1):
            raise SettingsError("Speeding up is for one person playing alone.")
        if self.winner_stays and (self.people < 1 or self.snakes < 2):
            raise SettingsError('"Winner stays on" needs a seat for a person, and a rival.')
        check_playable(self.settings, self.snakes)

    def check_speed(self, speed: int) -> None:
        if self.people:
            check_range("With people playing, the speed", speed, 1, MAX_SPEED_WITH_PEOPLE)
        else:
            check_range("The speed", speed, 1, MAX_SPEED)


def daily_options(day: date) -> RoomOptions:
    """The room is private, because there is no seat in it for anyone else."""
    return RoomOptions(course_of(day).opening.settings, speed=DAILY_SPEED, private=True)


# All that people can say to each other, by name. There is no free text, so nothing to moderate.
EMOTES = {
    "hello": "Hello!",
    "good_luck": "Good luck!",
    "nice": "Nice move!",
    "oops": "Oops!",
    "good_game": "Good game!",
    "again": "One more?",
}


class Phase(StrEnum):
    """Where a room stands in its match."""

    WAITING = "waiting"
    # Bots are loading or compiling.
    PREPARING = "preparing"
    COUNTDOWN = "countdown"
    PLAYING = "playing"
    ROUND_OVER = "round_over"
    FINISHED = "finished"

    @classmethod
    def _missing_(cls, value: object) -> "Phase":
        """In a later server's phases, the board is shown and keys are sent."""
        return cls.PLAYING


class SeatView(Struct, frozen=True, omit_defaults=True):
    name: str
    # From 0 to 7. It stays with a player for as long as they are in the room.
    colour: int
    # The member who steers it, or None for a bot.
    member: int | None = None
    # Rounds won in this match, and matches won in this room.
    wins: int = 0
    tally: int = 0
    ready: bool = False
    # Its player's connection dropped, and a bot steers until they return.
    stand_in: bool = False
    left: bool = False
    # How many of a bot's moves failed or were late in this round, and the lines of the last fault.
    faults: int = 0
    fault: tuple[str, ...] = ()
    # A connected bot that is finishing another game, for which this round waits.
    busy: bool = False


class Spectator(Struct, frozen=True):
    member: int
    name: str


class RoomSummary(Struct, frozen=True, omit_defaults=True):
    """A row of the lobby."""

    code: str
    rules: str
    width: int
    height: int
    speed: int
    phase: Phase
    players: tuple[str, ...]
    people: int
    free_seats: int
    spectators: int
    locked: bool
    # How many queue for a seat, if the winner stays on.
    queue: int | None = None


def watching_speed(bots: int) -> int:
    """The ticks a second at which this many bots are shown, live or in a replay."""
    return 15 if bots > 1 else 60


def appeal(room: RoomSummary) -> int:
    """Orders the lobby. Being open counts most, then a free seat, then people."""
    return 4 * (not room.locked) + 2 * (room.free_seats > 0) + (room.people > 0)


class BotInfo(Struct, frozen=True):
    name: str
    summary: str


class ConnectedBotInfo(Struct, frozen=True):
    """A bot that has dialled in, and can be challenged."""

    name: str
    version: str
