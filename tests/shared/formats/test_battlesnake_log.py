import json

import msgspec
import pytest

from tailchase_server.bots.safety import safe_move
from tailchase_shared.formats.battlesnake_json import write_game, write_request
from tailchase_shared.formats.replay import ReplayError, open_replay
from tailchase_shared.game.diff import Cause, Ending, Outcome
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import DIRECTIONS
from tailchase_shared.game.settings import GameSettings
from tests.boards import make_board
from tests.referee import FOLDER, needs_referee_data, web_export

UP, RIGHT, DOWN, LEFT = DIRECTIONS
RESULT = '{"winnerId":"","winnerName":"","isDraw":true}'


def logged(game, choose, you=0):
    """A log's lines in the referee's layout, and what each board shows."""
    board = game.board
    header = write_game(board, "game", 500)
    entries, boards = [header], []
    while True:
        entries.append(write_request(board, you, header))
        boards.append(picture(board))
        if board.outcome is not None:
            return [msgspec.json.encode(entry).decode() for entry in entries] + [RESULT], boards
        game.advance([choose(board, seat) for seat in range(len(board.snakes))])


def picture(board):
    snakes = [(list(s.body), s.health, s.score, s.alive) for s in board.snakes]
    return snakes, set(board.food), board.hazards, board.outcome


def royale():
    return logged(Game(GameSettings("battlesnake-royale", 7, 7, shrink_every=3), 3, 2), safe_move)


@pytest.fixture
def opened(tmp_path):
    def open_text(text, encoding="utf-8"):
        (tmp_path / "log").write_bytes(text.encode(encoding))
        return open_replay(tmp_path / "log")

    return open_text


def pictures(replay):
    return [replay.seek(position) or picture(replay.board) for position in range(replay.last + 1)]


