"""One position for each kind of death."""

from random import Random

import pytest
from msgspec.structs import replace

from tailchase_server.coach.analysis import ways_out
from tailchase_server.coach.analysis.analyst import (
    DEEP,
    QUICK,
    Analyst,
    analyse,
    finished,
    read_round,
)
from tailchase_server.coach.puzzles.best_play import resume
from tailchase_shared.formats.replay import Replay
from tailchase_shared.game.board import Board
from tailchase_shared.game.geometry import DIRECTIONS, Direction
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import GameSettings
from tailchase_shared.game.snapshot import SnakeState, Snapshot
from tailchase_shared.protocol.coach.analysis import (
    Analyse,
    DeathVerdict,
    Escape,
    Graph,
    OwnPuzzle,
    PercentDone,
)
from tests.boards import make_board
from tests.recordings import into_a_pocket, line, recording

UP, RIGHT, DOWN, LEFT = Direction
ODD_BOARDS = 6


def analyst_of(*round_, **options):
    replay = Replay(recording(round_, **options))
    return Analyst(read_round(replay, replay.game)[0], you=0)


def verdict_on(*round_, **options):
    analyst = analyst_of(*round_, **options)
    return finished(analyst.verdict(*analyst.deaths[0], DEEP))


def said(verdict):
    return f"{verdict.headline}: {verdict.sentence}"


def with_health(board, *health):
    snapshot = board.snapshot()
    snakes = (replace(one, health=hp) for one, hp in zip(snapshot.snakes, health, strict=True))
    return Board(replace(snapshot, snakes=tuple(snakes)))


@pytest.mark.parametrize("rules", ["survival", "race", "battlesnake", "battlesnake-constrictor"])
def test_a_needless_crash_had_a_way_out_on_its_last_tick(rules):
    board = make_board(line(16, 0, 3), line(3, 17, 3), size=(20, 20), rules=rules)
    verdict = verdict_on(with_health(board, 90, 90) if "battle" in rules else board, "R", "R")
    assert verdict.escape == Escape(0, 3, DOWN)
    assert said(verdict).startswith(
        "Blunder, proven: You hit the wall at tick 4. Going down at tick 3"
    )
    assert verdict.route[0] == board.grid.cell(19, 1)


def test_a_snake_alone_is_traced_back_to_where_it_entered_a_pocket():
    verdict = verdict_on(*into_a_pocket())
    assert verdict.escape == Escape(0, 0, DOWN) and verdict.proven
    assert (
        verdict.sentence == "You sealed yourself in at tick 1. Going down at tick 0 kept 35 cells."
    )


def test_a_pin_along_a_wall_is_traced_back_past_the_horizon():
    board = make_board(line(6, 1, 3), line(6, 3, 5, dx=0, dy=1), size=(38, 18))
    verdict = verdict_on(board, "UR", "URUR")
    assert (verdict.escape.tick, verdict.died_at) == (0, 33)
    assert verdict.sentence.startswith(
        "Brutal pinned you to the wall at tick 1. Going right at tick 0 "
    )


def test_the_rival_that_pins_is_told_from_one_that_only_looks_on():
    snakes = line(6, 1, 3), line(2, 15, 3), line(6, 3, 5, dx=0, dy=1)
    analyst = analyst_of(make_board(*snakes, size=(20, 18)), "UR", "R", "URUR")
    verdict = finished(analyst.verdict(*analyst.deaths[0], QUICK))
    assert verdict.sentence.startswith("cy pinned you to the wall at tick ")


def test_food_in_the_only_gap_is_bad_luck():
    # It follows its tail round a pillar with one cell to spare.
    ring = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)]
    walls = (7, 3, 9, 15, 18, 19)
    board = make_board(ring[2::-1] + ring[:3:-1], size=(6, 6), walls=walls)
    food = {2: (1, 2), 3: (0, 2)}
    verdict = verdict_on(board, "DDLLUU", food=food)
    assert verdict.headline.startswith("Bad luck")
    assert verdict.sentence.startswith("New food trapped you at tick 3.")


def test_a_head_on_that_was_a_guess_is_told_from_one_that_was_needless():
    needless = verdict_on(make_board(line(4, 7, 3), line(8, 7, 4, dx=1), size=(15, 15)), "R", "L")
    assert needless.sentence.startswith("You met Brutal head-on at tick 2.")
    assert needless.escape.tick == 1
    # Both of its moves along the wall can be met by the longer head.
    board = make_board(line(6, 1, 3), line(9, 2, 5, dx=0, dy=1), size=(15, 15))
    guess = verdict_on(board, "URR", "ULU")
    assert said(guess).startswith("Lost guess, proven: Brutal outguessed you at tick 3.")
    assert guess.escape.tick < 2


def test_neither_of_two_snakes_that_die_head_on_is_said_to_have_won():
    walls = (*range(10), *range(20, 30))
    analyst = analyst_of(make_board(line(2, 1, 3), line(6, 1, 3, dx=1), walls=walls), "R", "L")
    first, second = (finished(analyst.verdict(*one, QUICK)).sentence for one in analyst.deaths)
    assert first.startswith("You met Brutal head-on at tick 2.")
    assert second.startswith("Brutal met you head-on at tick 2.")


def test_starving_is_traced_to_the_last_tick_with_food_in_reach():
    board = make_board(line(3, 5, 3), food=[(4, 1)], size=(20, 11), rules="battlesnake")
    verdict = verdict_on(with_health(board, 10), "R")
    assert (
        said(verdict) == "Blunder, proven: You starved at tick 10. Going up at tick 3 reached food."
    )


