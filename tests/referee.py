"""The official Battlesnake referee's data: what lies beside the checkout, and its layouts."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "battlesnake"
needs_referee_data = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="the official referee's data is not beside the checkout"
)


def web_export(requests):
    """The game of these requests, laid out as Battlesnake's site exports it."""

    def points(listed):
        return [{"X": point["x"], "Y": point["y"]} for point in listed]

    def snake(its):
        named = {key: its[key.lower()] for key in ("ID", "Name", "Health")}
        return named | {"Body": points(its["body"]), "Death": None, "Shout": None}

    def frame(request):
        board = request["board"]
        cells = {key: points(board[key.lower()]) or None for key in ("Food", "Hazards")}
        return {"Turn": request["turn"], "Snakes": list(map(snake, board["snakes"])), **cells}

    game, board = requests[0]["game"], requests[0]["board"]
    damage = game["ruleset"]["settings"]["hazardDamagePerTurn"]
    header = {"Width": board["width"], "Height": board["height"], "Map": game["map"]}
    header["Ruleset"] = {"name": "standard", "damagePerTurn": str(damage)}
    return {"game": header, "frames": list(map(frame, requests))}
