"""The recorded cases of docs/internals/prediction.md: `python -m tests.prediction_cases`."""

import json
from pathlib import Path

from tailchase_shared.game.geometry import Direction
from tests.boards import make_board
from tests.prediction import MEMBER, Simulation

FILE = Path(__file__).with_name("prediction_cases.json")
UP, RIGHT, DOWN, LEFT = Direction
CASES = {}


def case(scenario):
    CASES[scenario.__name__] = scenario
    return scenario


def snake(x, y, length=3):
    """Heading right."""
    return [(x - back, y) for back in range(length)]


def alone(length=3, *, food=((0, 19),), rules="survival", wrap=False, **link):
    board = make_board(snake(5, 10, length), food=food, size=(20, 20), rules=rules, wrap=wrap)
    return Simulation(board, **link)


def pair(*, food=((0, 19),), **link):
    board = make_board(snake(5, 5), snake(5, 12), food=food, size=(20, 20), wrap=True)
    return Simulation(board, **link)


def weave(game, *ticks):
    for place, tick in enumerate(ticks):
        game.keys(tick, (UP, RIGHT, DOWN, RIGHT)[place % 4])
    return game


def battlesnake(rules, food):
    game = alone(rules=rules, food=food)
    game.board.snakes[0].health = 100
    return game


@case
def turns():
    """Each turn is stamped with the tick after the one on screen."""
    return weave(alone(jitter=30), 2, 4, 5, 8).run(11)


@case
def many_turns_in_flight():
    """At speed 20 and 300 ms, more than three turns are on their way at once."""
    return weave(alone(speed=20, round_trip=300, jitter=60), *range(3, 11)).run(13)


@case
def uneven_period():
    """A tick at speed 7 is not a whole number of milliseconds."""
    return weave(alone(speed=7, round_trip=51, jitter=20), 2, 5).run(9)


@case
def countdown():
    """Each key replaces the last, a reversal changes nothing, and none is stamped."""
    game = alone()
    game.keys(0, UP, DOWN, LEFT, after=100, gap=100)
    return game.run(4)


@case
def u_turns():
    """Two keys in one frame take two ticks."""
    game = alone()
    for tick, keys in ((2, (UP, LEFT)), (6, (UP, RIGHT)), (10, (DOWN, LEFT))):
        game.keys(tick, *keys)
    return game.run(13)


@case
def mashed_keys():
    """Three turns are sent, and no repeat, reversal or further key."""
    game = alone()
    game.keys(2, RIGHT, LEFT, UP, DOWN, UP, RIGHT, DOWN, LEFT, UP, RIGHT)
    return game.run(7)


@case
def held_key():
    """A key that repeats 30 times a second is sent once."""
    game = alone()
    game.keys(2, *[UP] * 12, gap=33)
    return game.run(7)


@case
def key_handled_after_the_next_frame():
    """It belongs to the frame that was on screen when it was pressed."""
    game = alone()
    game.showing(4, game.press, UP, 0, 6, after=2)
    return game.run(7)


@case
def food():
    """The snake grows and the food goes at once."""
    return alone(food=((8, 10), (9, 10)), round_trip=300).run(7)


@case
def food_taken_by_a_rival():
    """A meal that the server gives to another is taken back."""
    board = make_board(
        snake(5, 5), [(9, 8), (9, 9), (9, 10)], food=[(9, 5)], size=(20, 20), rules="race"
    )
    return Simulation(board, round_trip=300).run(7)


@case
def wall():
    """The head stops at the edge, a key after that does not turn it, and death waits."""
    game = alone(round_trip=300)
    game.keys(15, UP)
    return game.run(20)


@case
def wall_of_a_map():
    """The head stops at a wall inside the board, into which it was turned in time."""
    game = Simulation(make_board(snake(3, 5), food=[(0, 0)], walls=(45,)), round_trip=300)
    game.keys(2, UP)
    return game.run(9)


@case
def own_body():
    """The head stops at its own body."""
    game = alone(5, round_trip=300)
    game.keys(2, UP, LEFT, DOWN)
    return game.run(9)


@case
def own_tail():
    """The head may follow its own tail."""
    game = alone(4, round_trip=300)
    game.keys(2, UP, LEFT, DOWN)
    return game.run(8)


@case
def one_cell():
    """A snake of one cell may turn back."""
    game = alone(1)
    game.keys(2, LEFT)
    return game.run(5)