def test_leaving_and_being_lost_from_the_start_have_no_way_out():
    left = verdict_on(make_board(line(4, 2, 3), line(4, 7, 3)), "RR-", "R")
    assert (left.escape, said(left)) == (None, "Forfeit: You left the match at tick 3.")
    lost = verdict_on(make_board(line(7, 0, 6), walls=(17, 18, 19)), "R")
    assert (lost.escape, lost.headline) == (None, "No way out, proven")


def test_no_way_out_is_an_estimate_if_the_search_stopped_short_of_the_start(monkeypatch):
    monkeypatch.setattr(ways_out, "MAX_TICKS_BACK", 2)
    lost = verdict_on(make_board(line(7, 0, 6), walls=(17, 18, 19)), "R")
    assert lost.headline == "No way out, estimate"
    assert lost.sentence.endswith("No way out was found, back to tick 1.")


def test_the_last_food_wins_even_in_a_dead_end():
    walls = 0, 2, 10, 12, 22, 31
    snakes = [(1, 2), (0, 2), (0, 3)], line(8, 8, 3, dx=0, dy=-1)[::-1]
    board = make_board(*snakes, food=[(1, 0)], scores=(19, 0), walls=walls, rules="race")
    assert verdict_on(board, "R", "U").escape == Escape(0, 0, UP)


def test_chances_add_up_and_follow_the_score_in_a_race():
    board = make_board(line(3, 2, 3), line(3, 7, 3), scores=(15, 5), rules="race")
    graph = finished(analyst_of(board, "R", "RRDL").graph(DEEP))
    assert graph.percents[0][0] > 95 and graph.percents[0][-1] == 0
    assert all(99 <= sum(both) <= 101 for both in zip(*graph.percents, strict=True))


def test_findings_are_about_the_round_asked_for_and_end_with_deep_ones():
    duel = make_board(line(6, 1, 3), line(3, 8, 3)), "R", "R"
    found = list(filter(None, analyse(Analyse(recording(duel, duel), round=2))))
    verdicts = [(one.round, one.is_deep) for one in found if isinstance(one, DeathVerdict)]
    assert verdicts == [(2, False), (2, True)]
    assert isinstance(found[0], DeathVerdict) and isinstance(found[-1], Graph)
    percents = [one.percent for one in found if isinstance(one, PercentDone)]
    assert percents == sorted(percents) and percents[-1] == 100


def test_only_the_players_own_blunder_with_something_to_find_becomes_a_puzzle():
    def puzzles(round_, you):
        found = analyse(Analyse(recording(round_), round=1, you=you))
        return [one.puzzle for one in found if isinstance(one, OwnPuzzle)]

    (puzzle,) = puzzles(into_a_pocket(), you=0)
    play, root = resume(puzzle)
    assert play.works(root, DOWN) and not play.works(root, UP)
    assert not puzzles(into_a_pocket(), you=None)
    assert not puzzles((make_board(line(5, 5, 3)), "R"), you=0)
    hungry = make_board(line(3, 5, 3), food=[(4, 1)], size=(20, 11), rules="battlesnake")
    assert not puzzles((with_health(hungry, 10), "R"), you=0)


def test_a_run_against_the_clock_shows_its_detours(monkeypatch):
    monkeypatch.setattr(type(RULE_SETS["race"]), "food_target", lambda self, board: 20)
    board = make_board(line(3, 5, 3), food=[(5, 5)], rules="race")
    analyst = analyst_of(board, "RRDRUUUR", food={2: (6, 3)})
    (point,) = finished(analyst.graph(QUICK)).turning_points
    assert (point.position, point.sentence) == (2, "Food 2 took 5 ticks. This way takes 3.")
    assert point.route[-1] == board.grid.cell(6, 3)


def test_a_turning_point_marks_the_move_that_gave_up_the_room():
    board = make_board([*line(6, 2, 7), *line(0, 3, 9, dx=0, dy=1)], size=(8, 12))
    (point,) = finished(analyst_of(board, "RULLLLLLL").graph(DEEP)).turning_points
    assert (point.position, point.sentence) == (1, "Your room fell from 100% to 19%.")


@pytest.mark.parametrize("rules", RULE_SETS)
def test_boards_that_no_game_could_reach_are_analysed_like_any_other(rules):
    """A replay may come from anyone, and only its cells are known to lie on the board."""
    rng = Random(rules)
    settings = GameSettings(rules, width=5, height=4)

    def cells(most):
        return tuple(rng.choices(range(settings.grid.area), k=rng.randint(1, most)))

    for _ in range(ODD_BOARDS):
        snakes = tuple(
            SnakeState(cells(5), rng.choice(DIRECTIONS), rng.randrange(9), rng.choice([None, 0, 3]))
            for _ in range(rng.randint(1, 3))
        )
        board = Board(Snapshot(settings, snakes, tuple((c, 0) for c in cells(2)), hazards=cells(3)))
        analyst = analyst_of(board, *(rng.choice(["UL", "DR", "LLD"]) for _ in snakes))
        for position, death in analyst.deaths:
            escape = finished(analyst.verdict(position, death, QUICK)).escape
            assert escape is None or escape.tick <= position
        assert len(finished(analyst.graph(QUICK)).percents) == len(snakes)