@pytest.mark.parametrize(
    ("between", "encoding"),
    [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\n \n\n", "utf-8"), ("\r\n", "utf-16")],
)
def test_every_board_is_the_one_played_however_the_log_was_saved(opened, between, encoding):
    lines, boards = royale()
    replay = opened(between + between.join(lines) + between, encoding)
    assert pictures(replay) == boards
    assert not replay.cut_short


def test_a_log_cut_short_plays_up_to_the_cut(opened):
    lines, boards = royale()
    replay = opened("\n".join(lines[:5])[:-40])
    assert (pictures(replay), replay.cut_short) == (boards[:3], True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_log_cut_inside_a_character_plays_up_to_the_cut(tmp_path, encoding):
    lines, boards = royale()
    text = "\n".join([*lines[:4], '{"name": "é'])
    (tmp_path / "log").write_bytes(text.encode(encoding)[:-1])
    assert pictures(open_replay(tmp_path / "log")) == boards[:3]


def test_names_stay_text(opened):
    text = "\n".join(royale()[0]).replace("Snake 1", "A\\u001b[2J very long name")
    assert opened(text).game.info.players[0].name == "A\ufffd[2J very long…"


def test_a_wrong_log_is_refused_by_its_line(opened):
    lines, _ = royale()
    wrong = {
        "Line 3: This turn does not follow": lines[:2] + lines[3:],
        "Line 3 is not a turn": [*lines[:2], "{}", *lines[2:]],
        "a second game follows": lines + lines,
        "ends before its first board": lines[:1],
        "Line 5 is not a turn": [*lines[:2], "\r\r", "{}", *lines[2:]],
        "Line 2 .*minimumFood": [line.replace('Food":1', 'Food":"1"') for line in lines],
        "cannot go beyond tick": [lines[0], lines[1].replace('"turn":0', f'"turn":{2**70}')],
        "Line 2: The size must be": [line.replace('"width":7', '"width":700') for line in lines],
    }
    for message, text in wrong.items():
        with pytest.raises(ReplayError, match=message):
            opened("\n".join(text))


def test_a_death_is_read_from_you_or_else_the_likeliest_is_taken(opened):
    lines = doomed_duel(you=1)
    shown = json.loads(lines[2])
    shown["you"] |= {"id": "game-0", "body": [{"x": 3, "y": 10}]}
    for last, cause in ((lines[2], Cause.HEAD_ON), (json.dumps(shown), Cause.WALL)):
        replay = opened("\n".join([*lines[:2], last, RESULT]))
        replay.seek(1)
        assert replay.board.snakes[0].death.cause == cause
        assert replay.board.outcome == Outcome(Ending.LAST_ALIVE, 1)


@pytest.mark.parametrize("text", ['{\n"game": 0}', '{"id": "a"}', "[1, 2]", "7", '{"frames": 1}'])
def test_other_json_is_told_what_opens(opened, text):
    with pytest.raises(ReplayError, match=r"not a Tailchase replay, a log from .*, or an export"):
        opened(text)


@pytest.mark.parametrize("indent", [None, 2])
def test_an_export_of_a_web_game_plays(opened, indent):
    lines, boards = royale()
    replay = opened(json.dumps(web_export(list(map(json.loads, lines[1:-1]))), indent=indent))
    assert (pictures(replay), replay.cut_short) == (boards, False)
    assert replay.board.settings.rules == "battlesnake-royale"


def doomed_duel(you):
    """The first snake leaves the board, where it could also have met the other's head."""
    game = Game(GameSettings("battlesnake", 10, 10), 2, 0)
    rival = [(5, 0), (6, 0), (7, 0), (8, 0)]
    game.board = make_board([(3, 0), (2, 0), (1, 0)], rival, rules="battlesnake")
    for snake in game.board.snakes:
        snake.health = 50
    return logged(game, lambda board, seat: (UP, LEFT)[seat], you)[0]


def test_a_death_in_a_web_game_is_read_from_the_dead_snake(opened):
    export = web_export(list(map(json.loads, doomed_duel(you=1)[1:-1])))
    dead = {"ID": "game-0", "Body": [{"X": 3, "Y": 10}], "Health": 49, "Death": {"Turn": 1}}
    export["frames"][1]["Snakes"].append(dead)
    replay = opened(json.dumps(export))
    replay.seek(1)
    assert replay.board.snakes[0].death.cause == Cause.WALL


def test_a_snake_that_the_map_puts_elsewhere_plays_on_with_its_score(opened):
    bodies = [[(1, 1), (0, 1)], [(7, 7), (7, 8), (7, 8)], [(7, 6), (7, 7), (7, 8)]]
    boards = [
        make_board(body, food=[(5, 5) if tick else (2, 1)], tick=tick, rules="battlesnake")
        for tick, body in enumerate(bodies)
    ]
    header = write_game(boards[0], "maze", 500)
    entries = [header, *(write_request(board, 0, header) for board in boards)]
    shown = pictures(opened("\n".join(msgspec.json.encode(entry).decode() for entry in entries)))
    expected = zip(boards, (0, 1, 1), strict=True)
    assert [snakes for snakes, *_ in shown] == [
        [(list(board.snakes[0].body), 100, score, True)] for board, score in expected
    ]


def test_a_dead_snake_does_not_come_back(opened):
    lines = doomed_duel(you=1)
    with pytest.raises(ReplayError, match="Line 4: This turn does not follow"):
        opened("\n".join([*lines[:3], lines[1].replace('"turn":0', '"turn":2')]))


@needs_referee_data
def test_the_official_referees_logs():
    paths = sorted((FOLDER / "logs").iterdir())
    assert paths
    for path in paths:
        _, *turns, result = map(json.loads, path.read_text().splitlines())
        replay = open_replay(path)
        names = [player.name for player in replay.game.info.players]
        assert replay.last == len(turns) - 1
        for position, turn in enumerate(turns):
            replay.seek(position)
            board = replay.board
            written = msgspec.to_builtins(write_request(board, 0, write_game(board, "", 1)))
            ours = dict(
                zip((names[s] for s in board.living()), written["board"]["snakes"], strict=True)
            )
            assert {name: (s["body"], s["health"]) for name, s in ours.items()} == {
                s["name"]: (s["body"], s["health"]) for s in turn["board"]["snakes"]
            }
            for key in ("food", "hazards"):
                assert sorted(map(str, written["board"][key])) == sorted(
                    map(str, turn["board"][key])
                )
        winner = board.outcome.winner
        assert ("" if winner is None else names[winner]) == result["winnerName"]
        assert all(snake.alive or snake.death.cause != Cause.LEFT for snake in board.snakes)