@case
def wrap():
    """The snake is drawn across two edges."""
    game = Simulation(make_board(snake(7, 1), food=[(5, 5)], wrap=True), round_trip=300)
    game.keys(4, UP)
    return game.run(9)


@case
def battlesnake_growth():
    """The tail moves on, and is then doubled."""
    return battlesnake("battlesnake", ((8, 10), (9, 10))).run(7)


@case
def constrictor_growth():
    """The tail is doubled on every move."""
    return weave(battlesnake("battlesnake-constrictor", ()), 2).run(6)


@case
def two_seats():
    """Two people at one keyboard each have a queue and a snake that is drawn ahead."""
    game = pair(own=(0, 1), food=((8, 12),))
    game.keys(2, UP, LEFT)
    game.keys(3, DOWN, player=1)
    return game.run(7)


@case
def rival():
    """From the second seat. The rival moves a cell a frame, however its ticks arrive."""
    return weave(pair(own=(1,), speed=20, jitter=40), 5, 9).run(45)


@case
def out_while_others_play():
    """The player's death is shown as soon as it is known, and the frames go on."""
    board = make_board(snake(16, 2), snake(3, 8), snake(3, 14), food=[(0, 19)], size=(20, 20))
    return Simulation(board, jitter=30).run(9)


@case
def spectator():
    """Nothing is drawn ahead, and the board is shown just after its ticks have arrived."""
    return pair(own=(), jitter=60).run(20)


@case
def pause():
    """A paused board is the confirmed one. A key ends the pause, and is not stamped."""
    game = alone()
    game.showing(4, game.pause)
    game.showing(4, game.press, UP, after=800)
    game.keys(8, RIGHT)
    return game.run(11)


@case
def change_of_speed():
    """The clock starts again, and the snake does not go back."""
    game = weave(alone(wrap=True), 3, 9, 12)
    game.showing(5, lambda: game.announce(speed=12))
    return game.run(15)


@case
def resync():
    """A snapshot keeps the turns that are still to come."""
    game = weave(alone(round_trip=300), 4, 6, 9)
    game.showing(4, game.send_board, after=60)
    return game.run(12)


@case
def late_turn():
    """A turn that is held up is expected on each next tick until it is played."""
    game = alone()
    game.showing(4, game.stall, game.up, 350, after=5)
    game.keys(4, UP, LEFT)
    return game.run(12)


@case
def death_by_a_late_turn():
    """The turn was made in time on screen, and the death says that it came late."""
    game = alone()
    game.showing(14, game.stall, game.up, 400, after=5)
    game.keys(14, UP)
    return game.run(20)


@case
def lost_turn():
    """A turn that is never played is given up."""
    game = alone(wrap=True)
    game.showing(3, game.stall, game.up, 9000, after=5)
    game.keys(3, UP)
    return game.run(14)


@case
def stalled_ticks():
    """The snake goes on for 300 ms, waits, and catches up when the ticks come."""
    game = weave(alone(wrap=True), 5, 16)
    game.showing(4, game.stall, game.down, 1000)
    return game.run(19)


@case
def stalled_server():
    """The server's ticks come later from now on, and the clock follows."""
    game = weave(alone(wrap=True, speed=20), 20, 46)
    game.showing(5, game.freeze, 400)
    return game.run(50)


@case
def link_that_slows_down():
    """Drawing ahead begins once most round trips are long."""
    game = weave(alone(wrap=True, speed=3, round_trip=2), 2, 20)
    for path in (game.up, game.down):
        game.showing(3, setattr, path, "delay", 40)
    return game.run(23)


@case
def near_server():
    """On a local network, ticks are drawn as they arrive and nothing is stamped."""
    return weave(alone(round_trip=2), 2, 4).run(6)


@case
def released_server():
    """Without `stamps` the head only points, and a held key is sent once a tick."""
    game = alone(stamps=False)
    game.keys(2, *[UP] * 6, LEFT, gap=33)
    return game.run(8)


def record():
    """The file's text, with an event a line so that a change shows plainly."""
    cases = []
    for name, scenario in CASES.items():
        game = scenario()
        head = {"name": name, "about": scenario.__doc__, "member": MEMBER, "stamps": game.stamps}
        events = ",\n".join(json.dumps(event, separators=(",", ":")) for event in game.events)
        cases.append(f'{json.dumps(head)[:-1]}, "events": [\n{events}\n]}}')
    return "[\n" + ",\n".join(cases) + "\n]\n"


if __name__ == "__main__":
    FILE.write_text(record(), encoding="utf-8", newline="\n")
