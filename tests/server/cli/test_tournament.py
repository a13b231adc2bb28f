import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tailchase_server.arena.tournament.round_robin import MAX_MISSES
from tailchase_shared.errors import TailchaseError
from tailchase_shared.formats.replay import open_replay
from tests.handins import GOOD, hand_in
from tests.server.cli.test_arena import ARENA, arena
from tests.server.controllers.test_http import Handler, snake  # noqa: F401
from tests.wire import PATIENCE

QUICK = "--size 7x7 --max-ticks 20 --jobs 1 --timeout-ms 60000"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tournament(line, *more):
    return arena(f"tournament {QUICK} {line}", *more)


def standings(folder="out"):
    with Path(folder, "standings.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def replays(folder="out"):
    return {path.name for path in Path(folder, "games").glob("[!.]*")}


def games_saved():
    return len(Path("out/tournament.jsonl").read_bytes().splitlines()) - 1


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_a_class_is_marked_whatever_was_handed_in():
    files = {
        "Zoë/bot.py": "import tools\nopen('data.txt')\nprint('noise')\n" + GOOD,
        "Zoë/tools.py": "",
        "Zoë/data.txt": "",
        "raises.py": "def move(board, me):\n    raise ValueError('</pre><script>')",
        "typo.py": "def move(board, me)\n",
        "nothing/": "",
    }
    hand_in(Path("class"), files)
    line = f"tournament {QUICK} --games 1 --json class late=late.py +<img>=greedy"
    ran = subprocess.run([*ARENA, *line.split()], capture_output=True, text=True, check=True)
    assert "run with your permissions" in ran.stderr
    assert "odd number of --games" in ran.stderr
    assert "noise" not in ran.stderr
    rows = standings("class-results")
    table = [(name, row["status"], row["games"]) for name, row in rows.items()]
    assert {row[1:] for row in table[:3]} == {("played", "2")}
    assert table[3:] == [
        ("nothing", "absent", "0"),
        ("typo", "broken", "0"),
        ("late", "absent", "0"),
    ]
    assert (rows["Zoë"]["failed_moves"], rows["'+<img>"]["games"]) == ("0", "2")
    assert rows["typo"]["problem"].startswith("SyntaxError")
    assert rows["raises"]["failed_moves"] == rows["raises"]["moves"] != "0"
    summary = json.loads(ran.stdout)["summary"]
    assert [one["name"] for one in summary["absent"]] == ["nothing", "typo", "late"]
    (zoe,) = (bot for bot in summary["bots"] if bot["name"] == "Zoë")
    assert int(rows["Zoë"]["rating_low"]) == round(zoe["rating"]["low"])
    page = Page("class-results/report.html")
    assert not page.tags & {"script", "img", "link"}
    for words in ("+<img>", "ValueError: </pre><script>", "SyntaxError", "Cross table"):
        assert words in page.text
    games = [open_replay(path) for path in Path("class-results/games").iterdir()]
    assert sorted([player.name for player in one.game.info.players] for one in games) == [
        ["Zoë", "+<img>"],
        ["raises", "+<img>"],
        ["raises", "Zoë"],
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_tournament_resumes_to_the_same_result(stop):
    # Until the test lets it go, the bot holds up the game against easy.
    waits = "import os, time\nif os.path.exists('out/games') and len(os.listdir('out/games')) > 1:"
    Path("bot.py").write_text(f"{waits}\n  while os.path.exists('wait'): time.sleep(0.01)\n{GOOD}")
    Path("wait").touch()
    line = "greedy easy bot.py --games 1 --json"
    with subprocess.Popen([*ARENA, "tournament", *f"{QUICK} {line} --out out".split()]) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not any(name.startswith("greedy-vs-bot") for name in replays()):
                assert time.monotonic() < deadline
                time.sleep(0.02)
            with pytest.raises(TailchaseError, match="Another tournament"):
                tournament(f"{line} --out out")
            process.send_signal(getattr(signal, stop))
            process.wait(PATIENCE)
        finally:
            process.kill()
    Path("wait").unlink()
    if stop == "SIGINT":
        assert process.returncode == 130
        assert {row["status"] for row in standings().values()} == {"incomplete"}
        assert "not finished" in Page("out/report.html").text
    with Path("out/tournament.jsonl").open("ab") as journal:
        journal.write(b'{"bots": [["half a li')
    resumed = tournament(f"{line} --out out")
    assert "1 played, and 2 games to go" in resumed.stderr
    assert json.loads(resumed.stdout)["games"] == json.loads(tournament(line).stdout)["games"]
    assert [name.endswith(".tailchase") for name in replays()] == [True] * 3
    assert "3 played, and 0 games to go" in tournament(f"{line} --out out").stderr


def test_only_the_games_of_a_new_or_changed_bot_are_played_and_none_is_lost():
    tournament("a=greedy b=easy --games 2 --out out")
    tournament("c=classic a=greedy b=easy --games 2 --out out")
    first, table = replays(), standings()
    assert games_saved() == len(first) == 6
    changed = tournament("c=classic a=greedy b=normal --games 2 --out out")
    assert "played again: b." in changed.stderr
    assert (games_saved(), len(replays()), len(replays() & first)) == (10, 6, 2)
    tournament("c=classic a=greedy b=easy --games 2 --out out")
    assert (games_saved(), replays(), standings()) == (10, first, table)


def test_other_settings_are_refused_and_change_nothing():
    tournament("greedy easy --games 1 --out out")
    before = Path("out/tournament.jsonl").read_bytes()
    with pytest.raises(TailchaseError, match=r"played with --size 7x7, no --wrap\. Use"):
        tournament("greedy easy --size 8x8 --wrap --out out")
    assert Path("out/tournament.jsonl").read_bytes() == before


def test_a_journal_of_format_1_resumes():
    shutil.copytree(Path(__file__).with_name("tournament_1"), "out")
    hand_in(Path("class"), {"ada.py": GOOD, "bob.py": GOOD})
    assert "2 played, and 0 games to go" in tournament("class --games 2 --out out").stderr
    assert standings()["ada"]["games"] == "2"


@pytest.mark.parametrize(
    ("name", "message"), [("report.html", "has its own"), ("tournament.jsonl", "is damaged")]
)
def test_a_file_that_is_not_the_arenas_is_never_overwritten(name, message):
    hand_in(Path("out"), {name: "precious"})
    with pytest.raises(TailchaseError, match=message):
        tournament("greedy easy --out out")
    assert Path("out", name).read_text() == "precious"


def test_the_results_do_not_go_among_the_bots():
    hand_in(Path("class"), {"ada.py": GOOD, "bob.py": GOOD})
    with pytest.raises(TailchaseError, match="a folder of their own"):
        tournament("class --out ./class/")


def test_a_url_that_goes_away_loses_nothing_and_catches_up_later(snake, monkeypatch):  # noqa: F811
    greet, greetings = Handler.do_GET, []

    def greet_twice(handler):
        greetings.append(handler)
        greet(handler) if len(greetings) <= 2 else handler.reply(b"", status=503)

    url = snake.url.replace("//", "//ada:sesame@")
    line = f"ada={url} greedy easy --games 4 --out out"
    monkeypatch.setattr(Handler, "do_GET", greet_twice)
    # It answers the first greeting, and starts one game.
    assert tournament(line).exit_code == 0
    assert len(greetings) == 2 + MAX_MISSES
    for _ in ("gone in the middle", "gone from the start"):
        ada = standings()["ada"]
        assert (ada["status"], ada["games"], ada["failed_moves"]) == ("absent", "1", "0")
        assert len(replays()) == 5
        tournament(line)
    monkeypatch.setattr(Handler, "do_GET", greet)
    tournament(line)
    assert {(row["status"], row["games"]) for row in standings().values()} == {("played", "8")}
    assert not any(b"sesame" in path.read_bytes() for path in Path("out").glob("*.*"))


def test_with_one_bot_left_there_is_no_tournament():
    with pytest.raises(TailchaseError, match="Fewer than two"):
        tournament("greedy missing.py")


def test_with_no_results_folder_a_broken_file_plays_as_in_the_first_release():
    Path("typo.py").write_text("def move(board, me)\n")
    ran = tournament("typo.py greedy --games 2 --json")
    report = json.loads(ran.stdout)
    typo, greedy = report["summary"]["bots"]
    assert (ran.exit_code, len(report["games"]), report["summary"]["absent"]) == (0, 2, [])
    assert (typo["name"], typo["failed_moves"]) == ("typo.py", typo["moves"])
    assert typo["rating"]["value"] > 0 and "typo.py" in greedy["against"]
    assert "SyntaxError" in ran.stderr


def test_run_takes_a_name_too():
    report = json.loads(arena("run mark=greedy --size 6x6 --games 1 --json").stdout)
    assert report["summary"]["bots"][0]["name"] == "mark"
